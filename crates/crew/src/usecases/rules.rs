//! `rules`: shows, chooses and teaches rules.

use std::path::Path;

use pitcrew_agent_core::{RepoPath, Ticket, displayed_by};
use pitcrew_rules::{LearnedRule, RuleSet, TeachOutcome};
use serde::Serialize;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::rule_sources::RuleSources;
use crate::runtime::workspace::Workspace;
use crate::runtime::{rule_sources, search, tickets};

/// What [`Project::show_rules`](crate::Project::show_rules) is asked about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RulesQuery {
    /// The rules are those for the files that this ticket is about.
    pub ticket: Option<String>,
    /// The rules are those for these files and folders, from the top of the project.
    pub paths: Vec<String>,
    /// The rules files to follow instead of the project's choice.
    pub rules_files: Vec<String>,
    /// Whether to save `rules_files` as the user's default for the project. An empty list clears it.
    pub save: bool,
}

/// What applies, why, and what else exists.
#[derive(Debug, Serialize)]
pub struct RulesReport {
    chosen_by: String,
    #[serde(flatten)]
    rules: RuleSet,
}

/// A project's learned rules.
#[derive(Debug, Serialize)]
pub struct LearnedRules {
    rules: Vec<LearnedRule>,
}

/// A rule that has just been taught.
#[derive(Debug, Serialize)]
pub struct Taught(TeachOutcome);

/// A learned rule that has just been removed.
#[derive(Debug, Serialize)]
pub struct Removed(LearnedRule);

displayed_by!(RulesReport, "rules.txt");
displayed_by!(LearnedRules, "learned.txt");
displayed_by!(Taught, "taught.txt");
displayed_by!(Removed, "removed.txt");

/// The rules for some work, as a plan would have them.
pub(crate) async fn show(
    workspace: &Workspace,
    backends: &Backends,
    query: RulesQuery,
) -> Result<RulesReport, Error> {
    let ticket = match &query.ticket {
        Some(key) if !key.trim().is_empty() => {
            Some(tickets::read(workspace, backends, &key.parse()?).await?)
        }
        _ => None,
    };
    workspace.unrecorded().blocking(move |workspace| report(workspace, query, ticket)).await
}

/// Keeps a rule for every later plan. `pattern` is a regular expression for code that breaks it.
pub(crate) async fn teach(
    workspace: &Workspace,
    rule: String,
    pattern: Option<String>,
) -> Result<Taught, Error> {
    workspace
        .blocking(move |workspace| {
            let teach = || rule_sources::learned(&workspace.repo).teach(&rule, pattern.as_deref());
            workspace.audit.step("teach", teach, |it| (describe(&it.kept), 0)).map(Taught)
        })
        .await
}

/// Removes a learned rule.
pub(crate) async fn forget(workspace: &Workspace, id: String) -> Result<Removed, Error> {
    workspace
        .blocking(move |workspace| {
            let remove = || rule_sources::learned(&workspace.repo).remove(&id);
            workspace.audit.step("forget", remove, |it| (describe(it), 0)).map(Removed)
        })
        .await
}

/// The learned rules.
pub(crate) async fn learned(workspace: &Workspace) -> Result<LearnedRules, Error> {
    workspace
        .blocking(|workspace| {
            Ok(LearnedRules { rules: rule_sources::learned(&workspace.repo).list()? })
        })
        .await
}

fn report(
    workspace: &Workspace,
    query: RulesQuery,
    ticket: Option<Ticket>,
) -> Result<RulesReport, Error> {
    let settings = workspace.settings()?;
    let save =
        |names| workspace.home.save(workspace.path(), |defaults| defaults.rules_files = names);
    if query.save && query.rules_files.is_empty() {
        save(None)?;
    }
    let mut sources = RuleSources::find(workspace, &query.rules_files, &settings)?;
    if query.save && !query.rules_files.is_empty() {
        save(Some(query.rules_files))?;
        // The report is of what holds from now on, which the team's settings may still decide.
        sources = RuleSources::find(workspace, &[], &settings)?;
    }

    let here = workspace.repo.here();
    let paths = query.paths.iter().map(Path::new);
    let paths =
        paths.filter_map(|path| RepoPath::new(path.strip_prefix(here.path()).unwrap_or(path)));
    let mut paths: Vec<_> = paths.chain(workspace.repo.subfolder()).collect();
    if let Some(ticket) = ticket {
        let found = search::with_scope(workspace, here, |scope| {
            Ok(scope.find_labelled(&ticket.words(), &ticket.labels))
        })?;
        paths.extend(found.paths().cloned());
    }
    let mut rules = sources.gather(&paths)?;
    rules.warnings.extend(settings.warnings);
    Ok(RulesReport { chosen_by: sources.chosen_by, rules })
}

fn describe(rule: &LearnedRule) -> String {
    format!("{}: {}", rule.id, rule.rule)
}
