//! The part of a change that is tests, to be laid over the base.

use std::collections::HashSet;

use pitcrew_agent_core::{FileChange, RepoPath};

use super::InlineTests;
use crate::paths::is_test_code;
use crate::{conventions, stacks};

/// What one file is to be in a run of the change's tests on the base's code.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// As in the change, where it may be absent.
    Changed,
    /// The base's code with the change's tests.
    Spliced(String),
}

/// The files that differ from the base in such a run. `holders` are known to hold tests.
pub fn overlay<'a>(
    change: &'a [FileChange],
    holders: &[&RepoPath],
) -> Vec<(&'a RepoPath, Overlay)> {
    let test_files: HashSet<&RepoPath> = stacks::syntaxes()
        .filter_map(|syntax| syntax.inline_tests.as_ref())
        .flat_map(|inline_tests| (inline_tests.test_files)(change))
        .collect();
    let mut overlay = Vec::new();
    for file in change {
        let inline_tests = InlineTests::of(&file.path);
        let is_only_tests = is_test_code(&file.path)
            || test_files.contains(&file.path)
            || inline_tests.is_none() && holders.contains(&&file.path);
        if is_only_tests {
            let old_path = file.moved_from.iter().filter(|old| is_test_code(old));
            overlay.extend(old_path.chain([&file.path]).map(|path| (path, Overlay::Changed)));
        } else if conventions::has(|it| it.test_lists, file.path.file_name()) {
            overlay.extend(of_test_list(file).map(|it| (&file.path, it)));
        } else if let Some(inline_tests) = inline_tests
            && let (Some(old), Some(new)) = (&file.before, &file.after)
        {
            let path_in_base = file.moved_from.as_ref().unwrap_or(&file.path);
            overlay.push((path_in_base, Overlay::Spliced((inline_tests.splice)(old, new))));
        }
    }
    overlay
}

/// A build file that lists tests must be the change's, or a new test file would not be built. If
/// the change does more in that file, the file still counts as a part of the product.
fn of_test_list(file: &FileChange) -> Option<Overlay> {
    let lines = file.added().chain(file.removed()).map(|(_, line)| line.to_lowercase());
    let (about_tests, others): (Vec<_>, Vec<_>) = lines
        .filter(|line| line.contains(char::is_alphanumeric))
        .partition(|line| line.contains("test"));
    let new_text = file.after.clone().filter(|_| !about_tests.is_empty())?;
    Some(if others.is_empty() { Overlay::Changed } else { Overlay::Spliced(new_text) })
}
