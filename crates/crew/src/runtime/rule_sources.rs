//! Where a project's rules come from: its rules files, and the rules that it has been taught.

use pitcrew_agent_core::RepoPath;
use pitcrew_checks::Patterns;
use pitcrew_rules::{Learned, RuleFiles, RuleSet, Selection};
use pitcrew_sandbox::Repo;

use crate::error::Error;
use crate::runtime::settings;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// A project's sources of rules, each of which has been found to exist.
pub(crate) struct RuleSources {
    files: RuleFiles,
    learned: Learned,
    /// What has chosen the files, in words.
    pub(crate) chosen_by: String,
}

impl RuleSources {
    /// The files in `named`, or else those that the team or the user has chosen.
    /// Rules are read from the user's checkout, where a coder cannot change them.
    pub(crate) fn find(
        workspace: &Workspace,
        named: &[String],
        settings: &Settings,
    ) -> Result<Self, Error> {
        let (names, origin) = match (named, &settings.rules_files) {
            ([_, ..], _) => (Some(named.to_vec()), "the rulesFiles argument"),
            ([], Some(names)) => (Some(names.clone()), settings::FILE),
            ([], None) => (workspace.defaults()?.rules_files, "your saved default"),
        };
        let chosen_by = if names.is_some() { origin } else { "their well-known names" }.to_owned();
        let selection = names
            .map_or(Selection::Known, |names| Selection::Named { names, origin: origin.into() });
        let checkout = workspace.repo.checkout();
        let files =
            RuleFiles::find(checkout.root()?, &checkout.files(&workspace.git())?, &selection)?;
        let learned = learned(&workspace.repo);
        learned.list()?;
        Ok(Self { files, learned, chosen_by })
    }

    pub(crate) fn gather(&self, paths: &[RepoPath]) -> Result<RuleSet, Error> {
        Ok(RuleSet::gather(&[&self.learned, &self.files], paths)?)
    }
}

pub(crate) fn learned(repo: &Repo) -> Learned {
    Learned::at(repo.state_dir().join("learned-rules.json"))
}

/// The learned rules that a line of code can be seen to break.
pub(crate) fn patterns(repo: &Repo) -> Result<Patterns, Error> {
    let mut patterns = Patterns::default();
    for learned in learned(repo).list()? {
        if let Some(pattern) = &learned.pattern {
            patterns.add(format!("{}: {}", learned.id, learned.rule), pattern);
        }
    }
    Ok(patterns)
}
