use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// Replaces `path` in one step, making its folder if need be: a reader sees the old content or the
/// new, never a part. A symbolic link at `path` is replaced, not followed.
pub fn write_atomic(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    replace(path, content.as_ref(), false).map_err(Error::writing(path))
}

/// The same for a file that only its owner may read.
pub(crate) fn write_private(path: &Path, content: &[u8]) -> Result<(), Error> {
    replace(path, content, true).map_err(Error::writing(path))
}

fn replace(path: &Path, content: &[u8], is_private: bool) -> io::Result<()> {
    let (folder, mut drafts) = (make_parent(path)?, tempfile::Builder::new());
    drafts.prefix(".pitcrew-");
    // The library's own mode is 0600. Otherwise the umask decides, as for any other file of the user's.
    let mut draft = if is_private {
        drafts.tempfile_in(folder)?
    } else {
        drafts.make_in(folder, |draft| fs::File::create_new(draft))?
    };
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

pub(crate) fn make_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    Ok(parent)
}
