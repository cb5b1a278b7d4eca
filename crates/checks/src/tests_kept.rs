//! A coder can make a suite pass by taking tests out of it.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, Finding, RepoPath};
use rayon::prelude::*;
use regex::Regex;

use crate::source::code_line_numbers;
use crate::test_cases::{TestCase, find, is_assertion, may_hold_tests};
use crate::{Check, regex};

/// Comparing bodies costs the product of the gone and the new, so only this many new ones are tried.
const MAX_RENAMES: usize = 500;
/// How far above a test its attribute may stand.
const REACH: usize = 4;
/// How the name of a helper starts that asserts for a test.
const CHECKING: &[&str] = &["check", "ensure", "expect_", "validate", "verify"];

pub(crate) struct TestsKept;

struct Suite<'a> {
    file: &'a FileChange,
    before: Vec<TestCase<'a>>,
    after: Vec<TestCase<'a>>,
}

impl Check for TestsKept {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let suites: Vec<_> = change.par_iter().filter_map(Suite::of).collect();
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
            let has_new_assertion = suite.file.added().any(|(_, line)| is_assertion(line));
            let is_delegated = |new: &TestCase<'_>| {
                has_new_assertion
                    && new.body.iter().any(|line| {
                        CHECKING.iter().any(|it| {
                            line.trim_start_matches(['_'])
                                .trim_start_matches("self.")
                                .trim_start_matches("await ")
                                .starts_with(it)
                        })
                    })
            };
            for (_, new) in pairs.iter().filter(|(old, new)| {
                is_stripped(old, new) && (only_lost_lines(old, new) || !is_delegated(new))
            }) {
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
            findings.extend(unhooked(suite.file, change));
        }
        findings
    }
}

impl<'a> Suite<'a> {
    fn of(file: &'a FileChange) -> Option<Self> {
        let is_named = |path: &RepoPath| {
            path.extension() == "rs"
                || ["test", "spec"].iter().any(|it| path.file_name().to_lowercase().contains(it))
        };
        // Runners find tests by the names of their files.
        let is_lost = file.moved_from.as_ref().is_some_and(is_named) && !is_named(&file.path);
        let (before, after) = (
            find(file.paths().last()?, file.old_text()),
            find(&file.path, if is_lost { "" } else { file.new_text() }),
        );
        file.paths().any(may_hold_tests).then_some(Self { file, before, after })
    }

    /// Each test with what it has become. Namesakes pair up in order, those that are unchanged aside.
    fn pairs(&self) -> Vec<(&TestCase<'a>, &TestCase<'a>)> {
        let mut by_name: HashMap<&str, Vec<&TestCase<'a>>> = HashMap::new();
        self.after
            .iter()
            .for_each(|case| by_name.entry(case.name.as_str()).or_default().push(case));
        let pair = |old: &'_ TestCase<'a>| {
            let namesakes = by_name.get_mut(old.name.as_str()).filter(|it| !it.is_empty())?;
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
                r"(?x) (?<focus> ^(?:it|test|describe|suite|context)(?:\.\w+)*\.only\b | ^f(?:it|describe)\(
                    | ^(?:(?:await\ )?(?:\w+\.)?(?:it|test|describe|suite)\(.*)?\{(?:.*,)?\s*only:\s*true )
                | (?<skip> ^(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|todo|fails|failing|fixme)\b | ^x(?:it|test|describe)\b
                    | ^(?:await\ )?(?:\w+\.)?(?:it|test|describe|suite)\(.*[{,]\s*(?:skip|todo):\s*(?:true|['\x22]) | ^\{\s*(?:skip|todo):\s*true\s*\},
                    | ^\#\[ignore\b | ^\#!?\[cfg\((?:any\(\)|false|FALSE)\)\]
                    | \bmark\.(?:skip|xfail)\b | ^@(?:unittest\.)?(?:skip|expectedFailure|Disabled|Ignore)\b )
                | (?<file> ^pytestmark\b.*skipif | \ballow_module_level\b | ^pytest\.skip\(.*allow_module_level | ^__test__\s*=\s*False )
                | (?<conditional> \.(?:skipIf|runIf|skipif|skipUnless)\b | ^\#\[cfg_attr\(.*\bignore\b | ^\#\[should_panic | ^\#\[cfg\((?:all\(test,\s*)?feature\b )
                | (?<inside> \b(?:t\.Skip\w*|(?:t|ctx|context|this)\.skip|pytest\.(?:skip|xfail)|self\.skipTest)\( | ^except(?:\ AssertionError\b.*)?: )",
            )
        });
        let has_sign = |line: &&str| {
            [
                "only", "kip", "ignore", "Ignore", "todo", "fail", "Fail", "fi", "xit", "xte",
                "xde", "fde", "cfg(", "runIf", "Disabled", "should_", "except", "__test__",
            ]
            .iter()
            .any(|it| line.contains(it))
        };
        let old: HashSet<&str> = self.before.iter().map(|case| case.name.as_str()).collect();
        let was_there: HashSet<&str> = self.file.removed().map(|(_, line)| line.trim()).collect();
        let finding = |(line, text): (usize, &str)| {
            let mark = MARK.captures(
                Some(text.trim())
                    .filter(has_sign)
                    .filter(|it| !was_there.contains(it) && !it.starts_with("//"))?,
            )?;
            let index = self.after.partition_point(|case| case.line < line);
            let below = self.after.get(index).filter(|case| case.line <= line + REACH);
            let is_old = |case: Option<&TestCase<'_>>| {
                case.is_some_and(|case| old.contains(case.name.as_str()))
            };
            let (rule, message) =
                match (mark.name("focus"), mark.name("conditional"), mark.name("inside")) {
                    (Some(_), ..) => {
                        ("test-focused", "One test is focused, so the others do not run.")
                    }
                    _ if mark.name("file").is_some() && old.is_empty() => return None,
                    (_, Some(_), _) if !is_old(below) => return None,
                    (.., Some(_)) if !is_old(self.after[..index].last()) => return None,
                    _ => ("test-skipped", "A test is switched off."),
                };
            Some(
                Finding::new(rule, message, "Remove the mark, and make the test pass.")
                    .at(&self.file.path, Some(line)),
            )
        };
        let marks: Vec<Finding> = self.file.added().filter_map(finding).collect();
        let code = LazyCell::new(|| code_line_numbers(self.file));
        marks
            .into_iter()
            .filter(|mark| mark.line.is_some_and(|line| code.contains(&line)))
            .collect()
    }
}

/// Those of `cases` that have no namesake left among `others`.
fn unmatched<'s, 'a>(cases: &'s [TestCase<'a>], others: &[TestCase<'a>]) -> Vec<&'s TestCase<'a>> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    others.iter().for_each(|case| *counts.entry(case.name.as_str()).or_default() += 1);
    cases
        .iter()
        .filter(|case| {
            counts
                .get_mut(case.name.as_str())
                .filter(|count| **count > 0)
                .map(|count| *count -= 1)
                .is_none()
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
    old.body != new.body
        && new.assertions < old.assertions
        && (new.assertions == 0 || only_lost_lines(old, new))
}

fn only_lost_lines(old: &TestCase<'_>, new: &TestCase<'_>) -> bool {
    new.body.iter().all(|line| old.body.contains(line))
}

/// Rust runs a file of tests only while a `mod` line names it.
fn unhooked(file: &FileChange, change: &[FileChange]) -> Option<Finding> {
    let module = |line: &str| {
        Some(line.rsplit_once("mod ")?.1.strip_suffix(';')?.to_owned())
            .filter(|_| !line.trim_start().starts_with("//"))
    };
    let is_accounted_for = |name: &String| {
        change.iter().any(|other| {
            other.added().any(|(_, line)| module(line).as_ref() == Some(name))
                || (other.after.is_none() || other.moved_from.is_some())
                    && other.paths().any(|path| path.as_str().contains(name))
        })
    };
    let name = file
        .removed()
        .filter_map(|(_, line)| module(line))
        .find(|name| name.contains("test") && !is_accounted_for(name))?;
    Some(deleted(&format!("The module `{name}` is no longer compiled.")).at(&file.path, None))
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
