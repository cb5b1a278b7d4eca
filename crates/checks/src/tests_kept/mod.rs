//! A coder can make a suite pass by taking tests out of it.
//!
//! Each test of the base is paired with what it has become: the test of the same name in the same
//! file, or else a new test anywhere in the change with the same name or most of the same lines.
//! A test with no such successor is deleted, and one whose successor asserts less is weakened.

mod test_cases;
mod test_file;

use pitcrew_agent_core::{FileChange, Finding, RepoPath};
use pitcrew_ecosystems::source::{Mark, MarkKind, dropped_test_module};
use rayon::prelude::*;

use self::test_cases::TestCase;
use self::test_file::{Outlines, TestFile};
use crate::Check;

/// Comparing bodies costs the product of the gone and the new, so only this many new ones are tried.
const MAX_RENAMES: usize = 500;
/// How the name of a helper starts that asserts for a test.
const CHECKING: &[&str] = &["check", "ensure", "expect_", "validate", "verify"];

pub(crate) struct TestsKept;

impl Check for TestsKept {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let outlines: Vec<_> = change.par_iter().filter_map(Outlines::of).collect();
        let files: Vec<_> = outlines.iter().map(TestFile::new).collect();
        let mut arrivals: Vec<_> = files.iter().flat_map(TestFile::arrivals).collect();
        let mut findings = Vec::new();
        for file in &files {
            let path = &file.change.path;
            let mut pairs = file.pairs();
            for gone in file.departures() {
                if let Some(index) = successor(gone, &arrivals) {
                    pairs.push((gone, arrivals.remove(index)));
                } else if !file.may_hide(gone) && !files.iter().any(|it| it.may_have_gained(gone)) {
                    let message = format!("The test {:?} is gone.", gone.name);
                    findings.push(deleted(&message).at(path, Some(gone.line)));
                }
            }
            for (_, new) in pairs.iter().filter(|(old, new)| is_weakened(file, old, new)) {
                let message = format!("The test {:?} has lost assertions.", new.name);
                let remedy = "Put them back, and make the code meet them.";
                findings
                    .push(Finding::new("test-weakened", message, remedy).at(path, Some(new.line)));
            }
            if file.change.after.is_none() && file.before.is_empty() && is_whole_test(path) {
                findings.push(deleted("A test file is deleted.").at(path, None));
            }
            findings.extend(switched_off(file));
            if let Some(name) = dropped_test_module(file.change, change) {
                let message = format!("The module `{name}` is no longer compiled.");
                findings.push(deleted(&message).at(path, None));
            }
        }
        findings
    }
}

/// The index of the new test that `gone` was moved or renamed to.
fn successor(gone: &TestCase<'_>, arrivals: &[&TestCase<'_>]) -> Option<usize> {
    let moved = arrivals.iter().position(|new| new.name == gone.name);
    moved.or_else(|| arrivals.iter().take(MAX_RENAMES).position(|new| gone.is_mostly_in(&new.body)))
}

/// All its assertions are gone, or some are and nothing has taken their place.
fn is_weakened(file: &TestFile<'_>, old: &TestCase<'_>, new: &TestCase<'_>) -> bool {
    if old.body == new.body || new.assertions.len() >= old.assertions.len() {
        return false;
    }
    // A syntax error makes the end of a test uncertain, so then the diff must show the loss too.
    let is_uncertain = file.old.is_partial || file.new.is_partial;
    if is_uncertain && !old.assertions.iter().any(|line| file.is_removed(*line)) {
        return false;
    }
    let only_lost_lines = new.body.iter().all(|line| old.body.contains(line));
    let is_delegated = || file.adds_assertion && new.body.iter().copied().any(calls_checker);
    only_lost_lines || new.assertions.is_empty() && !is_delegated()
}

fn calls_checker(line: &str) -> bool {
    let call =
        line.trim_start_matches('_').trim_start_matches("self.").trim_start_matches("await ");
    CHECKING.iter().any(|start| call.starts_with(start))
}

/// A new test may be for some platforms only. An old one may not become so.
fn switched_off(file: &TestFile<'_>) -> Vec<Finding> {
    let finding = |mark: &Mark| {
        let is_on_old_test = || mark.scope.as_ref().is_some_and(|lines| file.has_old_test(lines));
        let (rule, message) = match mark.kind {
            MarkKind::Focus => ("test-focused", "One test is focused, so the others do not run."),
            kind if kind == MarkKind::Skip || is_on_old_test() => {
                ("test-skipped", "A test is switched off.")
            }
            _ => return None,
        };
        let finding = Finding::new(rule, message, "Remove the mark, and make the test pass.");
        Some(finding.at(&file.change.path, Some(mark.line)))
    };
    let mut findings: Vec<_> = file.new_marks().filter_map(finding).collect();
    findings.dedup_by_key(|finding| finding.line);
    findings
}

/// Whether a file in an idiom that we cannot read is a test, rather than something that tests use.
fn is_whole_test(path: &RepoPath) -> bool {
    let name = path.file_name();
    let folder = path.folder().trim_end_matches('/').rsplit('/').next();
    let support = ["mod.", "__init__", "common", "conftest", "helper", "setup", "support", "util"];
    let is_test = name.contains("test")
        || name.contains("spec")
        || matches!(folder, Some("test" | "tests" | "__tests__"));
    is_test && !support.iter().any(|word| name.contains(word))
}

fn deleted(message: &str) -> Finding {
    let remedy = "Put it back. If the goal makes it obsolete, ask the user to waive this.";
    Finding::new("test-deleted", message, remedy)
}
