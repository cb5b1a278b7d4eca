//! Sets of paths and globs, the spelling of paths from outside, and which paths hold written code.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::paths::is_source;
use pitcrew_ecosystems::tools;

use crate::error::Error;

/// The pattern that matches every path.
pub(crate) const EVERYTHING: &str = "**";

/// Files, folders and globs, from the top of the project.
pub(crate) struct PathSet {
    plain: Vec<String>,
    globs: GlobSet,
    ignores_case: bool,
}

impl PathSet {
    pub(crate) fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<Self, Error> {
        Self::build(patterns, false)
    }

    /// A set that ignores letter case. Forbidden paths need that, since many disks ignore it too.
    pub(crate) fn in_any_case<'a>(
        patterns: impl IntoIterator<Item = &'a String>,
    ) -> Result<Self, Error> {
        Self::build(patterns, true)
    }

    pub(crate) fn contains(&self, path: &str) -> bool {
        let path = if self.ignores_case { path.to_lowercase() } else { path.to_owned() };
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        // A folder above a forbidden path counts too, since a link in its place could bring that
        // path in.
        let is_plain =
            self.plain.iter().any(|it| holds(it, &path) || self.ignores_case && holds(&path, it));
        is_plain
            || Path::new(&path)
                .ancestors()
                .take_while(|it| it.parent().is_some())
                .any(|it| self.globs.is_match(it))
    }

    fn build<'a>(
        patterns: impl IntoIterator<Item = &'a String>,
        ignores_case: bool,
    ) -> Result<Self, Error> {
        let invalid = |error: globset::Error| Error::Pattern {
            pattern: error.glob().unwrap_or_default().to_owned(),
            cause: error.kind().to_string(),
        };
        let mut plain = Vec::new();
        let mut globs = GlobSetBuilder::new();
        for pattern in patterns.into_iter().map(|pattern| normalize(pattern)) {
            let pattern = if ignores_case { pattern.to_lowercase() } else { pattern };
            match pattern.trim_end_matches('/') {
                // Routes such as `app/[id]/` hold brackets, so only `*` and `?` make a glob.
                glob if glob.contains(['*', '?']) => {
                    _ = globs.add(
                        GlobBuilder::new(glob).literal_separator(true).build().map_err(invalid)?,
                    )
                }
                path => plain.push(path.to_owned()),
            }
        }
        Ok(Self { plain, globs: globs.build().map_err(invalid)?, ignores_case })
    }
}

/// `pattern` as git would spell it.
pub(crate) fn normalize(pattern: &str) -> String {
    match pattern.trim().replace('\\', "/").trim_start_matches("./").trim_start_matches('/') {
        "." => EVERYTHING.to_owned(),
        pattern => pattern.to_owned(),
    }
}

/// The path that `given` names, from the top of `root`, unless it leads outside.
pub(crate) fn relative(root: &Path, given: &str) -> Option<RepoPath> {
    let mut full = PathBuf::new();
    for part in root.join(given.trim().replace('\\', "/")).components() {
        match part {
            Component::ParentDir => _ = full.pop(),
            part => full.push(part),
        }
    }
    // The project itself may have been named through a link.
    let top = full
        .ancestors()
        .find(|folder| *folder == root)
        .or_else(|| full.ancestors().find(|it| it.canonicalize().is_ok_and(|real| real == root)))?;
    RepoPath::new(full.strip_prefix(top).ok()?)
}

/// Whether the file at `path` is code that belongs in a commit, whoever or whatever has written it.
pub(crate) fn is_authored(path: &RepoPath) -> bool {
    (is_source(path) || path.extension() == "snap") && !is_generated(path.folder())
}

pub(crate) fn is_generated(folder: &str) -> bool {
    folder.split('/').any(tools::is_generated_folder)
}
