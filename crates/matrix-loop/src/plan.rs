//! From a goal to a batch with a pinned contract.

use pitcrew_agent_core::{Criterion, RepoPath, displayed_by, secret, text};
use serde::Serialize;
use serde_json::json;

use crate::contract::bundle::Bundle;
use crate::ledger::Ledger;
use crate::store::{self, Batch, BatchStatus, Blueprint, Plan, Project, Seals, Task};
use crate::{BuildLoop, Contract, Error, Store, Terms, ids};

const MIN_GOAL_CHARS: usize = 5;
const MAX_GOAL_CHARS: usize = 20_000;
const MAX_TITLE_CHARS: usize = 80;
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
    /// Its bounds. A preview has none yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<Contract>,
    /// What may be changed, in words for a coder.
    #[serde(skip)]
    pub bounds: String,
    /// How to link a test to a criterion, in the same.
    #[serde(skip)]
    pub tagging: String,
    /// Of a refactoring, the files whose public API is kept, each with its text on the base.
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
            Project::of(&self.first_blueprint(&goal)?)
        };
        Ok(Planned {
            status: "preview",
            ..Planned::new(&project, &self.draft(&project, goal)?, None)
        })
    }

    /// What a goal is when none is given: the idea of the store or the bundle.
    pub fn idea(&self) -> Result<String, Error> {
        Ok(if self.exists() { self.project()?.idea } else { self.first_blueprint("")?.idea })
    }

    fn first_blueprint(&self, goal: &str) -> Result<Blueprint, Error> {
        let bundle =
            Bundle::read(|name| pitcrew_storage::read_text(&self.path(name), 1 << 20).ok())?;
        Ok(bundle.map_or_else(|| Blueprint::of_idea(goal, "standard"), Blueprint::of_bundle))
    }

    fn draft(&self, project: &Project, goal: String) -> Result<Batch, Error> {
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

impl BuildLoop<'_> {
    /// Plans the next batch.
    pub fn plan(&mut self, goal: &str) -> Result<Planned, Error> {
        let goal = checked_goal(goal)?;
        let terms = self.host.terms(&goal)?;
        self.plan_batch(goal, terms, None)
    }

    /// Plans a ticket as the first batch, or brings that batch up to date with the ticket and the settings.
    pub fn plan_ticket(
        &mut self,
        words: &str,
        criteria: Vec<Criterion>,
        terms: Terms,
    ) -> Result<Planned, Error> {
        let first = self.store.batches()?.into_iter().next();
        self.set_criteria(criteria);
        self.plan_batch(text::clip(words.trim(), MAX_GOAL_CHARS).into_owned(), terms, first)
    }

    /// Starts a store. The baseline outlives an earlier one, or deleting `.mb` would hide a change.
    pub(crate) fn found(&mut self, blueprint: &Blueprint) -> Result<(), Error> {
        let Ledger { baseline, blocks, criteria, .. } = std::mem::take(&mut self.ledger);
        self.ledger = Ledger { baseline, blocks, criteria, ..Ledger::default() };
        self.store.write(store::BLUEPRINT, blueprint)?;
        self.store.write(store::PROJECT, &Project::of(blueprint))
    }

    fn plan_batch(
        &mut self,
        goal: String,
        terms: Terms,
        again: Option<Batch>,
    ) -> Result<Planned, Error> {
        let first = match self.store.exists() {
            true => self.store.project().and(Seals::of(&self.store)).map(|_| None)?,
            false => Some(self.store.first_blueprint(&goal)?),
        };
        let notes = self.settle_baseline()?;
        let mut contract = self.draw_up(&goal, terms)?;
        if self.ticket.is_some() {
            // All of a ticket's batches make one change.
            contract.allow(
                self.ledger
                    .contracts
                    .values()
                    .flat_map(|earlier| earlier.allowed.clone())
                    .collect::<Vec<_>>(),
            );
        }
        // Once work has begun, planning it again is no way out of a refactoring's terms.
        if let Some(earlier) = self.refactored()
            && self.snapshot()? != self.base()?
        {
            contract.refactored = Some(earlier.clone());
        }
        if let Some(blueprint) = first {
            self.found(&Blueprint { allowed_change_roots: contract.allowed.clone(), ..blueprint })?;
        }

        let mut project = self.store.project()?;
        let mut batch = match again {
            Some(batch) => Batch { title: title(&goal), goal_md: goal, ..batch },
            None => self.store.draft(&project, goal)?,
        };
        batch.plan = self.written_plan(&project, &batch, &contract);
        let is_same =
            self.ledger.contracts.insert(batch.batch_id.clone(), contract.clone()).as_ref()
                == Some(&contract);
        self.ledger.verdict.take_if(|verdict| !is_same && verdict.batch_id == batch.batch_id);
        self.ledger.seals.release(&batch.file("batch.json"));
        project.next_batch_ordinal =
            project.next_batch_ordinal.max(batch.ordinal.saturating_add(1));
        self.store.write(&batch.file("batch.json"), &batch)?;
        self.store.write(store::PROJECT, &project)?;
        self.save()?;
        let base = self.base()?;
        let with_text =
            |path: &String| Some((RepoPath::new(path)?, self.snapshots.read(&base, path)?));
        Ok(Planned {
            refactored: contract
                .refactored
                .as_ref()
                .map(|files| files.iter().take(MAX_LISTED_FILES).filter_map(with_text).collect()),
            notes,
            bounds: self.bounds(&contract),
            tagging: self.tagging(&contract),
            ..Planned::new(&project, &batch, Some(contract))
        })
    }

    /// Takes the first snapshot, or warns of what has changed since the last.
    fn settle_baseline(&mut self) -> Result<Vec<String>, Error> {
        if self.ticket.is_some() {
            return Ok(Vec::new());
        }
        let now = self.snapshot()?;
        let note = "Files have changed since the last Matrix commit, and count towards this batch. If they are no coder's work, a person can run `pitcrew allow --baseline`.";
        match &self.ledger.baseline {
            Some(baseline) => Ok(Vec::from_iter((*baseline != now).then(|| note.to_owned()))),
            None => self.move_baseline(now).map(|()| Vec::new()),
        }
    }

    fn written_plan(
        &self,
        project: &Project,
        batch: &Batch,
        contract: &Contract,
    ) -> serde_json::Value {
        let task = Task {
            acceptance_criteria: self.criteria(batch),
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

    pub(crate) fn criteria(&self, batch: &Batch) -> Vec<String> {
        match &self.ledger.criteria[..] {
            [] => vec![
                format!("The goal is met: {}", batch.title),
                "The check commands pass".to_owned(),
            ],
            criteria => criteria.iter().map(|it| format!("{}: {}", it.id, it.text)).collect(),
        }
    }
}

impl Planned {
    /// The commands that the check will run.
    pub fn commands(&self) -> &[String] {
        self.contract.as_ref().map_or(&[], |contract| &contract.commands)
    }

    fn new(project: &Project, batch: &Batch, contract: Option<Contract>) -> Self {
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

pub(crate) fn checked_goal(goal: &str) -> Result<String, Error> {
    match goal.trim().chars().count() {
        MIN_GOAL_CHARS..=MAX_GOAL_CHARS => {
            Ok(secret::redact(goal.trim_start_matches('\u{FEFF}').trim()).replace("\r\n", "\n"))
        }
        found => Err(Error::Goal { least: MIN_GOAL_CHARS, most: MAX_GOAL_CHARS, found }),
    }
}

pub(crate) fn title(goal: &str) -> String {
    let mut lines = goal.lines().map(|line| text::one_line(line.trim_start_matches([' ', '#'])));
    lines.find(|line| !line.is_empty()).unwrap_or_default().chars().take(MAX_TITLE_CHARS).collect()
}
