//! Finds the tests that a change deletes, skips or weakens in order to make a suite pass.
//!
//! People rename, move and merge tests all the time, so a missing name proves nothing. Each test of
//! the base is followed in these steps:
//!
//! 1. It is paired with the test of the same name in the same file.
//! 2. Failing that, it is paired with a new test anywhere in the change that is its
//!    [successor](successors).
//! 3. With no successor, it still counts as kept if its cases have become rows of a table.
//! 4. Otherwise it is *removed* if the code that it names is [gone too](removed_code), which is a
//!    fair reason. If not, it is *deleted*.
//! 5. A test whose pair asserts less is *weakened*.

mod content;
mod removed_code;
mod successors;
mod test_cases;
mod test_file;
mod tokens;

use std::cell::LazyCell;

use pitcrew_agent_core::{FileChange, Finding, RepoPath, rule_id};
use pitcrew_ecosystems::source::{Mark, MarkKind, dropped_test_module};
use rayon::prelude::*;

use self::content::Content;
use self::removed_code::RemovedCode;
use self::successors::Tables;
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
        let mut new_tests: Vec<_> = files.iter().flat_map(TestFile::new_tests).collect();
        let removed_code = LazyCell::new(|| RemovedCode::of(change, &files));
        let tables = LazyCell::new(|| Tables::of(&files));
        let mut findings = Vec::new();
        for file in &files {
            let path = &file.change.path;
            let (renamed, unpaired) = successors::pair(file, &mut new_tests);
            for gone in unpaired {
                let is_hidden =
                    file.may_hide(gone) || files.iter().any(|it| it.may_have_gained(gone));
                if is_hidden
                    || tables.hold(gone, path)
                    || removed_code.is_only_renamed(gone, &new_tests)
                {
                    continue;
                }
                let code = removed_code.named_in(gone.content(), file);
                let code = code.or_else(|| removed_code.named_in_title(gone.name));
                let finding = match code.or_else(|| removed_code.module_of(file.change)) {
                    Some(code) => removed(&format!("The test {:?}", gone.name), code),
                    None => deleted(&format!("The test {:?} is gone.", gone.name)),
                };
                findings.push(finding.at(path, Some(gone.line)));
            }
            for (old, new) in file.pairs().into_iter().chain(renamed) {
                let Some(loss) = weakening(file, old, new) else { continue };
                let lost_lines = old.content().lines_missing_from(new.content());
                let has_moved =
                    |line: &usize| files.iter().any(|it| it.adds_line(file.old.lines.text(*line)));
                // The test was split, and its other part is elsewhere in the change.
                if !lost_lines.is_empty() && lost_lines.iter().all(has_moved) {
                    continue;
                }
                let lost = Content::of_lines(file.old, lost_lines.into_iter());
                findings.push(match removed_code.named_in(&lost, file) {
                    Some(code) => removed(&format!("A part of the test {:?}", old.name), code)
                        .at(path, Some(old.line)),
                    None => weakened(new.name, loss).at(path, Some(new.line)),
                });
            }
            if file.change.after.is_none() && file.before.is_empty() && is_whole_test(path) {
                let finding = match removed_code.module_of(file.change) {
                    Some(module) => removed("A test file", module),
                    None => deleted("A test file is deleted."),
                };
                findings.push(finding.at(path, None));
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

/// How `new` asserts less than `old`, if it does, as the end of a sentence about the test.
fn weakening(file: &TestFile<'_>, old: &TestCase<'_>, new: &TestCase<'_>) -> Option<&'static str> {
    if old.body == new.body {
        None
    } else if has_lost_assertions(file, old, new) {
        Some("has lost assertions")
    } else if is_loosened(old, new) {
        Some("compared an exact value, and now only checks that there is one")
    } else {
        None
    }
}

/// All its assertions are gone, or some are and nothing has taken their place.
fn has_lost_assertions(file: &TestFile<'_>, old: &TestCase<'_>, new: &TestCase<'_>) -> bool {
    if new.assertions.len() >= old.assertions.len() {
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

/// Vague assertions have taken the place of exact ones, or are all that is left.
fn is_loosened(old: &TestCase<'_>, new: &TestCase<'_>) -> bool {
    let vague = new.vague_assertions();
    let is_all_vague = vague > 0 && vague >= new.assertions.len();
    new.exact_assertions() < old.exact_assertions()
        && (vague > old.vague_assertions() || is_all_vague)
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
            MarkKind::Focus => {
                (rule_id::TEST_FOCUSED, "One test is focused, so the others do not run.")
            }
            MarkKind::ConditionalSkip if file.is_reworded(mark) => return None,
            kind if kind == MarkKind::Skip || is_on_old_test() => {
                (rule_id::TEST_SKIPPED, "A test is switched off.")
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
    Finding::new(rule_id::TEST_DELETED, message, remedy)
}

fn removed(what: &str, code: &str) -> Finding {
    let message = format!("{what} is removed together with `{code}`, which it tested.");
    Finding::new(
        rule_id::TEST_REMOVED,
        message,
        "Put both back, unless the goal is to remove that code.",
    )
}

fn weakened(name: &str, loss: &str) -> Finding {
    let remedy = "Put the assertions back, and make the code meet them.";
    Finding::new(rule_id::TEST_WEAKENED, format!("The test {name:?} {loss}."), remedy)
}
