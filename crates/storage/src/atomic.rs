//! Writes a file in one step, by renaming a finished draft over it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

const DRAFT_PREFIX: &str = ".pitcrew-draft-";

/// Replaces `path` in one step, making its folder if need be: a reader sees the old content or the
/// new, never a part. A symbolic link at `path` is replaced, not followed.
pub fn write_atomic(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    replace(path, content.as_ref(), false).map_err(Error::writing(path))
}

/// Like [`write_atomic`], for a file that only its owner may read.
pub(crate) fn write_private(path: &Path, content: &[u8]) -> Result<(), Error> {
    replace(path, content, true).map_err(Error::writing(path))
}

fn replace(path: &Path, content: &[u8], is_private: bool) -> io::Result<()> {
    let folder = make_parent(path)?;
    sweep(folder);
    let mut draft = new_draft(folder, is_private)?;
    draft.write_all(content)?;
    if let Ok(old) = path.symlink_metadata()
        && old.is_file()
        && !is_private
    {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

/// Makes a draft, which stays locked for as long as its writer lives. That tells it from a dead
/// writer's.
fn new_draft(folder: &Path, is_private: bool) -> io::Result<tempfile::NamedTempFile> {
    let mut drafts = tempfile::Builder::new();
    drafts.prefix(DRAFT_PREFIX);
    loop {
        // The library's own mode is 0600. Otherwise the umask decides, as for any other file of the user's.
        let draft = if is_private {
            drafts.tempfile_in(folder)?
        } else {
            drafts.make_in(folder, |it| File::create_new(it))?
        };
        // A file system without locks is never swept, so the draft is safe there. Elsewhere a sweep
        // may have removed the draft just before it was locked.
        if draft.as_file().lock().is_err() || draft.path().exists() {
            return Ok(draft);
        }
    }
}

/// Removes the drafts of writers that were killed. In a sandbox, one would count as the coder's file.
fn sweep(folder: &Path) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    for draft in
        entries.filter(|it| it.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()))
    {
        if draft.file_type().is_ok_and(|it| it.is_file())
            && let Ok(file) = File::open(draft.path())
            && file.try_lock().is_ok()
        {
            // If this fails, the draft only takes up room.
            let _ = fs::remove_file(draft.path());
        }
    }
}

pub(crate) fn make_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    Ok(parent)
}
