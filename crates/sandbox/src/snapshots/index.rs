//! An index of our own, so that the user's staging area is never disturbed.

use std::fs;
use std::path::PathBuf;

use gix::bstr::ByteSlice;
use gix::index::entry::Flags;
use gix::objs::tree::Editor;
use tempfile::TempDir;

use super::Snapshots;
use crate::{Error, Tree};

/// The marks that tell git not to look at a file, with their names in `git update-index`.
pub(crate) const MARKS: [(Flags, &str); 2] =
    [(Flags::ASSUME_VALID, "assume-unchanged"), (Flags::SKIP_WORKTREE, "skip-worktree")];

pub(super) struct Index<'a> {
    owner: &'a Snapshots,
    path: PathBuf,
    _folder: Option<TempDir>,
}

impl<'a> Index<'a> {
    pub(super) fn kept(owner: &'a Snapshots, path: PathBuf) -> Self {
        Self { owner, path, _folder: None }
    }

    pub(super) fn of(owner: &'a Snapshots, snapshot: &str) -> Result<Self, Error> {
        let index = Self::empty(owner)?;
        index.run(&["read-tree", snapshot], "")?;
        Ok(index)
    }

    /// A copy of the real index, whose record of unchanged files saves reading them all.
    pub(super) fn copy(owner: &'a Snapshots) -> Result<Self, Error> {
        let index = Self::empty(owner)?;
        let real = owner.tree.git_dir.join("index");
        let Ok(written) = real.metadata().and_then(|real| real.modified()) else {
            return Ok(index);
        };
        // Git distrusts an entry that is as new as the index, so the copy must not look newer.
        let copied = fs::copy(&real, &index.path)
            .and_then(|_| fs::File::options().write(true).open(&index.path));
        copied.and_then(|copy| copy.set_modified(written)).map_err(Error::Run)?;

        let entries = owner.repository.open_index().map_err(Error::unreadable)?;
        let path = |entry: &gix::index::Entry| entry.path(&entries).to_string();
        if owner.tree != *owner.git.repo.checkout() {
            owner.tree.refuse_own_drivers()?;
            let links = entries.entries().iter().filter(|entry| entry.mode.is_submodule());
            owner.git.refuse_foreign(links.map(|link| owner.tree.path.join(path(link))))?;
        }
        // A file that is left out of a sparse checkout keeps its mark.
        for (mark, name) in MARKS {
            let marked =
                entries.entries().iter().filter(|entry| entry.flags.contains(mark)).map(path);
            let marked: String = marked
                .filter(|it| mark == Flags::ASSUME_VALID || owner.tree.path.join(it).is_file())
                .map(|it| it + "\0")
                .collect();
            if !marked.is_empty() {
                index.run(&["update-index", &format!("--no-{name}"), "-z", "--stdin"], &marked)?;
            }
        }
        Ok(index)
    }

    pub(super) fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }

    /// Writes the entries as a tree. `git write-tree` is not used, because it would read every file
    /// again that has changed in the last second.
    pub(super) fn write_tree(&self) -> Result<String, Error> {
        let repository = &self.owner.repository;
        let hash = repository.object_hash();
        let index = gix::index::File::at_or_default(&self.path, hash, true, Default::default())
            .map_err(Error::unreadable)?;
        let mut editor = Editor::new(Default::default(), &repository.objects, hash);
        for entry in index.entries() {
            let Some(mode) = entry.mode.to_tree_entry_mode() else { continue };
            let parts = entry.path(&index).split_str("/").filter(|part| !part.is_empty());
            editor
                .upsert(parts.map(ByteSlice::as_bstr), mode.kind(), entry.id)
                .map_err(Error::unreadable)?;
        }
        let written = editor.write(|tree| repository.write_object(tree).map(gix::Id::detach));
        Ok(written.map_err(Error::unwritable)?.to_string())
    }

    pub(super) fn add_all(
        &self,
        config: &[&str],
        must_stop: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        // A new file outside the folders of a sparse checkout is a change like any other.
        let options = if self.owner.is_sparse() { &["--sparse"][..] } else { &[] };
        self.owner.git.add_all((&self.owner.tree, &self.path), config, options, must_stop)
    }

    /// Makes `tree`, whose index this is, hold all of `snapshot`.
    pub(super) fn check_out(&self, tree: &Tree, snapshot: &str) -> Result<(), Error> {
        // The folder has one user at a time, so a lock here is that of a git that was killed.
        let _ = fs::remove_file(self.path.with_added_extension("lock"));
        let config = ["core.sparseCheckout=false", "core.splitIndex=false"];
        self.run_with(tree, &config, &["read-tree", "--reset", "-u", snapshot], "").map(drop)
    }

    pub(super) fn run(&self, arguments: &[&str], input: &str) -> Result<String, Error> {
        self.run_with(&self.owner.tree, &[], arguments, input)
    }

    pub(super) fn run_with(
        &self,
        tree: &Tree,
        config: &[&str],
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        self.owner.git.on_index((tree, &self.path), config, arguments, input)
    }

    pub(super) fn empty(owner: &'a Snapshots) -> Result<Self, Error> {
        let folder = tempfile::Builder::new().prefix("pitcrew-").tempdir().map_err(Error::Run)?;
        Ok(Self { owner, path: folder.path().join("index"), _folder: Some(folder) })
    }
}
