//! Copies into a new worktree the ignored files, such as `.env`, that `.worktreeinclude` names.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use pitcrew_agent_core::RepoPath;
use pitcrew_storage::Root;

use crate::tree::paths;
use crate::{Error, Git, Tree};

const LIST: &str = ".worktreeinclude";
const MAX_FILES: usize = 10_000;
const MAX_NOTED: usize = 5;

/// Copies the named files that `sandbox` lacks, and returns them. A file that is not copied gets a
/// line in `notes`.
pub(crate) fn copy(
    git: &Git,
    sandbox: &Tree,
    notes: &mut Vec<String>,
) -> Result<Vec<RepoPath>, Error> {
    let from = git.repo.checkout().root()?;
    let mut named = named(git)?;
    if named.is_empty() {
        return Ok(Vec::new());
    }
    named.retain(|path| sandbox.path.join(path).symlink_metadata().is_err());
    if named.len() > MAX_FILES {
        let count = named.len();
        notes.push(format!(
            "{LIST} names {count} files and the limit is {MAX_FILES}, so none was copied"
        ));
        return Ok(Vec::new());
    }
    // Git is asked in the sandbox, because it is there that `git status` must stay clean. Git also
    // refuses any path that passes through a link.
    let input: String = named.iter().map(|path| format!("./{path}\0")).collect();
    let ignored = paths(&git.feed(sandbox, &["check-ignore", "-z", "--stdin"], &input)?);

    let mut copied = Vec::new();
    let mut left = Vec::new();
    for path in named {
        let result = match ignored.contains(&path) {
            true => copy_file(&from, &path, &sandbox.path),
            false => Err(io::Error::other("git does not ignore it")),
        };
        match result {
            Ok(()) => copied.push(path),
            Err(why) => left.push(format!("{LIST} names {path}, which was not copied: {why}")),
        }
    }
    notes.extend(left.into_iter().take(MAX_NOTED));
    Ok(copied)
}

/// The checkout's files that the list names.
pub(crate) fn named(git: &Git) -> Result<BTreeSet<RepoPath>, Error> {
    let checkout = git.repo.checkout();
    if checkout.root()?.resolve(LIST).is_err() {
        return Ok(BTreeSet::new());
    }
    let list = format!("--exclude-from={LIST}");
    let mut named = paths(&git.run(checkout, &["ls-files", "-z", "--others", "--ignored", &list])?);
    // Git lists a nested worktree as one entry.
    named.retain(|path| checkout.path.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir()));
    Ok(named)
}

fn copy_file(from: &Root, path: &RepoPath, to: &Path) -> io::Result<()> {
    let source = from.path().join(from.resolve(path).map_err(io::Error::other)?);
    let target = to.join(path);
    fs::create_dir_all(target.parent().unwrap_or(to))?;
    #[cfg(unix)]
    if let Some(link) = from.path().join(path).read_link().ok().filter(|link| link.is_relative()) {
        return std::os::unix::fs::symlink(link, target);
    }
    fs::copy(source, target).map(drop)
}
