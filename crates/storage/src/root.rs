//! Opens paths that come from outside, without letting them leave a working tree.

use std::path::{Component, Path, PathBuf};

use crate::{Error, read_text};

/// A working tree that paths from outside cannot leave, by `..` or by symbolic link.
///
/// Its `.git` counts as outside: git's configuration may hold credentials.
#[derive(Clone, Debug)]
pub struct Root {
    path: PathBuf,
}

impl Root {
    /// The tree at `path`, which must exist.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self { path: dunce::canonicalize(path).map_err(Error::reading(path))? })
    }

    /// The tree's absolute path, free of links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where an existing `path`, absolute or relative to the tree, really is: relative to the tree
    /// and free of links.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let path = path.as_ref();
        let full = self.path.join(path);
        let real = dunce::canonicalize(&full).map_err(Error::reading(&full))?;
        let is_git = |part: Component<'_>| part.as_os_str().eq_ignore_ascii_case(".git");
        match real.strip_prefix(&self.path) {
            Ok(inside) if !inside.components().any(is_git) => Ok(inside.to_owned()),
            _ => Err(Error::Outside { path: path.to_owned() }),
        }
    }

    /// [`read_text`] for a file that must be inside the tree.
    pub fn read_text(&self, path: impl AsRef<Path>, limit: u64) -> Result<String, Error> {
        read_text(&self.path.join(self.resolve(path)?), limit)
    }
}
