//! Sets a proof beside the code that it is about, for a reviewer to read.
//!
//! A proof names its tests and lines, and holds no source. So the source and the diff are read from
//! the two trees when somebody asks for them. Nothing is run.

mod claims;
mod diff;

use pitcrew_agent_core::{Finding, TreeId};
use serde::Serialize;

use self::claims::Claim;
use self::diff::FileDiff;
use crate::changed_tests::ChangedTest;
use crate::details::Details;
use crate::doubt::{Doubt, Untested};
use crate::table::Evidence;
use crate::trials::Trees;

/// What was found about a change.
#[derive(Clone, Copy)]
pub struct Findings<'a> {
    /// The tree that the change starts from.
    pub base: &'a TreeId,
    /// The tree that was judged.
    pub head: &'a TreeId,
    /// The evidence for each criterion.
    pub table: &'a [Evidence],
    /// The new and changed tests.
    pub tests: &'a [ChangedTest],
    /// The details of those two.
    pub details: &'a Details,
    /// What blocks.
    pub issues: &'a [&'a Finding],
    /// What is suspicious.
    pub doubts: &'a [Doubt],
    /// The wrong edits that no test noticed.
    pub untested: &'a [Untested],
}

/// The data of the evidence page. It has no credential, and no character that a reader cannot see.
#[derive(Debug, Serialize)]
pub struct Explanation {
    criteria: Vec<Claim>,
    /// The new and changed tests that no criterion shows.
    changed_tests: Vec<Claim>,
    /// The doubts that are about none of those.
    other_doubts: Vec<Doubt>,
    files: Vec<FileDiff>,
    /// Why there is no diff, as when git has pruned a tree that was never committed.
    diff_error: Option<String>,
}

impl Explanation {
    /// Reads from `trees` the source that `findings` speak of.
    pub fn of(findings: Findings<'_>, trees: &dyn Trees) -> Self {
        let (criteria, changed_tests, other_doubts) = claims::of(findings, trees);
        let (files, diff_error) = match trees.changes(findings.base, findings.head) {
            Ok(change) => (diff::of(&change, findings), None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        Self { criteria, changed_tests, other_doubts, files, diff_error }
    }
}
