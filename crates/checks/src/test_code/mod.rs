//! The part of a change that is tests, to be laid over the base.

mod rust;

use pitcrew_agent_core::{FileChange, RepoPath};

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
    let is_rust = |file: &&FileChange| file.path.extension() == "rs";
    let modules: Vec<String> = change
        .iter()
        .filter(is_rust)
        .flat_map(|file| rust::test_modules(file.new_text()))
        .collect();
    let manifests = change.iter().filter(|file| file.path.file_name() == "Cargo.toml");
    let has_only_test_needs =
        manifests.clone().next().is_some() && manifests.clone().all(differs_only_for_tests);
    let is_tests = |path: &RepoPath| match path.file_name().strip_suffix(".rs") {
        _ if path.is_test_code() => true,
        Some(stem) => modules
            .iter()
            .any(|module| module == stem || path.folder().ends_with(&format!("/{module}/"))),
        None => {
            holders.contains(&path) || has_only_test_needs && path.file_name().starts_with("Cargo.")
        }
    };
    let mut overlay = Vec::new();
    for file in change {
        if is_tests(&file.path) {
            let moved = file.moved_from.iter().filter(|old| old.is_test_code());
            overlay.extend(moved.chain([&file.path]).map(|path| (path, Overlay::Changed)));
        } else if let Some((old, new)) =
            file.before.as_ref().zip(file.after.as_ref()).filter(|_| is_rust(&file))
        {
            overlay.push((
                file.moved_from.as_ref().unwrap_or(&file.path),
                Overlay::Spliced(rust::splice(old, new)),
            ));
        }
    }
    overlay
}

fn differs_only_for_tests(manifest: &FileChange) -> bool {
    let product = |text: &str| {
        let mut tables: serde_json::Map<_, _> = toml_edit::de::from_str(text).ok()?;
        tables.retain(|name, _| name != "dev-dependencies" && name != "test");
        Some(tables)
    };
    product(manifest.old_text()) == product(manifest.new_text())
}
