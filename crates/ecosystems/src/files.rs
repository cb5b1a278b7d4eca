//! A project's files, which the caller reads on this crate's behalf.

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

/// The files of a project, which the caller reads for us.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    paths: &'a [RepoPath],
    read: &'a dyn Fn(&str) -> Option<String>,
}

impl<'a> Files<'a> {
    /// `paths` must be sorted. `read` gives the text of one of them.
    pub fn new(paths: &'a [RepoPath], read: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { paths, read }
    }

    /// Every file, in order.
    pub fn paths(&self) -> &'a [RepoPath] {
        self.paths
    }

    /// Whether the project has a file at `path`.
    pub fn has(&self, path: &str) -> bool {
        self.paths.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    /// The text of the file at `path`, if there is one.
    pub fn read(&self, path: &str) -> Option<String> {
        self.has(path).then(|| (self.read)(path))?
    }

    /// The same without a byte order mark or carriage returns. A missing file counts as empty.
    pub(crate) fn text(&self, path: &str) -> String {
        let text = self.read(path).unwrap_or_default();
        text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
    }

    /// A JSON file's content, or null if it is missing or broken.
    pub(crate) fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap_or_default()
    }

    /// The same for a file that may have comments.
    pub(crate) fn jsonc(&self, path: &str) -> Value {
        jsonc_parser::parse_to_serde_value(&self.text(path), &Default::default())
            .unwrap_or_default()
    }

    /// A TOML file's content, or null if it is broken.
    pub(crate) fn toml(&self, path: &str) -> Value {
        toml_edit::de::from_str(&self.text(path)).unwrap_or_default()
    }

    /// A YAML file's content, or null if it is missing or broken.
    pub(crate) fn yaml(&self, path: &str) -> Value {
        serde_saphyr::from_str(&self.text(path)).unwrap_or_default()
    }

    /// The files in `folder` and below it. A folder ends with `/`, and the top is empty.
    pub(crate) fn below(&self, folder: &str) -> &'a [RepoPath] {
        let start = self.paths.partition_point(|file| file.as_str() < folder);
        let rest = &self.paths[start..];
        &rest[..rest.partition_point(|file| file.as_str().starts_with(folder))]
    }

    /// Whether `path` is a file, or a folder that holds one.
    pub(crate) fn exists(&self, path: &str) -> bool {
        path.is_empty() || self.has(path) || !self.below(&format!("{path}/")).is_empty()
    }
}
