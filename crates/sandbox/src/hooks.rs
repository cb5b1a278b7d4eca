//! Finding the git hooks that a commit in the user's checkout would run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Error, Sandbox};

/// One of a repository's git hooks.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hook {
    /// The hook's file.
    pub path: PathBuf,
    /// Whether the file is executable. Git runs only those hooks that are.
    pub is_executable: bool,
}

impl Hook {
    /// The line that a run prints when git has called the hook `name`, and that has failed.
    pub fn failure_line(name: &str) -> String {
        format!("The {name} hook failed.")
    }
}

impl Sandbox {
    /// The hooks for this sandbox, by name.
    ///
    /// A relative `core.hooksPath` names a folder in each working tree. Git may ignore all or part
    /// of it, as it does Husky's `.husky/_`, and then a new sandbox lacks that. The checkout's hooks
    /// are taken in that case.
    #[doc(hidden)]
    pub fn hooks(&self) -> Result<BTreeMap<String, Hook>, Error> {
        let own_folder = self.tree().facts()?.hooks;
        let mut files = entries(&own_folder);
        if let Ok(relative) = own_folder.strip_prefix(&self.path) {
            let in_checkout = entries(&self.checkout.join(relative));
            if in_checkout.keys().any(|name| !files.contains_key(name)) {
                files.extend(in_checkout);
            }
        }
        files.retain(|_, path| path.is_file());
        let hook = |path: PathBuf| Hook { is_executable: is_executable(&path), path };
        Ok(files.into_iter().map(|(name, path)| (name, hook(path))).collect())
    }
}

fn entries(folder: &Path) -> BTreeMap<String, PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path())).collect()
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}
