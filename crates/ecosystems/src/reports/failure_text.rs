//! Finds the lines in which a test runner says why a test failed. They are shown to a reviewer, and
//! decide nothing.
//!
//! Runners share no format for this, but all of them print a test's name and then its message.
//!
//! 1. Each line that names the test starts a section. It ends where another failed test is named.
//! 2. The first section with a message is taken. Many runners list all names before they explain any.
//! 3. The message runs until the stack trace or the quoted source begins.

use std::sync::LazyLock;

use regex::Regex;

use super::TestResult;
use crate::regex;

const MAX_LINE_BYTES: usize = 500;
const MAX_SECTIONS: usize = 20;
const MAX_SECTION_LINES: usize = 200;
const MAX_MESSAGE_LINES: usize = 10;
/// How Cargo's runners end a run in which any test has failed.
const SUMMARY: &str = "error: test ";
/// How pytest marks the lines of a message, which come after the test's own source.
const PYTEST_MARK: &str = "E   ";

/// Why `test` failed, as `output` tells it. `failed` are all tests that failed in the same run.
pub fn why_it_failed(output: &str, test: &TestResult, failed: &[&TestResult]) -> Option<String> {
    // A program that dies may not have named the test that it was running.
    let program = failed.iter().find(|it| it.is_of_whole_unit() && it.unit == test.unit);
    under_name(output, &printed_name(test), failed)
        .or_else(|| under_name(output, &program?.unit, failed))
}

fn under_name(output: &str, own: &str, failed: &[&TestResult]) -> Option<String> {
    let others = Vec::from_iter(failed.iter().map(|it| printed_name(it)).filter(|it| it != own));
    let is_of_another =
        |line: &str| !names(line, own) && others.iter().any(|other| names(line, other));
    let lines = lines_of(output);
    let starts = (0..lines.len()).filter(|at| names(lines[*at], own));
    starts.take(MAX_SECTIONS).find_map(|start| {
        let section = lines[start..].iter().copied().take(MAX_SECTION_LINES);
        message(&Vec::from_iter(section.take_while(|line| !is_of_another(line))))
    })
}

/// The first error in the `output` of a run whose tests did not compile or load.
pub fn why_it_did_not_load(output: &str) -> Option<String> {
    message(&lines_of(output))
}

fn lines_of(output: &str) -> Vec<&str> {
    output.lines().map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)]).collect()
}

/// The test's own name, with its parameters if it has any.
fn printed_name(test: &TestResult) -> String {
    let own = test.path.iter().rposition(|part| !part.starts_with('[')).unwrap_or_default();
    test.path[own..].concat()
}

/// Whether `line` has `name`, and not only a longer name that holds it.
fn names(line: &str, name: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    !name.is_empty()
        && line.match_indices(name).any(|(at, _)| {
            !line[..at].ends_with(is_in_word) && !line[at + name.len()..].starts_with(is_in_word)
        })
}

fn message(lines: &[&str]) -> Option<String> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?x) panicked\ at | ^panic: | _test\.go:[0-9]+: | \berror(?:\[E[0-9]+\]|\ [A-Z]+[0-9]+)?:
            | \b\w*(?:Error|Exception)(?:\ \[\w+\])?: | ^\s*expect\(received\) | ^\s*Expected\b | \bexpected:
            | \bSIG(?:ABRT|BUS|FPE|ILL|SEGV)\b | ^Failed\ asserting | :FAIL: | :\ (?:Failure|FAILED:)$ | ^\s*(?:Error\ Message:|Difference\b)",
        )
    });
    static END: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?x) ^\s*(?:at\ |❯\ |\#\ \./|>?\s*[0-9]*\s*\|) | ^\s*(?:-{4,}|---\s*$|---\ (?:FAIL|PASS|SKIP)|={3,}|_{4,}|⎯{4,}|\[\ +FAILED)
            | ^\s*(?:note:\ run\ with|stack\ backtrace:|failures:|code:|[Ss]tack:|Stack\ Trace:|─|stdout\ ─|goroutine\ )
            | ^(?:FAIL|Tests?:|[0-9]+(?:\ runs?,|%\ tests)|Finished\ in|error:\ could\ not|\[(?:INFO|ERROR)\])",
        )
    });
    let marked = lines.iter().filter_map(|line| line.strip_prefix(PYTEST_MARK));
    let mut shown = Vec::from_iter(marked.take(MAX_MESSAGE_LINES));
    if shown.is_empty() {
        let first = lines.iter().position(|it| START.is_match(it) && !it.starts_with(SUMMARY))?;
        let rest = lines[first + 1..].iter().take_while(|line| !END.is_match(line));
        let all = [&lines[first]].into_iter().chain(rest).filter(|line| !line.trim().is_empty());
        shown.extend(all.take(MAX_MESSAGE_LINES));
    }
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = shown.iter().map(indent).min()?;
    Some(Vec::from_iter(shown.iter().map(|line| line[shared..].trim_end())).join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reports::Outcome;

    /// The messages of the tests `adds` and `adds_twice`, which both failed in `output`.
    fn messages(output: &str) -> [Option<String>; 2] {
        let tests = ["adds", "adds_twice"].map(|it| TestResult::new([it], "", Outcome::Failed));
        tests.each_ref().map(|test| why_it_failed(output, test, &tests.each_ref()))
    }

    #[test]
    fn each_test_gets_its_own_message_and_not_that_of_the_next_in_the_list() {
        let output = "test adds ... FAILED\ntest adds_twice ... FAILED\n\nfailures:\n\n\
            ---- adds stdout ----\n\nthread 'adds' panicked at a.rs:3:5:\n  left: 1\n right: 2\n\
            note: run with `RUST_BACKTRACE=1`\n\n---- adds_twice stdout ----\n\n\
            thread 'adds_twice' panicked at a.rs:8:5:\nboom\n\n\nfailures:\n    adds\n";
        let expected = [
            "thread 'adds' panicked at a.rs:3:5:\n  left: 1\n right: 2",
            "thread 'adds_twice' panicked at a.rs:8:5:\nboom",
        ];
        assert_eq!(messages(output), expected.map(|it| Some(it.to_owned())));
    }

    #[test]
    fn a_message_may_have_lines_that_start_with_dashes() {
        let output = "=== RUN   adds\n    a_test.go:7: \n        --- Got:\n        1\n--- FAIL: adds (0.00s)\n";
        assert_eq!(messages(output)[0].as_deref(), Some("a_test.go:7:\n    --- Got:\n    1"));
    }

    #[test]
    fn quoted_source_is_not_taken_for_the_message() {
        let output = "____ adds ____\n\n    def adds():\n        # ValueError: no\n\
            >       assert total() == 2\nE       assert 1 == 2\nE        +  where 1 = total()\n";
        assert_eq!(messages(output), [Some("assert 1 == 2\n +  where 1 = total()".into()), None]);
    }
}
