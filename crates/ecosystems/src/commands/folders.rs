//! Paths inside a repository. A folder ends with `/`, and the top is the empty string.

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

use crate::{Files, tools};

/// A project deeper than `services/shop/api/` is left to a command further up.
const MAX_DEPTH: usize = 3;
const TEST_DATA: &[&str] =
    &["fixtures", "__fixtures__", "testdata", "test-data", "test_data", "node_modules"];
const BESIDE_THE_PRODUCT: &[&str] = &[
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "demos",
    "doc",
    "docs",
    "docs_src",
    "example",
    "examples",
    "fuzz",
    "playground",
    "playgrounds",
    "sample",
    "samples",
    "template",
    "templates",
    "third_party",
    "third-party",
    "vendor",
    "vendored",
    "_vendor",
    "website",
];
const TESTS: &[&str] = &["test", "tests", "__tests__", "e2e", "spec", "integration-tests"];

/// The files with one of these `names` that mark a project of the product, the outermost first.
/// In a name, a `*` stands for any text.
pub(crate) fn manifests<'a>(files: &Files<'a>, names: &[&str]) -> Vec<&'a RepoPath> {
    let is_wanted = |file: &&RepoPath| {
        let folder = file.folder();
        names.iter().any(|name| tools::matches(name, file.file_name()))
            && depth(folder) <= MAX_DEPTH
            && is_product(folder)
            && !parts(folder).any(|part| TESTS.contains(&part))
    };
    let mut found: Vec<_> = files.paths().iter().filter(is_wanted).collect();
    found.sort_by_key(|file| depth(file.folder()));
    found
}

/// The same, without those that lie below another one.
pub(crate) fn outermost<'a>(files: &Files<'a>, names: &[&str]) -> Vec<&'a RepoPath> {
    let mut found: Vec<&RepoPath> = Vec::new();
    for file in manifests(files, names) {
        if !found.iter().any(|outer| file.folder().starts_with(outer.folder())) {
            found.push(file);
        }
    }
    found
}

/// Whether `folder` holds the product or its tests, and not examples, docs or other people's code.
pub(crate) fn is_product(folder: &str) -> bool {
    let is_beside = |part: &str| {
        let part = part.to_lowercase();
        let is_example = part.trim_start_matches('_').starts_with("example");
        is_example
            || part.starts_with('.')
            || part.contains("{{")
            || BESIDE_THE_PRODUCT.contains(&&*part)
    };
    !is_test_data(folder) && !parts(folder).any(is_beside)
}

pub(super) fn is_test_data(folder: &str) -> bool {
    parts(folder).any(|part| TEST_DATA.contains(&part))
}

/// Where `path` leads from `folder`, with no closing `/`. It is `None` if that is outside the
/// repository, or depends on a variable.
pub(crate) fn resolve(folder: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '~']) || path.contains(['$', '`']) {
        return None;
    }
    let mut resolved: Vec<&str> = parts(folder).collect();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = resolved.pop()?,
            name => resolved.push(name),
        }
    }
    Some(resolved.join("/"))
}

/// The same for a `path` that names a folder.
pub(crate) fn enter(folder: &str, path: &str) -> Option<String> {
    let path = resolve(folder, path)?;
    Some(if path.is_empty() { path } else { path + "/" })
}

/// Whether `text` matches `pattern`, in which `**` stands for anything, and `*` for anything but
/// the `separator`.
pub(crate) fn matches(pattern: &str, text: &str, separator: char) -> bool {
    let text: Vec<char> = text.chars().collect();
    // For each length, whether the pattern so far matches that much of the text. A workspace asks
    // this thousands of times, which is too often to compile a regular expression.
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    let mut symbols = pattern.chars().peekable();
    while let Some(symbol) = symbols.next() {
        if symbol == '*' {
            let takes_separator = symbols.next_if_eq(&'*').is_some();
            for (at, character) in text.iter().enumerate() {
                reached[at + 1] |= reached[at] && (takes_separator || *character != separator);
            }
        } else {
            for (at, character) in text.iter().enumerate().rev() {
                reached[at + 1] = reached[at] && *character == symbol;
            }
            reached[0] = false;
        }
    }
    reached[text.len()]
}

/// The strings of a list in a manifest. A lone string counts as a list of one.
pub(crate) fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The entries of a table in a manifest, by their names. Any other value has none.
pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let mut entries = Vec::from_iter(value.as_object().into_iter().flatten());
    entries.sort_by_key(|(name, _)| *name);
    entries.into_iter()
}

fn depth(folder: &str) -> usize {
    parts(folder).count()
}

fn parts(folder: &str) -> impl Iterator<Item = &str> {
    folder.split_terminator('/')
}
