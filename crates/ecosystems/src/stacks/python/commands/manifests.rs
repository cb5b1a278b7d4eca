//! The files that list a Python project's dependencies.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;

use crate::commands::manifests::{Manifest, captures, in_toml, requirement};

pub(super) const MANIFESTS: &[Manifest] = &[
    Manifest {
        is_at: |path| matches!(path.file_name(), "pyproject.toml" | "Pipfile"),
        packages: in_toml,
    },
    Manifest {
        is_at: |path| matches!(path.file_name(), "setup.py" | "setup.cfg"),
        packages: in_setup,
    },
    Manifest {
        is_at: is_requirements,
        packages: |text| Some(text.lines().filter_map(requirement).collect()),
    },
];

/// Whether `path` is like `requirements-dev.txt` or `requirements/test.in`.
pub(super) fn is_requirements(path: &RepoPath) -> bool {
    let name = path.file_name().to_lowercase();
    let folder = path.folder().to_lowercase();
    // A folder of documents may have this name too, and then it holds prose.
    let is_in_folder = folder.rsplit('/').nth(1) == Some("requirements")
        && !folder.starts_with("doc")
        && !name.starts_with("readme");
    matches!(path.extension(), "txt" | "in" | "pip")
        && (name.contains("requirements") || is_in_folder)
}

fn in_setup(text: &str) -> Option<BTreeSet<String>> {
    Some(
        setup_lists(text, "install_requires|tests_require")
            .iter()
            .filter_map(|it| requirement(it))
            .collect(),
    )
}

/// The items of the lists with one of these `names` in a `setup.py` or `setup.cfg`.
pub(super) fn setup_lists(text: &str, names: &str) -> Vec<String> {
    let pattern = format!(r"(?:{names})\s*=\s*(\[(?:[^\[\]]|\[[^\]]*\])*|(?:\r?\n\s+.+)+)");
    let mut items = Vec::new();
    for list in captures(&pattern, text) {
        if list.starts_with('[') {
            items.extend(string_literals(&list));
        } else {
            items.extend(
                list.lines().map(|line| line.trim().to_owned()).filter(|it| !it.is_empty()),
            );
        }
    }
    items
}

/// The content of each quoted string in Python `source`.
pub(super) fn string_literals(source: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut rest = source;
    while let Some(start) = rest.find(['"', '\'', '#']) {
        let opener = &rest[start..=start];
        let closer = if opener == "#" { "\n" } else { opener };
        let Some((content, after)) = rest[start + 1..].split_once(closer) else { break };
        if opener != "#" {
            found.push(content.to_owned());
        }
        rest = after;
    }
    found
}
