//! Lets a proof read and edit the snapshots that git holds.

use pitcrew_agent_core::{ChangeSet, RepoPath, TreeId};
use pitcrew_evidence::{Error, Overlay, Trees};
use pitcrew_sandbox::{Edit, Snapshots};

/// The [`Trees`] that git holds.
pub(crate) struct GitTrees<'a>(pub(crate) &'a Snapshots);

impl Trees for GitTrees<'_> {
    fn files(&self, tree: &TreeId) -> Result<Vec<RepoPath>, Error> {
        Ok(self.0.files(tree)?)
    }

    fn read(&self, tree: &TreeId, file: &RepoPath) -> Option<String> {
        self.0.read(tree, file.as_str())
    }

    fn search(&self, tree: &TreeId, word: &str) -> Result<Vec<RepoPath>, Error> {
        Ok(self.0.search(tree, word)?)
    }

    fn changes(&self, base: &TreeId, head: &TreeId) -> Result<ChangeSet, Error> {
        Ok(self.0.changes(base, head)?)
    }

    fn overlaid(
        &self,
        base: &TreeId,
        head: &TreeId,
        overlay: Vec<(&RepoPath, Overlay)>,
    ) -> Result<TreeId, Error> {
        let edits = overlay.into_iter().map(|(path, overlay)| match overlay {
            Overlay::Spliced(text) => (path.as_str(), Edit::Write(text.into())),
            _ => (path.as_str(), Edit::From(head)),
        });
        Ok(TreeId::new(self.0.edited(base, edits)?))
    }
}
