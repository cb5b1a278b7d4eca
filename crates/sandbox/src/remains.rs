//! What is left of a worktree when git or pitcrew is killed while it is made or removed.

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
            remove(path).and_then(|()| remove(&git_dir))?;
        } else if reason == "initializing" {
            fs::remove_file(git_dir.join("locked")).map_err(Error::Run)?;
        }
    }
    Ok(())
}

/// Deletes `folder` under another name, so that a part of it is never taken for a sandbox with changes.
pub(crate) fn remove_aside(folder: &Path, is_ours: bool) -> Result<(), Error> {
    let aside: PathBuf = folder.with_added_extension("pitcrew-removed");
    remove(&aside)?;
    if is_ours {
        fs::rename(folder, &aside).map_err(writing(folder))?;
    }
    remove(&aside)
}

fn remove(folder: &Path) -> Result<(), Error> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(writing(folder)),
    }
}

fn writing(path: &Path) -> impl Fn(io::Error) -> Error {
    |cause| pitcrew_storage::Error::Write { path: path.to_owned(), cause }.into()
}
