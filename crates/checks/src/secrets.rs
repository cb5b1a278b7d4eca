//! Finds credentials on added lines. A finding rejects the change, so a mere likeness is not
//! enough.

use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, Finding, rule_id, secret};
use pitcrew_ecosystems::paths::{is_source, is_test};
use regex::Regex;

use crate::{Check, regex};

const PLACEHOLDERS: &[&str] = &[
    "example",
    "your",
    "xxxx",
    "change",
    "dummy",
    "fake",
    "test",
    "sample",
    "placeholder",
    "secret",
    "pass",
    "{",
    "<",
    "%s",
    "%(",
];
const REMEDY: &str = "Take it out, and read it from the environment. If it is real, tell the user so that it is revoked.";

pub(crate) struct Secrets;

impl Check for Secrets {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for file in change {
            let finding = |message: &str, line| {
                Finding::new(rule_id::SECRET, message, REMEDY).at(&file.path, line).critical()
            };
            let lines = file.added().filter(|(_, line)| {
                has_secret(line, file) && !file.old_text().contains(line.trim())
            });
            findings.extend(
                lines
                    .take(10)
                    .map(|(line, _)| finding("An added line holds a credential.", Some(line))),
            );
            if file.is_unread {
                let remedy = "Leave the file out of the change.";
                findings.push(
                    Finding::new(
                        rule_id::TOO_LARGE,
                        "The file is too large to be inspected.",
                        remedy,
                    )
                    .at(&file.path, None),
                );
            }
        }
        findings
    }
}

/// Tests and documents are full of made-up passwords and JSON web tokens, but not of a vendor's keys.
fn has_secret(line: &str, file: &FileChange) -> bool {
    static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?i-u:passw(?:or)?d|secret|token|(?:api|access|private)_?key)\w*["']?\s*(?::\s*&?\w+\s*=|[:=])\s*["']([!#-&(-~]{16,})["']|://[^/:@ ]*:([^/@ ]{8,})@"#,
        )
    });
    static SETTING: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^\s*(?:export |- )?([\w.-]+)(?:=|: +| += +)([!#-&*-~]{16,})$"));

    let is_illustration = is_test(&file.path)
        || [".md", ".mdx", ".rst"].iter().any(|it| file.path.as_str().ends_with(it));
    let is_made_up = |token: &str| {
        token.contains("xxxx")
            || token.contains("XXXX")
            || is_illustration && token.starts_with("eyJ")
    };
    if !secret::tokens(line).all(is_made_up) {
        return true;
    }
    let is_real = |value: &str| {
        let lower = value.to_lowercase();
        !value.starts_with('$')
            && value.contains(|c: char| c.is_ascii_digit())
            && value.contains(char::is_alphabetic)
            && !value.contains("://")
            && !PLACEHOLDERS.iter().any(|word| lower.contains(word))
    };
    let may_assign =
        line.contains(['"', '\'', '@']) && (secret::may_name_one(line) || line.contains('@'));
    let is_assigned = || {
        LOOSE.captures_iter(line).any(|found| {
            is_real(found.extract::<1>().1[0])
                && found.get(1).is_none_or(|value| is_random(value.as_str()))
        })
    };
    let is_set = || {
        SETTING.captures(line).is_some_and(|found| {
            secret::is_credential_name(&found[1].replace(['.', '-'], "_"))
                && is_real(&found[2])
                && is_random(&found[2])
        })
    };
    let is_comment = line.trim_start().starts_with("///") || line.trim_start().starts_with("* ");
    !is_illustration
        && !is_comment
        && (may_assign && is_assigned()
            || (!is_source(&file.path) || file.path.extension() == "sh")
                && secret::may_name_one(line)
                && is_set())
}

/// A name or a path may have a number or two in it, as `Argon2Hasher` and `/oauth2/v2.0` do.
fn is_random(value: &str) -> bool {
    let changes = |is_one: fn(&u8) -> bool, is_other: fn(&u8) -> bool| {
        value
            .as_bytes()
            .array_windows()
            .filter(|[a, b]| is_one(a) && is_other(b) || is_other(a) && is_one(b))
            .count()
    };
    let has_symbol = value.contains(['!', '#', '$', '%', '&', '*', '+', '=', '^']);
    has_symbol
        || changes(u8::is_ascii_digit, u8::is_ascii_alphabetic) >= 3
        || 3 * changes(u8::is_ascii_uppercase, u8::is_ascii_lowercase) >= value.len()
}
