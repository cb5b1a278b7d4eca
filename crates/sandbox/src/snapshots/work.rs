//! Saving a working tree's uncommitted work in a commit, and taking it out of the files.

use gix::ObjectId;

use super::index::Index;
use super::{Edit, Snapshots};
use crate::Error;
use crate::refs::store;

/// A working tree at one moment.
pub(crate) struct Work<'a> {
    owner: &'a Snapshots,
    /// This index knows the files as they were read, so git refuses to replace one that is saved
    /// later.
    index: Index<'a>,
    /// The snapshot of all files.
    taken: String,
    pub(crate) head: ObjectId,
    /// The same snapshot with each submodule as it is committed, since no checkout moves those.
    pub(crate) content: String,
    /// The files that differ from the checked-out commit.
    pub(crate) changed: Vec<String>,
    /// What is staged, if anything is.
    pub(crate) staged: Option<String>,
}

impl Snapshots {
    pub(crate) fn work(&self) -> Result<Work<'_>, Error> {
        let head = store::commit(&self.repository, "HEAD").ok_or(Error::NoCommit)?;
        let committed = self.refs().tree_of(head)?;
        let (taken, index) = self.take_with_index()?;
        let (repositories, files): (Vec<_>, Vec<_>) =
            self.differences(&committed, &taken)?.into_iter().partition(|it| it.is_repository());
        let repositories: Vec<_> = repositories.iter().map(|it| it.path.to_string()).collect();
        let content = self
            .edited(&taken, repositories.iter().map(|it| (it.as_str(), Edit::From(&committed))))?;
        // An index with conflicts cannot be written as a tree. Nothing is lost, as each side is in
        // a commit.
        let staged = self.git.run(&self.tree, &["write-tree"]).ok();
        let staged = staged.map(|tree| tree.trim().to_owned()).filter(|tree| *tree != committed);
        let changed = files.iter().map(|it| it.path.to_string()).collect();
        Ok(Work { owner: self, index, taken, head, content, changed, staged })
    }

    /// The files that differ between two snapshots.
    pub(crate) fn changed_paths(&self, from: &str, to: &str) -> Result<Vec<String>, Error> {
        Ok(self.differences(from, to)?.iter().map(|it| it.path.to_string()).collect())
    }

    /// The files that `to` has and `from` lacks.
    pub(crate) fn added_paths(&self, from: &str, to: &str) -> Result<Vec<String>, Error> {
        let added = self.differences(from, to)?.into_iter().filter(|it| it.old.is_none());
        Ok(added.map(|it| it.path.to_string()).collect())
    }
}

impl Work<'_> {
    pub(crate) fn is_committed(&self) -> bool {
        self.changed.is_empty() && self.staged.is_none()
    }

    /// Makes a commit with all of the work. Its first parent is the checked-out commit, and its
    /// second holds what is staged, if that differs.
    pub(crate) fn commit(&self, message: &str) -> Result<ObjectId, Error> {
        if self.is_committed() {
            return Ok(self.head);
        }
        let Snapshots { git, tree, .. } = self.owner;
        let mut parents = vec![self.head];
        if let Some(staged) = self.staged.as_ref().filter(|staged| **staged != self.content) {
            parents.push(git.private_commit(tree, staged, &[self.head], "What was staged")?);
        }
        git.private_commit(tree, &self.content, &parents, message)
    }

    /// Makes the files hold `snapshot`. The index and the branch stay as they are.
    pub(crate) fn replace_with(&self, snapshot: &str) -> Result<(), Error> {
        self.index.run(&["read-tree", "-m", "-u", &self.taken, snapshot], "").map(drop)
    }
}
