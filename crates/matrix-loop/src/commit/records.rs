//! Writes the files by which the store records a commit.

use pitcrew_agent_core::{secret, text};
use serde_json::json;

use crate::coder::Coder;
use crate::contract::Contract;
use crate::error::Error;
use crate::ids;
use crate::ledger::LedgerCommit;
use crate::location::LoopLocation;
use crate::store::{self, Batch, BatchStatus, CommitRecord, Manifest, Store};
use crate::verdict::Verdict;

const MAX_NAME_CHARS: usize = 200;

/// The coding program and the model that have made a change, as the caller names them.
pub(super) struct Author {
    coder: String,
    provider: Option<String>,
    model: Option<String>,
}

impl Author {
    pub(super) fn new(coder: Option<&str>, provider: Option<&str>, model: Option<&str>) -> Self {
        let name = |name: &str| {
            text::clip(&text::one_line(&secret::redact(name)), MAX_NAME_CHARS).into_owned()
        };
        Self { coder: Coder::named(coder).id, provider: provider.map(name), model: model.map(name) }
    }
}

/// Describes the commit of what `verdict` has passed, and writes its patch and its report.
pub(super) fn create(
    location: &LoopLocation,
    earlier: &[LedgerCommit],
    batch: &Batch,
    contract: &Contract,
    verdict: &Verdict,
    author: Author,
    git_commit: Option<String>,
) -> Result<LedgerCommit, Error> {
    let LoopLocation { snapshots, store, .. } = location;
    let project = store.project()?;
    let stored = store.manifests()?;
    let taken = stored.iter().chain(earlier.iter().map(|it| &it.manifest));
    let commit_no =
        taken.map(|it| it.commit_no.saturating_add(1)).fold(project.next_commit_no, u32::max);
    let tree_hash = ids::tree(&verdict.files_checked);
    let manifest = Manifest {
        batch_ref: batch.batch_id.clone(),
        changed: verdict.files_checked.clone(),
        commit_no,
        commit_ref: ids::commit(&project.project_id, commit_no, &tree_hash),
        parent_commit_ref: project.current_commit_ref,
        summary: batch.title.clone(),
        tree_hash,
        validation_status: "approved".to_owned(),
    };
    let record = CommitRecord {
        matrix_commit_id: manifest.commit_ref.clone(),
        commit_no,
        batch: batch.batch_id.clone(),
        batch_number: batch.ordinal,
        status: manifest.validation_status.clone(),
        coder: author.coder,
        provider: author.provider,
        model: author.model,
        files_changed: manifest.changed.clone(),
        tree_hash: manifest.tree_hash.clone(),
        created_at: jiff::Timestamp::now().strftime("%FT%T%.6f+00:00").to_string(),
        git_commit,
        evidence: verdict.evidence.clone(),
    };

    let patch = manifest.companion("patches", "patch");
    let report = manifest.companion("reports", "json");
    // The store makes the file first, because it checks the path for links and git does not.
    store.write_file(&patch, "")?;
    snapshots.write_patch(&verdict.base, &verdict.tree, &store.path(&patch))?;
    store.write(&report, &json!({"version": 1, "contract": contract, "check": verdict}))?;
    let digest = |name: String| Ok((name.clone(), ids::sha256(store.bytes(&name)?)));
    let digests = [patch, report].into_iter().map(digest).collect::<Result<_, Error>>()?;
    Ok(LedgerCommit { snapshot: verdict.tree.clone(), manifest, record, digests, summary: None })
}

/// Writes the commit's manifest and record, and marks `batch` as committed. Doing so twice does no
/// harm.
pub(super) fn write_to_store(
    store: &Store,
    commit: &LedgerCommit,
    mut batch: Batch,
) -> Result<(), Error> {
    let LedgerCommit { manifest, record, .. } = commit;
    let mut project = store.project()?;
    store.write(&manifest.file(), manifest)?;
    store.write(&manifest.companion("commits", "json"), record)?;
    batch.status = BatchStatus::Committed;
    batch.commit_ref = Some(manifest.commit_ref.clone());
    store.write(&batch.file("batch.json"), &batch)?;
    if project.next_commit_no <= manifest.commit_no {
        project.next_commit_no = manifest.commit_no.saturating_add(1);
        project.current_commit_ref = batch.commit_ref;
        project.last_failing_batch = None;
        store.write(store::PROJECT, &project)?;
    }
    Ok(())
}
