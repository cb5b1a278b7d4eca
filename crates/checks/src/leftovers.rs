//! Finds debug output, silenced lints and TODOs that were left in a change.
//!
//! A reviewer wants to know of them. They block nothing.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, Finding, RepoPath, Severity, rule_id};
use pitcrew_ecosystems::paths::{is_source, is_test};
use pitcrew_ecosystems::source::Lines;
use regex::Regex;

use crate::{Check, regex};

/// The most findings of one rule in one file. More would say nothing new.
const MAX_OF_A_KIND: usize = 5;
/// Folders where printing is the point.
const PRINTING_FOLDERS: &[&str] =
    &["bench", "bin", "build", "cli", "demo", "doc", "example", "perf", "script", "tool", "xtask"];

struct Leftover {
    rule: &'static str,
    severity: Severity,
    message: &'static str,
    remedy: &'static str,
    applies_to: AppliesTo,
    pattern: &'static str,
}

#[derive(PartialEq)]
enum AppliesTo {
    Code,
    /// Code that is neither a test nor a script.
    Product,
    /// Any line, including comments.
    Anywhere,
}

const LEFTOVERS: &[Leftover] = &[
    Leftover {
        rule: rule_id::DEBUG_LEFTOVER,
        severity: Severity::Medium,
        message: "This stops or prints for a debugger.",
        remedy: "Take it out.",
        applies_to: AppliesTo::Code,
        pattern: r"\bdbg!\(|^debugger;?$|^breakpoint\(\)|\bi?pdb\.set_trace\(|^(?:binding\.(?:pry|irb)|byebug)\b|^(?:var_dump|dd|spew\.Dump)\(|\bDebugger\.Break\(",
    },
    Leftover {
        rule: rule_id::DEBUG_LEFTOVER,
        severity: Severity::Medium,
        message: "This looks like debug output.",
        remedy: "Take it out, or use the project's logger.",
        applies_to: AppliesTo::Product,
        pattern: r#"\bconsole\.(?:log|debug|trace|dir)\(|\.printStackTrace\(\)|(?i-u:\be?print(?:ln|f)?!?\(f?["'](?:debug|here|xxx)\b)"#,
    },
    Leftover {
        rule: rule_id::LINT_SILENCED,
        severity: Severity::Medium,
        message: "A lint or a type error is silenced.",
        remedy: "Fix what it reports, or say here why it is wrong.",
        applies_to: AppliesTo::Anywhere,
        pattern: r"^#!?\[(?:allow|expect)\([^=]*$|(?://|/\*|#)\s*(?:eslint-disable|biome-ignore|oxlint-disable|@ts-(?:ignore|nocheck)|noqa|nolint|NOSONAR|NOLINT|type:\s*ignore|pyright:\s*ignore|pylint:\s*disable|rubocop:disable|swiftlint:disable|pragma warning disable)|^@Suppress(?:Warnings)?\(",
    },
    Leftover {
        rule: rule_id::NEW_TODO,
        severity: Severity::Low,
        message: "This leaves work for later.",
        remedy: "Do it, or make a ticket of it.",
        applies_to: AppliesTo::Anywhere,
        pattern: r"(?://|/\*|#|<!--|^\*|--)[/!*\ ]*(?:TODO|FIXME|HACK|XXX)\b|(?:^|[\ (])todo!\(",
    },
];

pub(crate) struct Leftovers;

impl Check for Leftovers {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        static PATTERNS: LazyLock<Vec<Regex>> =
            LazyLock::new(|| LEFTOVERS.iter().map(|it| regex(it.pattern)).collect());

        let moved: HashSet<&str> =
            change.iter().flat_map(FileChange::removed).map(|(_, line)| line.trim()).collect();
        let mut findings = Vec::new();
        for file in change.iter().filter(|file| is_source(&file.path)) {
            // Most files have no leftover, and need no parsing.
            let parsed = LazyCell::new(|| Lines::of(&file.path, file.new_text()));
            for (leftover, pattern) in LEFTOVERS.iter().zip(&*PATTERNS) {
                let is_left = |&(line, text): &(usize, &str)| {
                    let text = text.trim();
                    pattern.find(text).is_some_and(|found| !is_in_string(&text[..found.start()]))
                        && !moved.contains(text)
                        && (leftover.applies_to == AppliesTo::Anywhere || parsed.is_code(line))
                };
                let applies = leftover.applies_to != AppliesTo::Product || is_product(&file.path);
                let lines = file.added().filter(|it| applies && is_left(it)).take(MAX_OF_A_KIND);
                let Leftover { rule, severity, message, remedy, .. } = *leftover;
                findings.extend(lines.map(|(line, _)| {
                    Finding::new(rule, message, remedy).rated(severity).at(&file.path, Some(line))
                }));
            }
        }
        findings
    }
}

/// Code that has changed while no test has.
pub(crate) struct Untested;

impl Check for Untested {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let changes_a_test = |file: &FileChange| {
            let is_inline = |(_, line): (usize, &str)| {
                line.contains("test]") || line.trim_start().starts_with("assert")
            };
            is_test(&file.path) || file.path.extension() == "rs" && file.added().any(is_inline)
        };
        let changes_code = |file: &&FileChange| {
            let is_logic =
                is_source(&file.path) && !["css", "html", "scss"].contains(&file.path.extension());
            is_logic && is_product(&file.path) && {
                let parsed = Lines::of(&file.path, file.new_text());
                file.added().any(|(line, _)| parsed.is_code(line))
            }
        };
        if change.iter().any(changes_a_test) {
            return Vec::new();
        }
        Vec::from_iter(change.iter().find(changes_code).map(|file| {
            let remedy = "Add a test that fails without the change.";
            Finding::new(rule_id::NO_TEST, "Source code has changed, and no test has.", remedy)
                .rated(Severity::Medium)
                .at(&file.path, None)
        }))
    }
}

fn is_product(path: &RepoPath) -> bool {
    let is_talkative = |name: &str| {
        PRINTING_FOLDERS.iter().any(|it| {
            name.strip_prefix(it).is_some_and(|rest| ["", "s", "es", "marks"].contains(&rest))
        })
    };
    !is_test(path) && !path.as_str().split(['/', '.', '-']).any(is_talkative)
}

fn is_in_string(before: &str) -> bool {
    ['"', '`'].iter().any(|&quote| before.matches(quote).count() % 2 == 1) || before.ends_with('\'')
}
