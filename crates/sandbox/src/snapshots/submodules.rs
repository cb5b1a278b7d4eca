//! Deals with the content of submodules, of which a snapshot holds only a commit's id.

use std::fs;
use std::path::Path;

use gix::ObjectId;
use pitcrew_storage::Root;

use super::Snapshots;
use super::index::Index;
use crate::refs::Refs;
use crate::submodules::{LIST, Submodule, SubmoduleCheckout};
use crate::{Error, Sandbox, Tree};

/// How a change moves a submodule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubmoduleMove {
    /// It goes to a commit that anyone can fetch.
    Published,
    /// It goes to a commit that its remote was not seen to have.
    Unpublished,
    /// It goes back behind the base's commit, as it does when a merge has not updated it.
    Backwards,
}

impl Snapshots {
    /// How the submodule at `path` moves between two snapshots. There is no answer if `base` has
    /// none there.
    #[doc(hidden)]
    pub fn submodule_move(
        &self,
        base: &str,
        head: &str,
        path: &str,
    ) -> Result<Option<SubmoduleMove>, Error> {
        let commits = self.linked_commit(base, path).zip(self.linked_commit(head, path));
        let Some(((old, new), tree)) = commits.zip(self.git.submodule(&self.tree, path)) else {
            return Ok(None);
        };
        let refs = Refs::in_tree(&tree)?;
        if !refs.repository.has_object(old) || refs.reaches(old, new) {
            return Ok(Some(SubmoduleMove::Backwards));
        }
        let unpublished = ["rev-list", "-1", &new.to_string(), "--not", "--remotes"];
        Ok(Some(match self.git.run(&tree, &unpublished)?.is_empty() {
            true => SubmoduleMove::Published,
            false => SubmoduleMove::Unpublished,
        }))
    }

    /// Fills the sandbox's empty submodules. One that still stands where one of the `earlier`
    /// commits had it is brought up to date, and one that somebody has moved is left alone.
    pub(crate) fn fill_submodules(
        &self,
        sandbox: &Sandbox,
        earlier: &[&str],
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let Ok(list) = fs::read_to_string(self.tree.path.join(LIST)) else { return Ok(()) };
        let listed_in_base = self.read(&self.fork(sandbox)?, LIST).unwrap_or_default();
        let refs = self.refs();
        let is_outdated = |path: &str, now: ObjectId| {
            let mut trees = earlier.iter().filter_map(|it| refs.tree_of(it.parse().ok()?).ok());
            trees.any(|tree| self.linked_commit(&tree, path) == Some(now))
        };
        let trusts_list = list.lines().eq(listed_in_base.lines());
        let filling = SubmoduleCheckout { git: &self.git, trusts_list, is_outdated: &is_outdated };
        filling.run(&self.tree, &sandbox.checkout, notes)
    }

    /// Gives the copy in `folder`, whose index is the file `index`, the committed files of each
    /// submodule. They come from the submodules of `source`, so nothing is fetched.
    pub(super) fn copy_submodules(
        &self,
        source: &Tree,
        folder: &Path,
        index: &Path,
    ) -> Result<(), Error> {
        if !folder.join(LIST).is_file() {
            return Ok(());
        }
        let hash = self.repository.object_hash();
        let entries = gix::index::File::at(index, hash, true, Default::default());
        let submodules = Submodule::of_index(&entries.map_err(Error::unreadable)?);
        for Submodule { path, commit } in submodules {
            let Some(original) = self.git.submodule(source, &path) else { continue };
            let place = folder.join(&path);
            // An earlier run may have left a link to the original, which must not be written
            // through.
            if place.is_symlink() {
                fs::remove_file(&place)
                    .and_then(|()| fs::create_dir(&place))
                    .map_err(Error::Run)?;
            }
            if !original.open()?.has_object(commit) || Root::open(folder)?.resolve(&path).is_err() {
                continue;
            }
            let name = gix::objs::compute_hash(hash, gix::objs::Kind::Blob, path.as_bytes());
            let name = name.map_err(Error::unreadable)?.to_hex_with_len(12).to_string();
            let own_index = index.with_added_extension(name);
            let copy = Tree { path: place, git_dir: original.git_dir.clone() };
            Index::kept(self, own_index.clone()).check_out(&copy, &commit.to_string())?;
            self.copy_submodules(&original, &copy.path, &own_index)?;
        }
        Ok(())
    }

    fn linked_commit(&self, snapshot: &str, path: &str) -> Option<ObjectId> {
        let entry = self.open(snapshot).ok()?.lookup_entry_by_path(path).ok()??;
        entry.mode().is_commit().then(|| entry.object_id())
    }
}
