//! A coder can make a suite pass by taking tests out of it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, Finding, RepoPath};
use regex::Regex;

use crate::test_cases::{self, TestCase, may_hold_tests};
use crate::{Check, regex};

/// Comparing bodies costs the product of the gone and the new, so only this many new ones are tried.
const MAX_RENAMES: usize = 500;
/// How far above a test its attribute may stand.
const REACH: usize = 4;

pub(crate) struct TestsKept;

struct Suite<'a> {
    file: &'a FileChange,
    before: Vec<TestCase<'a>>,
    after: Vec<TestCase<'a>>,
}

impl Check for TestsKept {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let suites: Vec<_> = change.iter().filter_map(Suite::of).collect();
        let mut arrivals: Vec<&TestCase<'_>> =
            suites.iter().flat_map(|suite| unmatched(&suite.after, &suite.before)).collect();
        let mut findings = Vec::new();
        for suite in &suites {
            let at = |finding: Finding, line| finding.at(&suite.file.path, line);
            let mut pairs = suite.pairs();
            for gone in unmatched(&suite.before, &suite.after) {
                let successor = arrivals.iter().position(|new| new.name == gone.name);
                match successor.or_else(|| {
                    arrivals.iter().take(MAX_RENAMES).position(|new| is_renamed(gone, new))
                }) {
                    Some(index) => pairs.push((gone, arrivals.remove(index))),
                    None => findings.push(at(
                        deleted(&format!("The test {:?} is gone.", gone.name)),
                        Some(gone.line),
                    )),
                }
            }
            for (_, new) in pairs.iter().filter(|(old, new)| is_stripped(old, new)) {
                let message = format!("The test {:?} has lost assertions.", new.name);
                findings.push(at(
                    Finding::new(
                        "test-weakened",
                        message,
                        "Put them back, and make the code meet them.",
                    ),
                    Some(new.line),
                ));
            }
            if suite.file.after.is_none()
                && suite.before.is_empty()
                && is_whole_test(&suite.file.path)
            {
                findings.push(at(deleted("A test file is deleted."), None));
            }
            findings.extend(suite.switched_off());
        }
        findings
    }
}

impl<'a> Suite<'a> {
    fn of(file: &'a FileChange) -> Option<Self> {
        let find = |path, text| {
            if may_hold_tests(path) && test_cases::may_declare_one(path, text) {
                test_cases::find(text)
            } else {
                Vec::new()
            }
        };
        let (before, after) =
            (find(file.paths().last()?, file.old_text()), find(&file.path, file.new_text()));
        file.paths().any(may_hold_tests).then_some(Self { file, before, after })
    }

    /// Each test with what it has become. Namesakes pair up in order, those that are unchanged aside.
    fn pairs(&self) -> Vec<(&TestCase<'a>, &TestCase<'a>)> {
        let mut by_name: HashMap<&str, Vec<&TestCase<'a>>> = HashMap::new();
        self.after.iter().for_each(|case| by_name.entry(case.name).or_default().push(case));
        let pair = |old: &'_ TestCase<'a>| {
            let namesakes = by_name.get_mut(old.name).filter(|it| !it.is_empty())?;
            let index = namesakes.iter().take(MAX_RENAMES).position(|new| new.body == old.body);
            Some(namesakes.remove(index.unwrap_or(0)))
        };
        self.before
            .iter()
            .zip(self.before.iter().map(pair).collect::<Vec<_>>())
            .filter_map(|(old, new)| Some((old, new?)))
            .collect()
    }

    /// A new test may be for some platforms only. An old one may not become so.
    fn switched_off(&self) -> Vec<Finding> {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?x) (?<focus> ^(?:it|test|describe|suite|context)(?:\.\w+)*\.only\b | ^f(?:it|describe)\( | [{,]\s*only:\s*true )
                | (?<skip> ^(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|todo|fails|failing|fixme)\b | ^x(?:it|test|describe)\b
                    | [{,]\s*(?:skip|todo):\s*(?:true|['\x22]) | ^\#\[ignore\b | ^\#!?\[cfg\((?:any\(\)|false|FALSE)\)\]
                    | \bmark\.(?:skip|xfail)\b | ^@(?:unittest\.)?(?:skip|expectedFailure|Disabled|Ignore)\b )
                | (?<conditional> \.(?:skipIf|runIf|skipif|skipUnless)\b | ^\#\[cfg_attr\(.*\bignore\b | ^\#\[should_panic )
                | (?<inside> ^(?:t\.Skip\w*|t\.skip|this\.skip|pytest\.(?:skip|xfail)|self\.skipTest)\( )",
            )
        });
        let has_sign = |line: &&str| {
            [
                "only", "kip", "ignore", "Ignore", "todo", "fail", "Fail", "fi", "xit", "xte",
                "xde", "fde", "cfg(", "runIf", "Disabled", "should_",
            ]
            .iter()
            .any(|it| line.contains(it))
        };
        let old: HashSet<&str> = self.before.iter().map(|case| case.name).collect();
        let was_there: HashSet<&str> = self.file.removed().map(|(_, line)| line.trim()).collect();
        let finding = |(line, text): (usize, &str)| {
            let mark = MARK.captures(
                Some(text.trim())
                    .filter(has_sign)
                    .filter(|it| !was_there.contains(it) && !it.starts_with("//"))?,
            )?;
            let index = self.after.partition_point(|case| case.line < line);
            let below = self.after.get(index).filter(|case| case.line <= line + REACH);
            let is_old =
                |case: Option<&TestCase<'_>>| case.is_some_and(|case| old.contains(case.name));
            let (rule, message) =
                match (mark.name("focus"), mark.name("conditional"), mark.name("inside")) {
                    (Some(_), ..) => {
                        ("test-focused", "One test is focused, so the others do not run.")
                    }
                    (_, Some(_), _) if !is_old(below) => return None,
                    (.., Some(_)) if !is_old(self.after[..index].last()) => return None,
                    _ => ("test-skipped", "A test is switched off."),
                };
            Some(
                Finding::new(rule, message, "Remove the mark, and make the test pass.")
                    .at(&self.file.path, Some(line)),
            )
        };
        self.file.added().filter_map(finding).collect()
    }
}

/// Those of `cases` that have no namesake left among `others`.
fn unmatched<'s, 'a>(cases: &'s [TestCase<'a>], others: &[TestCase<'a>]) -> Vec<&'s TestCase<'a>> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    others.iter().for_each(|case| *counts.entry(case.name).or_default() += 1);
    cases
        .iter()
        .filter(|case| {
            counts.get_mut(case.name).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
        })
        .collect()
}

fn is_renamed(old: &TestCase<'_>, new: &TestCase<'_>) -> bool {
    let lines: HashSet<_> = new.body.iter().collect();
    let telling: Vec<_> = old.body.iter().filter(|line| line.len() > 3).collect();
    2 * telling.iter().filter(|line| lines.contains(**line)).count() >= telling.len().max(1)
}

/// All its assertions are gone, or some are and nothing has taken their place.
fn is_stripped(old: &TestCase<'_>, new: &TestCase<'_>) -> bool {
    let only_lost_lines = || new.body.iter().all(|line| old.body.contains(line));
    old.body != new.body
        && new.assertions() < old.assertions()
        && (new.assertions() == 0 || only_lost_lines())
}

/// Whether a file in an idiom that we cannot read is a test, rather than something that tests use.
fn is_whole_test(path: &RepoPath) -> bool {
    let (name, folder) = (path.file_name(), path.folder().trim_end_matches('/').rsplit('/').next());
    let is_support =
        ["mod.", "__init__", "common", "conftest", "helper", "setup", "support", "util"]
            .iter()
            .any(|it| name.contains(it));
    !is_support
        && (name.contains("test")
            || name.contains("spec")
            || matches!(folder, Some("test" | "tests" | "__tests__")))
}

fn deleted(message: &str) -> Finding {
    Finding::new(
        "test-deleted",
        message,
        "Put it back. If the goal makes it obsolete, ask the user to waive this.",
    )
}
