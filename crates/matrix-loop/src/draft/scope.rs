//! Guesses which folders a goal needs, for a project that has no bundle to say so.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::paths::{is_source, is_test};

use crate::goal::wanted_words;
use crate::paths::EVERYTHING;

/// In a project with no more source files than this, a guess narrows nothing.
const SMALL_PROJECT_FILES: usize = 100;
/// Folders of source code that are not the product's own.
const SIDE_FOLDERS: &[&str] =
    &["scripts/", "docs/", "doc/", "ci/", "deploy/", "infra/", "tools/", "vendor/", "bin/"];

/// The folders of the `named` files. If those are only a guess, all folders of source code too.
pub(crate) fn likely_paths(goal: &str, named: &[RepoPath], files: &[RepoPath]) -> Vec<String> {
    let around = |path: &RepoPath| match path.folder() {
        _ if files.iter().any(|file| file.folder().starts_with(&format!("{path}/"))) => {
            format!("{path}/")
        }
        "" if is_source(path) => format!("*.{}", path.extension()),
        "" => path.to_string(),
        folder if goal.contains(path.file_name()) => folder.to_owned(),
        // A file that the goal does not name tells the package, but not the folder inside it.
        folder => folder.rfind("src/").map_or(folder, |at| &folder[..at + "src/".len()]).to_owned(),
    };
    let mut places: Vec<String> = named.iter().map(around).collect();
    places.extend(documents(goal, files));
    let is_product = |path: &&RepoPath| is_source(path) && !is_test(path);
    let is_said = named.iter().any(|path| goal.contains(path.file_name()) && is_product(&path));
    let is_small = files.iter().filter(is_product).count() <= SMALL_PROJECT_FILES;
    if !is_said && (is_small || !named.iter().any(|path| is_product(&path))) {
        let top = |file: &RepoPath| {
            file.as_str().split_once('/').map_or_else(|| around(file), |(top, _)| format!("{top}/"))
        };
        let tops: BTreeSet<String> = files.iter().filter(is_product).map(top).collect();
        let tops: Vec<_> = tops
            .into_iter()
            .filter(|top| !top.starts_with('.') && !SIDE_FOLDERS.contains(&top.as_str()))
            .collect();
        places.extend(if tops.is_empty() { vec![EVERYTHING.to_owned()] } else { tops });
    }
    places
}

/// The README where `goal` speaks of it, and the docs too where it speaks of those.
fn documents(goal: &str, files: &[RepoPath]) -> BTreeSet<String> {
    let words = wanted_words(goal).concat();
    let wants_docs = words
        .iter()
        .any(|word| word == "docs" || word.starts_with("documentation") || word == "documented");
    let wants_readme = wants_docs || words.iter().any(|word| word.starts_with("readme"));
    let place = |file: &RepoPath| match file.as_str().split_once('/') {
        Some((top @ ("doc" | "docs"), _)) if wants_docs => Some(format!("{top}/")),
        None if wants_readme && file.as_str().to_lowercase().starts_with("readme") => {
            Some(file.to_string())
        }
        _ => None,
    };
    files.iter().filter_map(place).collect()
}
