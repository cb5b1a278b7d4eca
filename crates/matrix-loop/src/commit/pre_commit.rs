//! Running the repository's pre-commit hook, and checking again whatever it changes.

use std::collections::BTreeSet;

use pitcrew_agent_core::{FileChange, RepoPath, text};
use pitcrew_sandbox::Trash;

use crate::store::Batch;
use crate::{BuildLoop, CheckRequest, Error, Status, ids};

/// Some hooks fail whenever they have fixed a file, and one's fix may give the next some work.
const MAX_TRIES: usize = 3;
const MAX_NAMED_FILES: usize = 10;

impl BuildLoop<'_> {
    /// Has the hook look at `checked`, which has passed. Gives the content to commit, which has
    /// passed too, and adds to `warnings` what the user should know about the hook.
    pub(crate) fn pass_pre_commit(
        &mut self,
        batch: &Batch,
        checked: String,
        warnings: &mut Vec<String>,
    ) -> Result<String, Error> {
        let mut content = checked.clone();
        let mut left_out = BTreeSet::new();
        for tries in 1..=MAX_TRIES {
            self.snapshots.stage(&content)?;
            let outcome = self.host.run_pre_commit();
            let after = self.snapshot_after_hook(&content, &mut left_out)?;
            let has_changed = after != content;
            content = after;
            match outcome {
                Ok(said) => {
                    warnings.extend(said);
                    break;
                }
                Err(refusal) => {
                    if self.put_back_reverted(&checked)? || !has_changed || tries == MAX_TRIES {
                        return Err(refusal.into());
                    }
                }
            }
        }
        if !left_out.is_empty() {
            let files = text::listed(left_out, MAX_NAMED_FILES);
            warnings.push(format!("the pre-commit hook made {files}, which is not committed"));
        }
        if content == checked {
            return Ok(content);
        }

        let changed = self.snapshots.changes(&checked, &content)?;
        let files = text::listed(changed.iter().map(|file| &file.path), MAX_NAMED_FILES);
        let request = CheckRequest { batch: Some(batch.batch_id.clone()), ..Default::default() };
        let verdict = self.check(&request)?;
        if verdict.status != Status::Passed {
            self.put_back_reverted(&checked)?;
            return Err(Error::HookBrokeCheck(files));
        }
        warnings.push(format!("the pre-commit hook changed {files}, and that passed a new check"));
        Ok(verdict.tree)
    }

    /// Puts back the parts of `checked` that a hook has undone, and says whether there were any.
    ///
    /// A hook may stash the change and then fail. Its git folder is thrown away with the stash in it.
    fn put_back_reverted(&self, checked: &str) -> Result<bool, Error> {
        let now = self.snapshot()?;
        let committed = self.snapshots.head().unwrap_or_default();
        let changed = self.snapshots.changes(checked, &now)?;
        let content = |tree: &str, path: &RepoPath| self.snapshots.bytes(tree, path.as_str());
        let is_reverted = |path: &&RepoPath| content(&now, path) == content(&committed, path);
        let reverted: Vec<_> =
            changed.iter().flat_map(FileChange::paths).filter(is_reverted).collect();

        let present = reverted.iter().map(|path| self.path().join(path));
        let present: Vec<_> = present.filter(|path| path.symlink_metadata().is_ok()).collect();
        Trash::new(self.snapshots.tree().root()?, self.state.join("trash")).discard(&present)?;
        let files = self.snapshots.files(checked)?;
        let wanted = reverted.iter().copied().filter(|path| files.binary_search(path).is_ok());
        self.snapshots.restore(checked, wanted)?;
        Ok(!reverted.is_empty())
    }

    /// The present content, without new files such as a linter's cache. Those go into `left_out`.
    fn snapshot_after_hook(
        &mut self,
        before: &str,
        left_out: &mut BTreeSet<String>,
    ) -> Result<String, Error> {
        let after = self.snapshot()?;
        if after == before {
            return Ok(after);
        }
        for file in self.snapshots.changes(before, &after)? {
            // A hook cannot be run again to see what it makes, so code is never left out.
            let is_code = file.path.is_source() && !file.path.as_str().starts_with('.');
            if file.before.is_none()
                && !is_code
                && let Some(content) = self.snapshots.bytes(&after, file.path.as_str())
            {
                self.ledger.by_products.insert(file.path.to_string(), ids::sha256(content));
                left_out.insert(file.path.to_string());
            }
        }
        self.save()?;
        self.snapshot()
    }
}
