//! Finds code that git ignores. The tests would load it, and a commit would lack it.

use pitcrew_agent_core::{FileChange, Finding, RepoPath, rule_id};
use pitcrew_ecosystems::paths::is_source;
use pitcrew_sandbox::Snapshots;

use crate::error::Error;
use crate::paths::{is_authored, is_generated};

const MAX_FINDINGS: usize = 10;

/// The ignored code and CI files that the `change` hides with a new line of a `.gitignore`. In a
/// sandbox every ignored file is new, so there it is enough that the change refers to one.
pub(super) fn find(
    snapshots: &Snapshots,
    change: &[FileChange],
    ci_paths: &[String],
    is_sandbox: bool,
) -> Result<Vec<Finding>, Error> {
    let lists = change.iter().filter(|file| file.path.file_name() == ".gitignore");
    let added: Vec<_> =
        lists.flat_map(|file| file.added().map(|(line, _)| (file.path.as_str(), line))).collect();
    if added.is_empty() && !is_sandbox {
        return Ok(Vec::new());
    }
    let places = snapshots.ignored(&[])?;
    let places: Vec<_> = places
        .iter()
        .map(|(place, ..)| place.as_str())
        .filter(|place| !is_generated(without_ci_top(place, ci_paths)))
        .collect();
    let files = if places.is_empty() { Vec::new() } else { snapshots.ignored(&places)? };

    let hidden = files.iter().filter(|(path, list, line)| {
        (is_authored(path) || belongs_to_ci(path, ci_paths))
            && (added.contains(&(list, *line)) || is_sandbox && refers_to(change, path))
    });
    let finding = |(path, list, line): &(RepoPath, String, usize)| {
        let message =
            format!("Git ignores this file by {list}:{line}, so no commit would have it.");
        Finding::new(rule_id::HIDDEN_FILE, message, "Have git see it, or remove it.").at(path, None)
    };
    Ok(hidden.take(MAX_FINDINGS).map(finding).collect())
}

/// Whether `path` is a CI file, or lies below the same top folder as one. The forge reads other
/// files there too, such as the actions that a workflow uses.
fn belongs_to_ci(path: &RepoPath, ci_paths: &[String]) -> bool {
    ci_paths.iter().any(|ci| match ci.find('/') {
        Some(end) => path.as_str().starts_with(&ci[..=end]),
        None => path.as_str() == ci,
    })
}

/// `path` without its first name, if a CI path starts with that. Such a name is often hidden, and
/// would be taken for a tool's cache.
fn without_ci_top<'a>(path: &'a str, ci_paths: &[String]) -> &'a str {
    let (top, rest) = path.split_once('/').unwrap_or((path, ""));
    if ci_paths.iter().any(|ci| ci.split('/').next() == Some(top)) { rest } else { path }
}

/// Whether a line of source code that the `change` adds names `path` by its folder and its stem.
fn refers_to(change: &[FileChange], path: &RepoPath) -> bool {
    let parts = path.as_str().trim_end_matches(path.extension()).split(['/', '.']);
    let mut names = parts.rev().filter(|it| !it.is_empty());
    let file = names.next().unwrap_or_default();
    let folder = names.next().unwrap_or_default();
    let references = ["/", ".", "::"].map(|between| format!("{folder}{between}{file}"));
    let mut lines = change.iter().filter(|file| is_source(&file.path)).flat_map(FileChange::added);
    lines.any(|(_, line)| references.iter().any(|it| line.contains(it)))
}
