//! Runs the repository's pre-commit hook, and checks again whatever it changes.

use std::collections::BTreeSet;

use pitcrew_agent_core::{FileChange, RepoPath, TreeId, text};
use pitcrew_ecosystems::paths::is_source;

use crate::check::{self, CheckRequest};
use crate::error::Error;
use crate::host::Host;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::store::Batch;
use crate::verdict::Status;
use crate::{change, ids};

/// How often the hook is run. Some hooks fail whenever they have fixed a file, and pass the next
/// time.
const MAX_TRIES: usize = 3;
const MAX_NAMED_FILES: usize = 10;

/// Has the hook look at `checked`, which has passed. Gives the content to commit, which has
/// passed too, and adds to `warnings` what the user should know about the hook.
pub(super) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    batch: &Batch,
    checked: TreeId,
    warnings: &mut Vec<String>,
) -> Result<TreeId, Error> {
    let snapshots = &location.snapshots;
    let mut content = checked.clone();
    let mut left_out = BTreeSet::new();
    for tries in 1..=MAX_TRIES {
        snapshots.stage(&content)?;
        let outcome = host.run_pre_commit();
        let after = snapshot_after_hook(location, ledger, &content, &mut left_out)?;
        let has_changed = after != content;
        content = after;
        match outcome {
            Ok(said) => {
                warnings.extend(said);
                break;
            }
            Err(refusal) => {
                if put_back_reverted(location, ledger, &checked)?
                    || !has_changed
                    || tries == MAX_TRIES
                {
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

    let changed = snapshots.changes(&checked, &content)?;
    let files = text::listed(changed.iter().map(|file| &file.path), MAX_NAMED_FILES);
    let request = CheckRequest { batch: Some(batch.batch_id.clone()), ..Default::default() };
    let verdict = check::run(location, ledger, host, &request)?;
    if verdict.status != Status::Passed {
        put_back_reverted(location, ledger, &checked)?;
        return Err(Error::HookBrokeCheck(files));
    }
    warnings.push(format!("the pre-commit hook changed {files}, and that passed a new check"));
    Ok(verdict.tree)
}

/// Puts back the parts of `checked` that a hook has undone, and says whether there were any.
///
/// A hook may stash the change and then fail. The hook's git folder is thrown away, and the
/// stash with it, so the change would be lost.
fn put_back_reverted(
    location: &LoopLocation,
    ledger: &Ledger,
    checked: &TreeId,
) -> Result<bool, Error> {
    let snapshots = &location.snapshots;
    let now = change::snapshot(location, ledger)?;
    let committed = TreeId::new(snapshots.head().unwrap_or_default());
    let changed = snapshots.changes(checked, &now)?;
    let content = |tree: &TreeId, path: &RepoPath| snapshots.bytes(tree, path.as_str());
    let is_reverted = |path: &&RepoPath| content(&now, path) == content(&committed, path);
    let reverted: Vec<_> = changed.iter().flat_map(FileChange::paths).filter(is_reverted).collect();

    let present = reverted.iter().map(|path| location.path().join(path));
    let present: Vec<_> = present.filter(|path| path.symlink_metadata().is_ok()).collect();
    location.trash()?.discard(&present)?;
    let files = snapshots.files(checked)?;
    let wanted = reverted.iter().copied().filter(|path| files.binary_search(path).is_ok());
    snapshots.restore(checked, wanted)?;
    Ok(!reverted.is_empty())
}

/// The present content, without new files such as a linter's cache. Those go into `left_out`.
fn snapshot_after_hook(
    location: &LoopLocation,
    ledger: &mut Ledger,
    before: &TreeId,
    left_out: &mut BTreeSet<String>,
) -> Result<TreeId, Error> {
    let snapshots = &location.snapshots;
    let after = change::snapshot(location, ledger)?;
    if after == *before {
        return Ok(after);
    }
    for file in snapshots.changes(before, &after)? {
        // A hook cannot be run again to see what it makes, so code is never left out.
        let is_code = is_source(&file.path) && !file.path.as_str().starts_with('.');
        if file.before.is_none()
            && !is_code
            && let Some(content) = snapshots.bytes(&after, file.path.as_str())
        {
            ledger.by_products.insert(file.path.to_string(), ids::sha256(content));
            left_out.insert(file.path.to_string());
        }
    }
    ledger.save(location)?;
    change::snapshot(location, ledger)
}
