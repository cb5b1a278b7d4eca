//! Takes up the batch that a step is about.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use pitcrew_agent_core::{RepoPath, TreeId};
use pitcrew_sandbox::Edit;

use crate::coder::Coder;
use crate::contract::Contract;
use crate::error::Error;
use crate::file_names::{BUNDLE_CHECKSUMS, BUNDLE_MANIFEST, is_in_store};
use crate::host::Host;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::seals::Seals;
use crate::store::{BLUEPRINT, Batch, Blueprint};
use crate::{change, draft, ids};

/// The `wanted` batch, or else the newest, with its contract. A damaged store is an error.
pub(crate) fn batch(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    wanted: Option<&str>,
) -> Result<(Batch, Contract), Error> {
    let store = &location.store;
    store.project()?;
    ledger.seals.extend(Seals::of(store)?);
    let batch = store.batch(wanted)?;
    let contract = match ledger.contracts.get(&batch.batch_id) {
        Some(contract) => contract.clone(),
        None => adopt(location, ledger, host, &batch)?,
    };
    Ok((batch, contract))
}

/// Draws up the contract of a batch that Matrix Builder has planned.
fn adopt(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    batch: &Batch,
) -> Result<Contract, Error> {
    if !location.has_ticket() && ledger.baseline.is_none() {
        let baseline = infer_baseline(location, &change::snapshot(location, ledger)?)?;
        change::move_baseline(&location.snapshots, ledger, baseline)?;
    }
    for name in Coder::helper_files() {
        // Matrix Builder writes the whole helper file, and keeps a copy of it in the store.
        if let Ok(copy) = location.store.bytes(&batch.file(&format!("prompts/{name}"))) {
            ledger.by_products.insert(name.to_owned(), ids::sha256(copy));
        }
    }
    let settings = host.terms(&batch.goal_md)?;
    let base = change::base(location, ledger)?;
    let mut contract = draft::contract(location, &base, &batch.goal_md, settings, host.ci_paths())?;
    contract.allow(location.store.read::<Blueprint>(BLUEPRINT)?.allowed_change_roots);
    ledger.contracts.insert(batch.batch_id.clone(), contract.clone());
    Ok(contract)
}

/// The snapshot `now` without the work on the open batch. Matrix Builder keeps no snapshots, so
/// that work is taken to be every file that git's last commit, the store's commits and the
/// bundle do not account for.
fn infer_baseline(location: &LoopLocation, now: &TreeId) -> Result<TreeId, Error> {
    let LoopLocation { snapshots, store, .. } = location;
    let head = snapshots.head().map(TreeId::new);
    let uncommitted = match &head {
        Some(head) => {
            snapshots.changes(head, now)?.iter().flat_map(|file| file.paths().cloned()).collect()
        }
        None => snapshots.files(now)?,
    };
    let checksums =
        head.iter().chain([now]).find_map(|tree| snapshots.read(tree, BUNDLE_CHECKSUMS));
    let checksums: BTreeSet<&str> = checksums.iter().flat_map(|list| list.lines()).collect();
    let manifests = store.manifests()?;
    let batches = store.batches()?;

    let is_accounted_for = |path: &RepoPath| {
        let content = snapshots.bytes(now, path.as_str());
        let written_at = modified(&location.path().join(path));
        let is_in_matrix_commit = manifests.iter().any(|it| {
            it.changed.contains(&path.to_string())
                && written_at <= modified(&store.path(&it.file()))
        });
        let is_helper_of = |batch: &Batch| {
            std::fs::read(store.path(&batch.file(&format!("prompts/{path}")))).ok() == content
        };
        let is_generated = content.as_ref().is_some_and(|content| {
            checksums.contains(&*format!("{}  {path}", ids::sha256(content)))
                || batches.iter().any(is_helper_of)
        });
        let is_new_bundle_index = !checksums.is_empty()
            && [BUNDLE_CHECKSUMS, BUNDLE_MANIFEST].contains(&path.as_str())
            && head.as_ref().is_none_or(|head| snapshots.bytes(head, path.as_str()).is_none());
        let is_older_than_store = head.is_none() && written_at < modified(&store.path(BLUEPRINT));
        is_in_matrix_commit || is_generated || is_new_bundle_index || is_older_than_store
    };
    let undo = || head.as_deref().map_or(Edit::Remove, Edit::From);
    // No snapshot has the store, even where git does.
    let work = uncommitted.iter().filter(|it| !is_in_store(it.as_str()) && !is_accounted_for(it));
    Ok(TreeId::new(snapshots.edited(now, work.map(|path| (path.as_str(), undo())))?))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().and_then(|file| file.modified()).ok()
}
