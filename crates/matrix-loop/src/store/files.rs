//! The shapes of the store's files. Where one is rewritten, fields that we do not know are kept.

use std::collections::BTreeMap;

use pitcrew_evidence::Evidence;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredProject {
    pub(crate) blueprint_id: String,
    pub(crate) current_commit_ref: Option<String>,
    pub(crate) idea: String,
    pub(crate) last_failing_batch: Option<u32>,
    pub(crate) next_batch_ordinal: u32,
    pub(crate) next_commit_no: u32,
    pub(crate) project_id: String,
    pub(crate) quality: String,
    pub(crate) slug: String,
    pub(crate) title: String,
    pub(crate) version_label: String,
    #[serde(flatten)]
    pub(crate) unknown: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Blueprint {
    pub(crate) blueprint_id: String,
    pub(crate) candidate_id: String,
    pub(crate) name: String,
    pub(crate) slug: String,
    pub(crate) idea: String,
    pub(crate) quality_level: String,
    pub(crate) stack: BTreeMap<String, Option<String>>,
    pub(crate) pages: Vec<String>,
    pub(crate) services: Vec<String>,
    pub(crate) api_routes: Vec<Value>,
    pub(crate) required_files: Vec<String>,
    pub(crate) allowed_change_roots: Vec<String>,
    pub(crate) forbidden_changes: Vec<String>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) acceptance_commands: Vec<String>,
    pub(crate) standards_lock_ref: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Task {
    pub(crate) acceptance_criteria: Vec<String>,
    pub(crate) allowed_files: Vec<String>,
    pub(crate) task_id: String,
    pub(crate) title: String,
    #[serde(flatten)]
    pub(crate) unknown: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub(crate) batch_id: String,
    pub(crate) change_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) commit_ref: Option<String>,
    pub(crate) goal_md: String,
    #[serde(default)]
    pub(crate) is_repair: bool,
    pub(crate) ordinal: u32,
    pub(crate) parent_commit_ref: Option<String>,
    /// A [`Plan`], left as it was written.
    pub(crate) plan: Value,
    pub(crate) status: BatchStatus,
    pub(crate) title: String,
    #[serde(flatten)]
    pub(crate) unknown: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BatchStatus {
    Draft,
    Ready,
    Approved,
    NeedsRepair,
    Rejected,
    Committed,
}

#[derive(Debug, Serialize)]
pub(crate) struct Plan<'a> {
    pub(crate) acceptance_commands: &'a [String],
    pub(crate) allowed_files: &'a [String],
    pub(crate) batch_id: &'a str,
    pub(crate) blueprint_id: &'a str,
    pub(crate) change_summary: [&'a str; 1],
    pub(crate) change_type: &'a str,
    pub(crate) goal_md: &'a str,
    pub(crate) is_repair: bool,
    pub(crate) ordinal: u32,
    pub(crate) parent_commit_ref: Option<&'a str>,
    pub(crate) schema_version: &'a str,
    pub(crate) tasks: [Task; 1],
    pub(crate) title: &'a str,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) batch_ref: String,
    pub(crate) changed: Vec<String>,
    pub(crate) commit_no: u32,
    pub(crate) commit_ref: String,
    pub(crate) parent_commit_ref: Option<String>,
    pub(crate) summary: String,
    pub(crate) tree_hash: String,
    pub(crate) validation_status: String,
}

/// `.matrix/commits/NNN.json`. Matrix Builder never reads it, so it may have fields of our own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CommitRecord {
    pub(crate) matrix_commit_id: String,
    pub(crate) commit_no: u32,
    pub(crate) batch: String,
    pub(crate) batch_number: u32,
    pub(crate) status: String,
    pub(crate) coder: String,
    pub(crate) provider: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) files_changed: Vec<String>,
    pub(crate) tree_hash: String,
    pub(crate) created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) git_commit: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) evidence: Vec<Evidence>,
}

impl Batch {
    /// The name of one of its files in the store.
    pub(crate) fn file(&self, name: &str) -> String {
        format!(".mb/batches/{:02}/{name}", self.ordinal)
    }
}

impl Manifest {
    pub(crate) fn file(&self) -> String {
        format!(".mb/commits/{:03}/manifest.json", self.commit_no)
    }

    /// The name of this commit's file of one `kind` under `.matrix/`.
    pub(crate) fn companion(&self, kind: &str, extension: &str) -> String {
        format!(".matrix/{kind}/{:03}.{extension}", self.commit_no)
    }
}

impl StoredProject {
    pub(crate) fn of(blueprint: &Blueprint) -> Self {
        Self {
            blueprint_id: blueprint.blueprint_id.clone(),
            current_commit_ref: None,
            idea: blueprint.idea.clone(),
            last_failing_batch: None,
            next_batch_ordinal: 1,
            next_commit_no: 1,
            project_id: blueprint.blueprint_id.clone(),
            quality: blueprint.quality_level.clone(),
            slug: blueprint.slug.clone(),
            title: blueprint.name.clone(),
            version_label: "v1.0.0".to_owned(),
            unknown: Map::new(),
        }
    }
}
