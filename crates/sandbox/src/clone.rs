//! Copies and sizes of whole folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use ignore::WalkBuilder;
use pitcrew_ecosystems::tools::Cloning;
use rayon::prelude::*;

use crate::tree::link;

/// Makes `to` hold what `from` does, with the files' times. `choose` is given each path from there.
pub fn clone_folder(from: &Path, to: &Path, choose: fn(&Path) -> Cloning) -> io::Result<()> {
    let top = from.to_owned();
    let mut walk = WalkBuilder::new(from);
    walk.standard_filters(false).filter_entry(move |entry| {
        entry.path().strip_prefix(&top).is_ok_and(|inner| choose(inner) != Cloning::Skip)
    });
    let mut files = Vec::new();
    for entry in walk.build() {
        let entry = entry.map_err(io::Error::other)?;
        let inner = entry.path().strip_prefix(from).map_err(io::Error::other)?.to_owned();
        match entry.file_type() {
            Some(kind) if kind.is_dir() => fs::create_dir_all(to.join(inner))?,
            Some(kind) if kind.is_file() => files.push(inner),
            Some(kind) if kind.is_symlink() => {
                let target = entry.path().read_link()?;
                let moved = target.strip_prefix(from).map(|it| to.join(it));
                link(moved.as_ref().unwrap_or(&target), &to.join(inner))?;
            }
            _ => {}
        }
    }
    let now = SystemTime::now();
    files.par_iter().try_for_each(|inner| {
        let (file, copy) = (from.join(inner), to.join(inner));
        // A file from the future would never count as stale.
        let time = file.metadata()?.modified()?;
        if choose(inner) == Cloning::HardLink && time <= now && fs::hard_link(&file, &copy).is_ok()
        {
            return Ok(());
        }
        fs::copy(file, &copy)?;
        fs::File::open(copy)?.set_modified(time.min(now))
    })
}

/// What `folders` take on the disk together. A file with several names counts once, and a reflink in
/// full.
pub fn disk_bytes(folders: &[PathBuf]) -> u64 {
    let walks = folders.iter().map(|it| WalkBuilder::new(it).standard_filters(false).build());
    let entries: Vec<_> = walks.flatten().flatten().collect();
    let sizes: HashSet<_> = entries.par_iter().filter_map(identity_and_size).collect();
    sizes.into_iter().map(|(_, bytes)| bytes).sum()
}

#[cfg(unix)]
fn identity_and_size(entry: &ignore::DirEntry) -> Option<((u64, u64), u64)> {
    use std::os::unix::fs::MetadataExt;
    entry.metadata().ok().map(|it| ((it.dev(), it.ino()), it.blocks() * 512))
}

#[cfg(not(unix))]
fn identity_and_size(entry: &ignore::DirEntry) -> Option<(&Path, u64)> {
    entry.metadata().ok().map(|it| (entry.path(), it.len()))
}
