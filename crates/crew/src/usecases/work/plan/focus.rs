//! What a plan is for, beyond its ticket.

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{RepoPath, budget, template};
use pitcrew_checks::Api;
use pitcrew_downstream::SonarIssue;
use pitcrew_matrix_loop::Planned;

use crate::usecases::review::report::Fixes;

#[derive(Default)]
pub(crate) enum Focus {
    #[default]
    Ticket,
    /// The fixes that its pull request needs.
    Fixes(Fixes),
    /// A refactoring, with the open issues of the whole project.
    Refactoring(Vec<SonarIssue>),
}

impl Focus {
    /// Its sections of the plan. Each list gets `room` characters.
    pub(super) fn page(&self, batch: &Planned, room: usize) -> String {
        let (fixes, issues) = match self {
            Self::Ticket => (None, &[][..]),
            Self::Fixes(fixes) => (Some(fixes), &[][..]),
            Self::Refactoring(issues) => (None, &issues[..]),
        };
        let kept = batch.refactored.as_deref().unwrap_or_default();
        let listing = |(path, source): &(RepoPath, String)| {
            Api::of(path, source).iter().map(|item| format!("{path}: {item}\n")).collect::<String>()
        };
        let api: String = kept.iter().map(listing).collect();
        let mut issues: Vec<_> = issues
            .iter()
            .filter(|it| kept.iter().any(|(path, _)| it.path.as_deref() == Some(path.as_str())))
            .collect();
        issues.sort_by_key(|issue| (issue.severity, &issue.path, issue.line));
        let context = context! {
            fixes => value(&fixes),
            is_refactoring => batch.refactored.is_some(),
            api => budget::first_lines(&api, room),
            api_cut => api.len() > room,
            issues => Value::from_iter(issues.into_iter().map(value)),
            room,
        };
        render(template!("focus.md"), context).trim().to_owned()
    }
}
