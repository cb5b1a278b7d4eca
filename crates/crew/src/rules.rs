//! Showing, choosing and teaching rules.

use std::path::Path;

use pitcrew_agent_core::{RepoPath, Ticket, displayed_by};
use pitcrew_checks::Patterns;
use pitcrew_rules::{Learned, LearnedRule, Lesson, RuleFiles, RuleSet, Selection};

use serde::Serialize;

use crate::settings::{self, Settings};
use crate::{Error, Project};

/// What [`Project::show_rules`] is asked about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RulesQuery {
    /// Work on the files that this ticket names.
    pub ticket: Option<String>,
    /// Work on these files and folders, from the top of the project.
    pub paths: Vec<String>,
    /// The rules files to follow instead of the project's choice.
    pub rules_files: Vec<String>,
    /// Whether to save `rules_files` as the user's default for the project. None clears it.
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
pub struct Taught(Lesson);

/// A learned rule that has just been removed.
#[derive(Debug, Serialize)]
pub struct Removed(LearnedRule);

displayed_by!(RulesReport, "rules.txt");
displayed_by!(LearnedRules, "learned.txt");
displayed_by!(Taught, "taught.txt");
displayed_by!(Removed, "removed.txt");

/// Where a project's rules come from, all found to be there.
pub(crate) struct RuleSources {
    files: RuleFiles,
    learned: Learned,
    chosen_by: String,
}

impl RuleSources {
    pub(crate) fn gather(&self, paths: &[RepoPath]) -> Result<RuleSet, Error> {
        Ok(RuleSet::gather(&[&self.learned, &self.files], paths)?)
    }
}

impl Project {
    /// The rules for some work, as a plan would have them.
    pub async fn show_rules(&self, query: RulesQuery) -> Result<RulesReport, Error> {
        let ticket = match &query.ticket {
            Some(key) if !key.trim().is_empty() => Some(self.ticket(&key.parse()?).await?),
            _ => None,
        };
        self.unrecorded().blocking(move |project| project.report_rules(query, ticket)).await
    }

    /// Keeps a rule for every later plan. `pattern` is a regular expression for code that breaks it.
    pub async fn teach(&self, rule: String, pattern: Option<String>) -> Result<Taught, Error> {
        self.blocking(move |project| {
            let teach = || project.learned().teach(&rule, pattern.as_deref());
            project.trail.step("teach", teach, |it| (describe(&it.kept), 0)).map(Taught)
        })
        .await
    }

    /// Removes a learned rule.
    pub async fn forget(&self, id: String) -> Result<Removed, Error> {
        self.blocking(move |project| {
            let remove = || project.learned().remove(&id);
            project.trail.step("forget", remove, |it| (describe(it), 0)).map(Removed)
        })
        .await
    }

    /// The learned rules.
    pub async fn learned_rules(&self) -> Result<LearnedRules, Error> {
        self.blocking(|project| Ok(LearnedRules { rules: project.learned().list()? })).await
    }

    /// The learned rules that a line of code can be seen to break.
    pub(crate) fn patterns(&self) -> Result<Patterns, Error> {
        let mut patterns = Patterns::default();
        for learned in self.learned().list()? {
            if let Some(pattern) = &learned.pattern {
                patterns.add(format!("{}: {}", learned.id, learned.rule), pattern);
            }
        }
        Ok(patterns)
    }

    /// The project's files with well-known names, whoever follows them.
    pub(crate) fn known_rules_files(&self) -> Result<Vec<String>, Error> {
        let checkout = self.repo.checkout();
        let files =
            RuleFiles::find(checkout.root()?, &checkout.files(&self.git())?, &Selection::Known)?;
        let rules = RuleSet::gather(&[&files], &[])?;
        Ok(rules
            .applied
            .into_iter()
            .map(|it| it.source)
            .chain(rules.others.into_iter().map(|it| it.source))
            .collect())
    }

    /// Rules are read from the user's checkout, where a coder cannot change them.
    pub(crate) fn rule_sources(
        &self,
        named: &[String],
        settings: &Settings,
    ) -> Result<RuleSources, Error> {
        let (names, origin) = match (named, &settings.rules_files) {
            ([_, ..], _) => (Some(named.to_vec()), "the rulesFiles argument"),
            ([], Some(names)) => (Some(names.clone()), settings::FILE),
            ([], None) => (self.home.defaults(self.path())?.rules_files, "your saved default"),
        };
        let chosen_by = if names.is_some() { origin } else { "their well-known names" }.to_owned();
        let selection = names
            .map_or(Selection::Known, |names| Selection::Named { names, origin: origin.into() });
        let checkout = self.repo.checkout();
        let files = RuleFiles::find(checkout.root()?, &checkout.files(&self.git())?, &selection)?;
        let learned = self.learned();
        learned.list()?;
        Ok(RuleSources { files, learned, chosen_by })
    }

    fn report_rules(
        &self,
        query: RulesQuery,
        ticket: Option<Ticket>,
    ) -> Result<RulesReport, Error> {
        let settings = self.settings()?;
        let save = |names| self.home.save(self.path(), |defaults| defaults.rules_files = names);
        if query.save && query.rules_files.is_empty() {
            save(None)?;
        }
        let mut sources = self.rule_sources(&query.rules_files, &settings)?;
        if query.save && !query.rules_files.is_empty() {
            save(Some(query.rules_files))?;
            // The report is of what holds from now on, which the team's settings may still decide.
            sources = self.rule_sources(&[], &settings)?;
        }

        let here = self.repo.here();
        let paths = query.paths.iter().map(Path::new);
        let paths =
            paths.filter_map(|path| RepoPath::new(path.strip_prefix(here.path()).unwrap_or(path)));
        let mut paths: Vec<_> = paths.chain(self.repo.subfolder()).collect();
        if let Some(ticket) = ticket {
            let found = self.search(here, |scope| Ok(scope.find(&ticket.words())))?;
            paths.extend(found.paths().cloned());
        }
        let mut rules = sources.gather(&paths)?;
        rules.warnings.extend(settings.warnings);
        Ok(RulesReport { chosen_by: sources.chosen_by, rules })
    }
}

fn describe(rule: &LearnedRule) -> String {
    format!("{}: {}", rule.id, rule.rule)
}
