//! Reads the test session of a `noxfile.py`, as far as it is written with plain strings.

use std::sync::LazyLock;

use regex::Regex;

use super::manifests::string_literals;
use crate::commands::shell::ShellCall;
use crate::{Files, regex};

const SESSIONS: &[&str] = &["tests", "test", "unit", "pytest", "unit_tests"];

static CALL: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\bsession\.(install|run)\(((?:[^()]|\([^()]*\))*)\)"));
/// An argument whose value we cannot know: a keyword's, a call's or a formatted string.
static COMPUTED: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?s),\s*\w+=.*|[\w.]+\([^()]*\)|\bf"[^"]*"|\bf'[^']*'"#));

/// The session's calls, with `session.install` as `pip install`.
pub(super) fn session(files: &Files<'_>, folder: &str) -> Vec<ShellCall> {
    let source = files.text(&format!("{folder}noxfile.py"));
    let Some((_, rest)) =
        SESSIONS.iter().find_map(|name| source.split_once(&format!("\ndef {name}(")))
    else {
        return Vec::new();
    };
    let end = ["\ndef ", "\n@"].iter().filter_map(|it| rest.find(it)).min().unwrap_or(rest.len());
    let mut calls = Vec::new();
    for found in CALL.captures_iter(&rest[..end]) {
        let mut words = string_literals(&COMPUTED.replace_all(&found[2], ""));
        if &found[1] == "install" {
            words.splice(0..0, ["pip".to_owned(), "install".to_owned()]);
        } else if words.first().is_some_and(|it| it == "-m" || it == "run") {
            // The program is in a variable, such as `sys.executable`.
            words.insert(0, if words[0] == "run" { "coverage" } else { "python" }.to_owned());
        }
        calls.push(ShellCall::new(folder, words));
    }
    calls
}
