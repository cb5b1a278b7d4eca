//! The names of the files in a project that belong to a bundle, to the store or to the settings.

use pitcrew_agent_core::RepoPath;

pub(crate) const SETTINGS: &str = ".mcp-agent.json";
/// The folders of the store.
pub(crate) const STORE_FOLDERS: [&str; 2] = [".mb", ".matrix"];

pub(crate) const BUNDLE_BLUEPRINT: &str = "MATRIX_BLUEPRINT.yaml";
pub(crate) const BUNDLE_LOCK: &str = "MATRIX_STANDARDS.lock";
pub(crate) const BUNDLE_ACCEPTANCE: &str = "MATRIX_ACCEPTANCE_CRITERIA.md";
pub(crate) const BUNDLE_CHECKSUMS: &str = "artifacts/checksums.txt";
pub(crate) const BUNDLE_MANIFEST: &str = "artifacts/manifest.json";
/// The files that make up a bundle's contract.
pub(crate) const CONTROL_FILES: &[&str] = &[
    BUNDLE_BLUEPRINT,
    BUNDLE_LOCK,
    "MATRIX_TASKS.md",
    "MATRIX_ALLOWED_CHANGES.md",
    BUNDLE_ACCEPTANCE,
    "MATRIX_VALIDATION.md",
];
/// The folders in which a bundle has its code.
pub(crate) const BUNDLE_ROOTS: &[&str] = &["frontend/", "backend/", "worker/", "tests/"];

/// Whether `path` is part of a store or of a bundle's contract, and so says nothing about the code.
pub fn is_own_file(path: &RepoPath) -> bool {
    is_in_store(path.as_str()) || CONTROL_FILES.contains(&path.as_str())
}

/// Whether `path` is one of the store's folders, or lies in one.
pub(crate) fn is_in_store(path: &str) -> bool {
    path.split('/').next().is_some_and(|top| STORE_FOLDERS.contains(&top))
}
