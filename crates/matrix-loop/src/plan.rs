//! The `plan` step, which turns a goal into a batch with a pinned contract.

use pitcrew_agent_core::{Criterion, RepoPath, displayed_by, text};
use serde::Serialize;
use serde_json::json;

use crate::bundle::blueprint::{self, DEFAULT_QUALITY};
use crate::bundle::parse::Bundle;
use crate::contract::{Contract, ContractSettings};
use crate::error::Error;
use crate::goal::{MAX_GOAL_CHARS, checked_goal, title};
use crate::host::Host;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::seals::Seals;
use crate::store::{self, Batch, BatchStatus, Blueprint, Plan, Store, StoredProject, Task};
use crate::{change, draft, ids, instructions};

const MAX_LISTED_FILES: usize = 50;
const CHANGE_TYPE: &str = "add-feature";

/// A batch that has been planned, or would be.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Planned {
    status: &'static str,
    build_id: String,
    /// The batch's id.
    pub batch_id: String,
    batch_number: u32,
    title: String,
    summary: String,
    /// A preview has no contract yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<Contract>,
    /// What may be changed, in words for a coder.
    #[serde(skip)]
    pub bounds: String,
    /// How to link a test to a criterion, in words for a coder.
    #[serde(skip)]
    pub tagging: String,
    /// If the batch is a refactoring, the files whose public API is kept, each with its text on the
    /// base.
    #[serde(skip)]
    pub refactored: Option<Vec<(RepoPath, String)>>,
    notes: Vec<String>,
    next_tool: &'static str,
}

displayed_by!(Planned, "planned.txt");

impl Store {
    /// The batch that planning `goal` would give. Nothing is written.
    pub fn preview(&self, goal: &str) -> Result<Planned, Error> {
        let goal = checked_goal(goal)?;
        let project = if self.exists() {
            self.project()?
        } else {
            StoredProject::of(&self.first_blueprint(&goal)?)
        };
        Ok(Planned {
            status: "preview",
            ..Planned::new(&project, &self.next_batch(&project, goal)?, None)
        })
    }

    /// The idea of the store or the bundle, which serves as the goal when none is given.
    pub fn idea(&self) -> Result<String, Error> {
        Ok(if self.exists() { self.project()?.idea } else { self.first_blueprint("")?.idea })
    }

    fn first_blueprint(&self, goal: &str) -> Result<Blueprint, Error> {
        let bundle =
            Bundle::read(|name| pitcrew_storage::read_text(&self.path(name), 1 << 20).ok())?;
        Ok(bundle.map_or_else(|| blueprint::of_idea(goal, DEFAULT_QUALITY), blueprint::of_bundle))
    }

    fn next_batch(&self, project: &StoredProject, goal: String) -> Result<Batch, Error> {
        let after_last = self.batches()?.last().map_or(1, |last| last.ordinal.saturating_add(1));
        let ordinal = project.next_batch_ordinal.max(after_last);
        Ok(Batch {
            batch_id: ids::batch(&project.blueprint_id, ordinal, CHANGE_TYPE, &goal),
            change_type: CHANGE_TYPE.to_owned(),
            commit_ref: None,
            title: title(&goal),
            goal_md: goal,
            is_repair: false,
            ordinal,
            parent_commit_ref: project.current_commit_ref.clone(),
            plan: json!({}),
            status: BatchStatus::Draft,
            unknown: Default::default(),
        })
    }
}

impl Planned {
    /// The commands that the check will run.
    pub fn commands(&self) -> &[String] {
        self.contract.as_ref().map_or(&[], |contract| &contract.commands)
    }

    fn new(project: &StoredProject, batch: &Batch, contract: Option<Contract>) -> Self {
        Self {
            status: "ok",
            build_id: project.project_id.clone(),
            batch_id: batch.batch_id.clone(),
            batch_number: batch.ordinal,
            title: batch.title.clone(),
            summary: text::clip(&text::one_line(&batch.goal_md), 200).into_owned(),
            contract,
            bounds: String::new(),
            tagging: String::new(),
            refactored: None,
            notes: Vec::new(),
            next_tool: "matrix_prompt",
        }
    }
}

/// Plans a new batch for `goal`.
pub(crate) fn next_batch(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    goal: &str,
) -> Result<Planned, Error> {
    let goal = checked_goal(goal)?;
    let settings = host.terms(&goal)?;
    plan_batch(location, ledger, goal, settings, host.ci_paths(), None)
}

/// Plans a ticket's first batch, or plans it again if it exists.
pub(crate) fn ticket(
    location: &LoopLocation,
    ledger: &mut Ledger,
    words: &str,
    criteria: Vec<Criterion>,
    settings: ContractSettings,
    ci_paths: Vec<String>,
) -> Result<Planned, Error> {
    let first = location.store.batches()?.into_iter().next();
    ledger.criteria = criteria;
    let goal = text::clip(words.trim(), MAX_GOAL_CHARS).into_owned();
    plan_batch(location, ledger, goal, settings, ci_paths, first)
}

/// Starts a store, and forgets what the ledger knows of an earlier one. The baseline is kept, or
/// deleting `.mb` would hide a change.
pub(crate) fn start_store(
    store: &Store,
    ledger: &mut Ledger,
    blueprint: &Blueprint,
) -> Result<(), Error> {
    let Ledger { baseline, blocks, criteria, .. } = std::mem::take(ledger);
    *ledger = Ledger { baseline, blocks, criteria, ..Ledger::default() };
    store.write(store::BLUEPRINT, blueprint)?;
    store.write(store::PROJECT, &StoredProject::of(blueprint))
}

/// Plans the `existing` batch again, or else a new one.
fn plan_batch(
    location: &LoopLocation,
    ledger: &mut Ledger,
    goal: String,
    settings: ContractSettings,
    ci_paths: Vec<String>,
    existing: Option<Batch>,
) -> Result<Planned, Error> {
    let LoopLocation { snapshots, store, .. } = location;
    let new_blueprint = if store.exists() {
        // A damaged store is refused before anything is written.
        store.project().and(Seals::of(store))?;
        None
    } else {
        Some(store.first_blueprint(&goal)?)
    };
    let notes = ensure_baseline(location, ledger)?;
    let base = change::base(location, ledger)?;
    let mut contract = draft::contract(location, &base, &goal, settings, ci_paths)?;
    if location.has_ticket() {
        // All of a ticket's batches make one change, so each may touch what the earlier ones could.
        contract.allow(ledger.contracts.values().flat_map(|earlier| earlier.allowed.clone()));
    }
    // Once work on a refactoring has begun, planning it again does not lift its rules.
    if let Some(files) = ledger.contracts.values().find_map(|earlier| earlier.refactored.as_ref())
        && change::snapshot(location, ledger)? != base
    {
        contract.refactored = Some(files.clone());
    }
    if let Some(blueprint) = new_blueprint {
        let blueprint = Blueprint { allowed_change_roots: contract.allowed.clone(), ..blueprint };
        start_store(store, ledger, &blueprint)?;
    }

    let mut project = store.project()?;
    let mut batch = match existing {
        Some(batch) => Batch { title: title(&goal), goal_md: goal, ..batch },
        None => store.next_batch(&project, goal)?,
    };
    batch.plan = stored_plan(&project, &batch, &contract, &ledger.criteria);
    pin_contract(ledger, &batch, &contract);
    project.next_batch_ordinal = project.next_batch_ordinal.max(batch.ordinal.saturating_add(1));
    store.write(&batch.file("batch.json"), &batch)?;
    store.write(store::PROJECT, &project)?;
    ledger.save(location)?;

    let with_text = |path: &String| Some((RepoPath::new(path)?, snapshots.read(&base, path)?));
    let refactored = contract.refactored.as_ref();
    Ok(Planned {
        refactored: refactored
            .map(|files| files.iter().take(MAX_LISTED_FILES).filter_map(with_text).collect()),
        notes,
        bounds: instructions::bounds(location, &contract, &ledger.exceptions),
        tagging: instructions::tagging(&contract, location.key(), &ledger.criteria),
        ..Planned::new(&project, &batch, Some(contract))
    })
}

/// Puts `contract` in the ledger. A verdict that was given under another contract no longer holds.
fn pin_contract(ledger: &mut Ledger, batch: &Batch, contract: &Contract) {
    let earlier = ledger.contracts.insert(batch.batch_id.clone(), contract.clone());
    if earlier.as_ref() != Some(contract) {
        ledger.verdict.take_if(|verdict| verdict.batch_id == batch.batch_id);
    }
    ledger.seals.release(&batch.file("batch.json"));
}

/// Takes the first baseline, or gives a note if files have changed since the present one.
fn ensure_baseline(location: &LoopLocation, ledger: &mut Ledger) -> Result<Vec<String>, Error> {
    if location.has_ticket() {
        return Ok(Vec::new());
    }
    let now = change::snapshot(location, ledger)?;
    let note = "Files have changed since the last Matrix commit, and count towards this batch. If they are no coder's work, a person can run `pitcrew allow --baseline`.";
    match &ledger.baseline {
        Some(baseline) => Ok(Vec::from_iter((*baseline != now).then(|| note.to_owned()))),
        None => change::move_baseline(&location.snapshots, ledger, now).map(|()| Vec::new()),
    }
}

/// The `plan` field of a batch, in Matrix Builder's format.
fn stored_plan(
    project: &StoredProject,
    batch: &Batch,
    contract: &Contract,
    criteria: &[Criterion],
) -> serde_json::Value {
    let task = Task {
        acceptance_criteria: instructions::acceptance(batch, criteria),
        allowed_files: contract.allowed.clone(),
        task_id: format!("TASK-{:03}", batch.ordinal),
        title: batch.title.clone(),
        ..Task::default()
    };
    json!(Plan {
        acceptance_commands: &contract.commands,
        allowed_files: &contract.allowed,
        batch_id: &batch.batch_id,
        blueprint_id: &project.blueprint_id,
        change_summary: [&batch.title],
        change_type: &batch.change_type,
        goal_md: &batch.goal_md,
        is_repair: false,
        ordinal: batch.ordinal,
        parent_commit_ref: batch.parent_commit_ref.as_deref(),
        schema_version: "matrix.builder.batch-plan/v1",
        tasks: [task],
        title: &batch.title,
    })
}
