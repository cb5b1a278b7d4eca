//! The snapshots that a proof reads.

use pitcrew_agent_core::{ChangeSet, RepoPath};
use pitcrew_checks::Overlay;
use pitcrew_evidence::{Error, Trees};
use pitcrew_sandbox::{Edit, Snapshots};

/// The [`Trees`] that git holds.
pub(crate) struct GitTrees<'a>(pub(crate) &'a Snapshots);

impl Trees for GitTrees<'_> {
    fn files(&self, tree: &str) -> Result<Vec<RepoPath>, Error> {
        Ok(self.0.files(tree)?)
    }

    fn read(&self, tree: &str, file: &RepoPath) -> Option<String> {
        self.0.read(tree, file.as_str())
    }

    fn search(&self, tree: &str, word: &str) -> Result<Vec<RepoPath>, Error> {
        Ok(self.0.search(tree, word)?)
    }

    fn changes(&self, base: &str, head: &str) -> Result<ChangeSet, Error> {
        Ok(self.0.changes(base, head)?)
    }

    fn overlaid(
        &self,
        base: &str,
        head: &str,
        overlay: Vec<(&RepoPath, Overlay)>,
    ) -> Result<String, Error> {
        let edits = overlay.into_iter().map(|(path, overlay)| match overlay {
            Overlay::Spliced(text) => (path.as_str(), Edit::Write(text.into())),
            _ => (path.as_str(), Edit::From(head)),
        });
        Ok(self.0.edited(base, edits)?)
    }
}
