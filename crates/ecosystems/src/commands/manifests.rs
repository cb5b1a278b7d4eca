//! The packages that a manifest brings in from outside the project.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

use super::folders::{entries, strings};
use super::stacks;
use crate::regex;

/// Besides those whose name ends in `dependencies`, these tables list packages.
const PACKAGE_TABLES: &[&str] =
    &["require", "require-dev", "dependency-groups", "dev-packages", "crates-io"];

/// One kind of file that lists dependencies.
pub(crate) struct Manifest {
    /// Whether the file at a path is of this kind.
    pub(crate) is_at: fn(&RepoPath) -> bool,
    /// The packages in its text, or `None` if that cannot be read.
    pub(crate) packages: fn(&str) -> Option<BTreeSet<String>>,
}

/// Whether the file at `path` lists a project's dependencies.
pub fn is_manifest(path: &RepoPath) -> bool {
    kind(path).is_some()
}

/// The packages that the file at `path` brings in. Each is a name or, if it comes from elsewhere
/// than the usual registry, `name (source)`. `None` means that a manifest cannot be read.
pub fn declared_packages(path: &RepoPath, text: &str) -> Option<BTreeSet<String>> {
    let text = text.trim_start_matches('\u{FEFF}');
    match kind(path) {
        Some(manifest) if !text.trim().is_empty() => (manifest.packages)(text),
        _ => Some(BTreeSet::new()),
    }
}

fn kind(path: &RepoPath) -> Option<&'static Manifest> {
    stacks().flat_map(|stack| stack.manifests).find(|it| (it.is_at)(path))
}

/// The first group of each match of `pattern`.
pub(crate) fn captures(pattern: &str, text: &str) -> BTreeSet<String> {
    regex(pattern).captures_iter(text).map(|found| found[1].to_owned()).collect()
}

pub(crate) fn in_json(text: &str) -> Option<BTreeSet<String>> {
    Some(in_tables(&serde_json::from_str(text).ok()?))
}

pub(crate) fn in_toml(text: &str) -> Option<BTreeSet<String>> {
    Some(in_tables(&toml_edit::de::from_str(text).ok()?))
}

/// The package in a line such as `Flask[async]>=3`.
pub(crate) fn requirement(line: &str) -> Option<String> {
    let line = line.split(" #").next()?.trim();
    if line.contains("://") && !line.starts_with('#') {
        return Some(line.to_owned());
    }
    let name = line.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next()?;
    name.starts_with(char::is_alphanumeric).then(|| name.to_owned())
}

/// The packages in every table of dependencies, however deep it lies.
fn in_tables(value: &Value) -> BTreeSet<String> {
    let in_entry = |(key, value): (&String, &Value)| {
        let key = key.to_lowercase();
        let lists_packages =
            key.ends_with("dependencies") || PACKAGE_TABLES.contains(&key.as_str());
        if lists_packages { in_list(value) } else { in_tables(value) }
    };
    entries(value).flat_map(in_entry).collect()
}

fn in_list(list: &Value) -> BTreeSet<String> {
    if list.is_array() {
        return strings(list).iter().filter_map(|line| requirement(line)).collect();
    }
    let mut found = BTreeSet::new();
    for (name, spec) in entries(list) {
        let text = spec.as_str().unwrap_or_default();
        let is_ours = spec["path"].is_string()
            || spec["workspace"] == true
            || ["workspace:", "file:", "link:", "catalog:"].iter().any(|it| text.starts_with(it));
        let address = Some(text).filter(|it| it.contains([':', '/']));
        let source = spec["git"].as_str().or(spec["url"].as_str()).or(address);
        let name = spec["package"].as_str().unwrap_or(name);
        match source {
            _ if spec.is_array() => found.extend(in_list(spec)),
            _ if is_ours || name == "python" || name == "php" => {}
            Some(source) => _ = found.insert(format!("{name} ({source})")),
            None => _ = found.insert(name.to_owned()),
        }
    }
    found
}
