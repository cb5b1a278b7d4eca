use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::Error;

/// Files, folders and globs, from the top of the project.
pub(crate) struct Paths {
    plain: Vec<String>,
    globs: GlobSet,
    ignores_case: bool,
}

impl Paths {
    pub(crate) fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<Self, Error> {
        Self::build(patterns, false)
    }

    /// For what is forbidden: on many disks `.GitHub` is `.github`.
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
        // A link in place of a folder brings in all that is below it.
        let is_plain =
            self.plain.iter().any(|it| holds(it, &path) || self.ignores_case && holds(&path, it));
        is_plain
            || std::path::Path::new(&path)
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
        let (mut plain, mut globs) = (Vec::new(), GlobSetBuilder::new());
        for pattern in patterns.into_iter().map(|pattern| clean(pattern)) {
            let pattern = if ignores_case { pattern.to_lowercase() } else { pattern };
            match pattern.trim_end_matches('/') {
                // Routes such as `app/[id]/` hold brackets, so only these make a glob.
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
pub(super) fn clean(pattern: &str) -> String {
    match pattern.trim().replace('\\', "/").trim_start_matches("./").trim_start_matches('/') {
        "." => super::EVERYTHING.to_owned(),
        pattern => pattern.to_owned(),
    }
}
