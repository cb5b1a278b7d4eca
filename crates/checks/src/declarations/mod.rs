//! Where tests and suites stand in a file.

mod results;
mod scan;

use pitcrew_agent_core::RepoPath;

pub use self::results::folded;
pub(crate) use self::scan::{Kind, Sighting, scan};
use crate::source::Source;

const MAX_NESTING: usize = 32;

/// A test or a suite in its source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its file.
    pub file: RepoPath,
    /// Its line, from 1.
    pub line: usize,
    /// The suites around it, then its own name.
    pub path: Vec<String>,
    /// The comment directly above it or among its attributes.
    pub comment: String,
}

/// The tests and suites in `text`.
pub fn declarations(file: &RepoPath, text: &str) -> Vec<Declaration> {
    let declare = |it: Sighting| Declaration {
        file: file.clone(),
        line: it.line,
        path: it.path,
        comment: it.comment,
    };
    scan(&Source::new(file.extension(), text)).into_iter().map(declare).collect()
}
