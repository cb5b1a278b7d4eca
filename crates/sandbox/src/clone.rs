//! Copies and sizes of whole folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use ignore::WalkBuilder;
use pitcrew_ecosystems::tools::Cloning;
use rayon::prelude::*;

use crate::tree::link;

/// How to copy a folder. A file is copied as a reflink where the file system has those.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Cloner<'a> {
    /// Says how the copy gets an entry, given its path in the folder.
    pub choose: &'a (dyn Fn(&Path) -> Cloning + Sync),
    /// Each file keeps its time, unless that is later than this.
    pub newest: SystemTime,
    /// Folders that have moved, each with its new place. Links are led there, by the first that fits.
    pub moves: &'a [(PathBuf, PathBuf)],
}

impl<'a> Cloner<'a> {
    /// A file from the future would never count as stale, so none gets a later time than the present.
    pub fn new(choose: &'a (dyn Fn(&Path) -> Cloning + Sync)) -> Self {
        Self { choose, newest: SystemTime::now(), moves: &[] }
    }

    /// Gives `to` all that `from` is or holds. An entry that `to` has already stays as it is.
    pub fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        self.copy_entry([from, to], from, to, Path::new(""))
    }

    /// `inner` is the path of `from` in the first of the two `tops`.
    fn copy_entry(&self, tops: [&Path; 2], from: &Path, to: &Path, inner: &Path) -> io::Result<()> {
        let cloning = (self.choose)(inner);
        let entry = from.symlink_metadata()?;
        let present = to.symlink_metadata().ok();
        if cloning == Cloning::Skip || present.is_some_and(|it| !it.is_dir() || !entry.is_dir()) {
            return Ok(());
        }
        if entry.is_dir() {
            fs::create_dir_all(to)?;
            let names = from.read_dir()?.map(|it| Ok(it?.file_name()));
            return names.collect::<io::Result<Vec<_>>>()?.par_iter().try_for_each(|name| {
                self.copy_entry(tops, &from.join(name), &to.join(name), &inner.join(name))
            });
        }
        if entry.is_symlink() {
            let target = from.read_link()?;
            let moves = self.moves.iter().map(|(old, new)| [old.as_path(), new]);
            let mut moves = [tops].into_iter().chain(moves);
            let moved = moves.find_map(|[old, new]| Some(new.join(target.strip_prefix(old).ok()?)));
            return link(moved.as_ref().unwrap_or(&target), to);
        }
        let time = entry.modified()?;
        let may_link = cloning == Cloning::HardLink && time <= self.newest;
        if !entry.is_file() || may_link && fs::hard_link(from, to).is_ok() {
            return Ok(());
        }
        fs::copy(from, to)?;
        fs::File::open(to)?.set_modified(time.min(self.newest))
    }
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
