//! A withheld variable as the cause of a failure.
//!
//! Most users have some token in their environment, and most failures have nothing to do with it.
//! So a variable counts only if the output names it, or if the project's code or tests read it.

use std::path::Path;

use ignore::WalkBuilder;
use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::tools;
use pitcrew_storage::read_text;

use super::LikelyCause;
use crate::Job;
use crate::confine::{self, Profile};

const MAX_FILES: usize = 20_000;
const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_NAMED: usize = 5;
/// Folders whose code is seldom run by the tests, and often needs a token to publish something.
const SIDE_FOLDERS: &[&str] =
    &["ci", "deploy", "doc", "docs", "example", "examples", "script", "scripts", "tools", "xtask"];
/// The extensions of settings files, which can have a tool read a variable.
const SETTINGS_EXTENSIONS: &[&str] = &["cfg", "ini", "prisma", "properties", "toml", "yaml", "yml"];
const COMMENT_STARTS: &[&str] = &["//", "#", "/*", "* ", "--", ";"];
/// How the variables start that users set for pitcrew and their coding program, or that a login
/// sets. That some file reads one of these says little.
const USUAL_FAMILIES: &[&str] =
    &["ANTHROPIC_", "CLAUDE_", "CONFLUENCE_", "GH_", "GITHUB_", "JIRA_", "NPM_", "SONAR_", "SSH_"];

/// The variables that pitcrew has and the run did not get.
pub(super) fn withheld_from(profile: &Profile) -> Vec<String> {
    let is_given = |name: &String| {
        profile.secrets.contains(name) || profile.variables.iter().any(|(given, _)| given == name)
    };
    confine::withheld().filter(|name| !is_given(name)).collect()
}

pub(super) fn named_in_output(
    job: &Job<'_>,
    withheld: &[String],
    lines: &[&str],
) -> Option<LikelyCause> {
    // A variable from the settings is missing too, until a person approves it.
    let unapproved = job.access.awaiting_trust.iter().filter(|it| !Path::new(it).has_root());
    let mut names: Vec<&String> = withheld.iter().chain(unapproved).collect();
    names.sort();
    names.dedup();
    names.retain(|name| lines.iter().any(|line| has_word(line, name)));
    cause(job, &names, "the output names")
}

pub(super) fn read_by_project(
    job: &Job<'_>,
    withheld: &[String],
    lines: &[&str],
) -> Option<LikelyCause> {
    if withheld.is_empty() {
        return None;
    }
    for file in own_files(&job.sandbox.path) {
        let Ok(text) = read_text(&job.sandbox.path.join(&file), MAX_FILE_BYTES) else { continue };
        let is_in_output = || lines.iter().any(|line| line.contains(file.file_name()));
        let is_usual = |name: &str| USUAL_FAMILIES.iter().any(|start| name.starts_with(start));
        let names: Vec<&String> = withheld
            .iter()
            .filter(|name| reads(&file, &text, name) && (!is_usual(name) || is_in_output()))
            .collect();
        if !names.is_empty() {
            return cause(job, &names, &format!("{file} reads"));
        }
    }
    None
}

fn cause(job: &Job<'_>, names: &[&String], sign: &str) -> Option<LikelyCause> {
    let names: Vec<&str> = names.iter().take(MAX_NAMED).map(|name| name.as_str()).collect();
    let first = names.first()?;
    let pronoun = if names.len() == 1 { "it" } else { "them" };
    let cause =
        format!("pitcrew withheld {} from the run, and {sign} {pronoun}.", names.join(", "));
    let entries: Vec<String> = names.iter().map(|name| format!("\"{name}\": true")).collect();
    let setting = format!("`sandbox.env` to {{{}}}", entries.join(", "));
    Some(LikelyCause::with_setting(job, cause, first, &setting))
}

/// The code and settings in `top`, without hidden files, dependencies and side folders.
fn own_files(top: &Path) -> impl Iterator<Item = RepoPath> {
    let mut walk = WalkBuilder::new(top);
    walk.parents(false).require_git(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let is_left_out = SIDE_FOLDERS.contains(&&*name)
            || tools::is_dependency_folder(&name)
            || tools::is_generated_folder(&name);
        !is_left_out
    });
    walk.build()
        .flatten()
        .take(MAX_FILES)
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .filter_map(move |entry| RepoPath::new(entry.path().strip_prefix(top).ok()?))
        .filter(|file| file.is_source() || SETTINGS_EXTENSIONS.contains(&file.extension()))
}

/// Code reads a variable in too many ways to list, so any mention outside a comment counts there.
fn reads(file: &RepoPath, text: &str, name: &str) -> bool {
    let is_comment =
        |line: &str| COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start));
    let is_lookup = |line: &str| file.is_source() || line.to_lowercase().contains("env");
    text.contains(name)
        && text.lines().any(|line| has_word(line, name) && !is_comment(line) && is_lookup(line))
}

fn has_word(line: &str, word: &str) -> bool {
    line.contains(word)
        && line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|it| it == word)
}
