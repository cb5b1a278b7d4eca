//! Taking over a batch that Matrix Builder planned. It kept no snapshot, so one has to be inferred.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use pitcrew_agent_core::RepoPath;
use pitcrew_sandbox::Edit;

use crate::coder::Coder;
use crate::store::{BLUEPRINT, Batch, Blueprint};
use crate::{BuildLoop, Contract, Error, ids};

pub(crate) const CHECKSUMS: &str = "artifacts/checksums.txt";

impl BuildLoop<'_> {
    pub(crate) fn adopt(&mut self, batch: &Batch) -> Result<Contract, Error> {
        if self.ticket.is_none() && self.ledger.baseline.is_none() {
            self.move_baseline(self.infer_baseline()?)?;
        }
        for name in Coder::helper_files() {
            // Matrix Builder writes the whole file, and keeps a copy.
            let copy = self.store.bytes(&batch.file(&format!("prompts/{name}")));
            self.ledger
                .by_products
                .extend(copy.ok().map(|copy| (name.to_owned(), ids::sha256(copy))));
        }
        let mut contract = self.draw_up(&batch.goal_md, self.host.terms(&batch.goal_md)?)?;
        contract.allow(self.store.read::<Blueprint>(BLUEPRINT)?.allowed_change_roots);
        self.ledger.contracts.insert(batch.batch_id.clone(), contract.clone());
        Ok(contract)
    }

    /// The present files, less the work on the open batch: what git's last commit, the bundle's
    /// checksums and the store's own commits do not account for.
    fn infer_baseline(&self) -> Result<String, Error> {
        let (now, head) = (self.snapshot()?, self.snapshots.head());
        let suspects = match &head {
            Some(head) => self
                .snapshots
                .changes(head, &now)?
                .iter()
                .flat_map(|file| file.paths().cloned())
                .collect(),
            None => self.snapshots.files(&now)?,
        };
        let checksums =
            head.iter().chain([&now]).find_map(|snapshot| self.snapshots.read(snapshot, CHECKSUMS));
        let checksums: BTreeSet<&str> = checksums.iter().flat_map(|list| list.lines()).collect();
        let (manifests, batches) = (self.store.manifests()?, self.store.batches()?);

        let is_settled = |path: &RepoPath| {
            let content = self.snapshots.bytes(&now, path.as_str());
            let is_older =
                |name: &str| modified(&self.path().join(path)) <= modified(&self.store.path(name));
            let is_helper = |batch: &Batch| {
                std::fs::read(self.store.path(&batch.file(&format!("prompts/{path}")))).ok()
                    == content
            };
            let is_generated = |content: &Vec<u8>| {
                checksums.contains(&*format!("{}  {path}", ids::sha256(content)))
            };
            let is_index = !checksums.is_empty()
                && [CHECKSUMS, "artifacts/manifest.json"].contains(&path.as_str());
            manifests
                .iter()
                .any(|it| it.changed.contains(&path.to_string()) && is_older(&it.file()))
                || content
                    .as_ref()
                    .is_some_and(|content| is_generated(content) || batches.iter().any(is_helper))
                || is_index
                    && head
                        .as_ref()
                        .is_none_or(|head| self.snapshots.bytes(head, path.as_str()).is_none())
                || head.is_none()
                    && modified(&self.path().join(path)) < modified(&self.store.path(BLUEPRINT))
        };
        let undo = || head.as_deref().map_or(Edit::Remove, Edit::From);
        let work = suspects.iter().filter(|path| !is_settled(path));
        Ok(self.snapshots.edited(&now, work.map(|path| (path.as_str(), undo())))?)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().and_then(|file| file.modified()).ok()
}
