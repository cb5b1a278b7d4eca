//! Lists a store's batches and commits.

use pitcrew_agent_core::displayed_by;
use serde::Serialize;

use crate::error::Error;
use crate::store::{BatchStatus, Manifest, Store};

/// A store's batches, oldest first, each with its commits.
#[derive(Debug, Serialize)]
pub struct Timeline {
    build_id: String,
    title: String,
    batches: Vec<TimelineEntry>,
}

#[derive(Debug, Serialize)]
struct TimelineEntry {
    batch_id: String,
    batch_number: u32,
    title: String,
    status: BatchStatus,
    commits: Vec<Manifest>,
}

displayed_by!(Timeline, "timeline.txt");

impl Timeline {
    /// The newest batch's commit, unless that batch is open.
    pub fn finished_as(&self) -> Option<&str> {
        let batch = self.batches.last().filter(|batch| batch.status == BatchStatus::Committed)?;
        Some(&batch.commits.last()?.commit_ref)
    }
}

impl Store {
    /// What has been planned and committed, by either program.
    pub fn timeline(&self) -> Result<Timeline, Error> {
        let project = self.project()?;
        let mut manifests = self.manifests()?;
        let batches = self.batches()?.into_iter().map(|batch| TimelineEntry {
            commits: manifests
                .extract_if(.., |commit| commit.batch_ref == batch.batch_id)
                .collect(),
            batch_id: batch.batch_id,
            batch_number: batch.ordinal,
            title: batch.title,
            status: batch.status,
        });
        Ok(Timeline {
            build_id: project.project_id,
            title: project.title,
            batches: batches.collect(),
        })
    }
}
