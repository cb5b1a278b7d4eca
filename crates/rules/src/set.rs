//! Gathers the rules for a piece of work from all sources.

use pitcrew_agent_core::RepoPath;
use serde::Serialize;

use crate::Error;
use crate::passages::SeenPassages;

/// Somewhere that rules come from.
pub trait RuleSource {
    /// Adds the rules for work on `paths`, which may be files or folders and need not exist.
    fn contribute(&self, paths: &[RepoPath], set: &mut RuleSet) -> Result<(), Error>;
}

/// The rules that apply to some work, and those that were passed over.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RuleSet {
    /// What applies, the general before the specific.
    pub applied: Vec<Rule>,
    /// The rules that exist and do not apply.
    pub others: Vec<UnappliedRule>,
    /// Rules that should apply and could not be read.
    pub warnings: Vec<String>,
    #[serde(skip)]
    seen: SeenPassages,
}

/// Rules from one place.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// The file they are in, or the name of another place.
    pub source: String,
    /// Why they apply.
    pub why: String,
    /// Their text, less what an earlier source has said.
    pub text: String,
}

/// Rules that do not apply.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UnappliedRule {
    /// The file they are in.
    pub source: String,
    /// Why not.
    pub why: String,
    /// Whether they would apply if the work reached other files or subjects.
    pub conditional: bool,
}

impl RuleSet {
    /// What `sources` have for work on `paths`.
    pub fn gather(sources: &[&dyn RuleSource], paths: &[RepoPath]) -> Result<Self, Error> {
        let mut set = Self::default();
        for source in sources {
            source.contribute(paths, &mut set)?;
        }
        Ok(set)
    }

    /// Adds the parts of `markdown` that are not in the set yet.
    pub fn apply(&mut self, source: &str, why: String, markdown: &str) {
        match self.seen.admit(source, markdown) {
            Ok(text) => self.applied.push(Rule { source: source.to_owned(), why, text }),
            Err(why) => self.pass_over(source, why, false),
        }
    }

    pub(crate) fn pass_over(&mut self, source: &str, why: String, conditional: bool) {
        self.others.push(UnappliedRule { source: source.to_owned(), why, conditional });
    }
}
