//! The part of a change that is tests, to be laid over the base.

use std::collections::HashSet;

use pitcrew_agent_core::{FileChange, RepoPath};

use super::InlineTests;
use crate::stacks;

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
        let is_only_tests = file.path.is_test_code()
            || test_files.contains(&file.path)
            || inline_tests.is_none() && holders.contains(&&file.path);
        if is_only_tests {
            let old_path = file.moved_from.iter().filter(|old| old.is_test_code());
            overlay.extend(old_path.chain([&file.path]).map(|path| (path, Overlay::Changed)));
        } else if let Some(inline_tests) = inline_tests
            && let (Some(old), Some(new)) = (&file.before, &file.after)
        {
            let path_in_base = file.moved_from.as_ref().unwrap_or(&file.path);
            overlay.push((path_in_base, Overlay::Spliced((inline_tests.splice)(old, new))));
        }
    }
    overlay
}
