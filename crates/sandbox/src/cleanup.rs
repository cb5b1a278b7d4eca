//! Deletes worktrees, and what is left of one if git or pitcrew is killed while it is made or
//! removed.

#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Error, Repo};

/// Undoes a `git worktree add` at `path` that never got to the end of its checkout. Git keeps
/// such a worktree locked, and writes its index last.
pub(crate) fn clear_half_made(repo: &Repo, path: &Path) -> Result<(), Error> {
    let git_dirs = repo.common_dir.join("worktrees").read_dir().into_iter().flatten().flatten();
    for git_dir in git_dirs.map(|entry| entry.path()) {
        let read =
            |name: &str| fs::read_to_string(git_dir.join(name)).map(|it| it.trim_end().to_owned());
        let Ok(reason) = read("locked") else { continue };
        if !read("gitdir").is_ok_and(|link| Path::new(&link) == path.join(".git")) {
            continue;
        }
        if !git_dir.join("index").exists() {
            remove_folder(path).and_then(|()| remove_folder(&git_dir))?;
        } else if reason == "initializing" {
            fs::remove_file(git_dir.join("locked")).map_err(Error::Run)?;
        }
    }
    Ok(())
}

/// Deletes `folder` if it `is_ours`. It is renamed first, so that a half-deleted folder is never
/// taken for a sandbox with changes.
pub(crate) fn remove_aside(folder: &Path, is_ours: bool) -> Result<(), Error> {
    let aside: PathBuf = folder.with_added_extension("pitcrew-removed");
    remove_folder(&aside)?;
    if is_ours {
        fs::rename(folder, &aside).map_err(writing(folder))?;
    }
    remove_folder(&aside)
}

/// Deletes `folder` if it is there, with the folders in it that Go, Bazel and the like make read-only.
pub fn remove_folder(folder: &Path) -> Result<(), Error> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        #[cfg(unix)]
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied && !folder.is_symlink() => {
            let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build();
            for entry in entries.flatten().filter(|it| it.file_type().is_some_and(|it| it.is_dir()))
            {
                // If this fails and was needed, the removal below reports the error.
                let _ = fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o700));
            }
            fs::remove_dir_all(folder)
        }
        removed => removed,
    }
    .map_err(writing(folder))
}

fn writing(path: &Path) -> impl Fn(io::Error) -> Error {
    |cause| pitcrew_storage::Error::Write { path: path.to_owned(), cause }.into()
}
