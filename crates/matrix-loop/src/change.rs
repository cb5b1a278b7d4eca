//! Finds the two snapshots that a change lies between.

use pitcrew_agent_core::{TreeId, block};
use pitcrew_sandbox::{Edit, Snapshots};

use crate::error::Error;
use crate::file_names::STORE_FOLDERS;
use crate::ids;
use crate::ledger::Ledger;
use crate::location::LoopLocation;

/// The snapshot that the change is measured from: a ticket's merge base, or else the baseline.
pub(crate) fn base(location: &LoopLocation, ledger: &Ledger) -> Result<TreeId, Error> {
    match location.sandbox() {
        Some(sandbox) => Ok(TreeId::new(location.snapshots.fork(sandbox)?)),
        None => ledger.baseline.clone().ok_or(Error::NoBatch),
    }
}

/// A snapshot of the present files, without what the loop and the commands have put there: the
/// store, the by-products, and the blocks in helper files.
pub(crate) fn snapshot(location: &LoopLocation, ledger: &Ledger) -> Result<TreeId, Error> {
    let snapshots = &location.snapshots;
    let taken = snapshots.take()?;
    let has_own_files = ledger.blocks.paths().next().is_some() || !ledger.by_products.is_empty();
    let base = has_own_files.then(|| base(location, ledger).ok()).flatten();
    let as_before = || base.as_deref().map_or(Edit::Remove, Edit::From);

    let store = STORE_FOLDERS.into_iter().filter(|_| !location.has_ticket());
    let mut edits: Vec<_> = store.map(|folder| (folder, Edit::Remove)).collect();
    for (path, digest) in &ledger.by_products {
        if snapshots.bytes(&taken, path).is_some_and(|content| ids::sha256(content) == *digest) {
            edits.push((path, as_before()));
        }
    }
    for path in ledger.blocks.paths() {
        let content = snapshots.bytes(&taken, path);
        let Some(rest) = content.and_then(|it| ledger.blocks.strip(path, &it)) else { continue };
        let before = base.as_ref().and_then(|base| snapshots.bytes(base, path)).unwrap_or_default();
        let is_unchanged = block::split(&before).1 == rest;
        edits.push((path, if is_unchanged { as_before() } else { Edit::Write(rest) }));
    }
    Ok(TreeId::new(snapshots.edited(&taken, edits)?))
}

/// Makes `tree` the baseline, and keeps git from collecting it as garbage.
pub(crate) fn move_baseline(
    snapshots: &Snapshots,
    ledger: &mut Ledger,
    tree: TreeId,
) -> Result<(), Error> {
    snapshots.keep(&tree)?;
    ledger.baseline = Some(tree);
    Ok(())
}

/// Refuses while a merge or the like has stopped halfway. The files then hold other people's
/// work too, which must not be judged, restored or committed as part of the change.
pub(crate) fn refuse_if_interrupted(location: &LoopLocation) -> Result<(), Error> {
    let Some(operation) = location.snapshots.interrupted(location.sandbox())? else {
        return Ok(());
    };
    let remedy = match location.key() {
        Some(key) => format!("Resolve any conflicts, and `pitcrew sync {key}` finishes it."),
        None => format!(
            "Finish it with `git {operation} --continue`, after which a person takes the result as the starting point with `pitcrew allow --baseline`. Or run `git {operation} --abort`."
        ),
    };
    Err(Error::Interrupted { operation, remedy })
}
