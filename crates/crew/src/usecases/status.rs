//! `status`: where every ticket stands. No service is asked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use pitcrew_agent_core::{Finding, TicketKey, displayed_by};
use pitcrew_matrix_loop::{Evidence, Overview, Stage};
use pitcrew_sandbox::{BaseMovement, Sandbox};
use serde::Serialize;

use crate::error::Error;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::shared_install::SharedInstall;
use crate::runtime::workspace::Workspace;
use crate::runtime::{hook_state, ticket_state};

/// Every ticket with its stage, evidence, pull request and next step.
#[derive(Debug, Serialize)]
pub struct StatusReport {
    pub(super) tickets: Vec<Row>,
    /// What the install that all tickets start from takes on the disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    shared_disk_bytes: Option<u64>,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Row {
    pub(super) ticket: String,
    title: Option<String>,
    pub(super) stage: &'static str,
    sandbox: Option<PathBuf>,
    branch: Option<String>,
    /// What its sandbox, its home and its clean copy take on the disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    disk_bytes: Option<u64>,
    /// Whether the editor's hooks guard the work on it.
    is_guarded: bool,
    /// How many criteria have a passing test or steps for a person.
    criteria_met: usize,
    evidence: Vec<Evidence>,
    findings: Vec<Finding>,
    pr_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_moved: Option<BaseMovement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    next: String,
}

displayed_by!(StatusReport, "status.txt");

/// All tickets that have been worked on, or only `ticket`.
pub(crate) async fn status(
    workspace: &Workspace,
    ticket: Option<String>,
) -> Result<StatusReport, Error> {
    let wanted = ticket.map(|key| key.parse::<TicketKey>()).transpose()?;
    let with_disk = move |workspace: &Workspace| {
        let mut report = of_tickets(workspace, wanted.as_ref())?;
        for row in &mut report.tickets {
            row.disk_bytes = disk_bytes(workspace, row);
        }
        let shared = SharedInstall::of(workspace).ok().filter(|_| wanted.is_none());
        report.shared_disk_bytes = shared.and_then(|it| it.disk_bytes());
        Ok(report)
    };
    workspace.unrecorded().blocking(with_disk).await
}

fn disk_bytes(workspace: &Workspace, row: &Row) -> Option<u64> {
    let sandbox = workspace.sandbox(&row.ticket.parse().ok()?).ok()?;
    let home = workspace.home.cache(&row.ticket, &sandbox.tree().state_dir())?;
    Some(pitcrew_sandbox::disk_bytes(&[home.with_added_extension("scratch"), home, sandbox.path]))
}

pub(super) fn of_tickets(
    workspace: &Workspace,
    wanted: Option<&TicketKey>,
) -> Result<StatusReport, Error> {
    let sandboxes = BTreeMap::from_iter(workspace.worktrees().all()?);
    let folders =
        workspace.repo.state_dir().join("tickets").read_dir().into_iter().flatten().flatten();
    let read = folders
        .filter(|it| it.path().join("state.json").exists())
        .filter_map(|it| it.file_name().to_str()?.parse().ok());
    let mut keys = Vec::from_iter(BTreeSet::from_iter(read.chain(sandboxes.keys().cloned())));
    keys.retain(|key| wanted.is_none_or(|wanted| wanted == key));
    if let Some(unknown) = wanted.filter(|_| keys.is_empty()) {
        return Err(Error::NoSandbox(unknown.clone()));
    }
    // SHOP-9 comes before SHOP-10.
    keys.sort_by_key(|key| {
        (key.as_str().trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(), key.as_str().len())
    });
    let row_or_error = |key: &TicketKey| {
        let broken = |error: Error| Row {
            ticket: key.to_string(),
            stage: "broken",
            next: error.to_string(),
            ..Row::default()
        };
        row(workspace, key, sandboxes.get(key)).unwrap_or_else(broken)
    };
    Ok(StatusReport { tickets: keys.iter().map(row_or_error).collect(), shared_disk_bytes: None })
}

fn row(workspace: &Workspace, key: &TicketKey, recorded: Option<&Sandbox>) -> Result<Row, Error> {
    let sandbox = recorded.filter(|it| it.path.is_dir());
    let state = ticket_state::file(workspace, key).load()?;
    let overview = match sandbox {
        Some(_) => Some(LoopHost::for_reading(workspace, Some(key))?.overview()?),
        None => Overview::of_last_commit(&workspace.ticket_dir(key))?,
    };
    let is_released = hook_state::file(&workspace.ticket_dir(key)).load()?.is_released;
    let is_interrupted = overview.as_ref().is_some_and(|it| it.interrupted.is_some());
    let base_moved = match sandbox.filter(|_| !is_interrupted) {
        Some(sandbox) => workspace.worktrees().base_movement(key, sandbox)?,
        None => None,
    };
    let (stage, next) = match (sandbox, overview.as_ref().map(|it| it.stage)) {
        _ if is_interrupted => {
            ("syncing", format!("resolve any conflicts, and pitcrew sync {key}"))
        }
        (None, _) if recorded.is_some() => ("lost", format!("do {key} restores its sandbox")),
        (None, _) if state.is_abandoned => ("abandoned", format!("do {key} takes it up again")),
        (None, stage) if stage.is_some() || is_released => ("done", "nothing".to_owned()),
        (_, None) => ("not_begun", format!("do {key}, once its questions are answered")),
        (_, Some(Stage::Planned)) => ("planned", "follow the plan".to_owned()),
        (_, Some(Stage::NeedsRepair)) => ("needs_repair", format!("pitcrew repair {key}")),
        (_, Some(Stage::Rejected)) => ("rejected", format!("pitcrew repair {key}")),
        (_, Some(Stage::Passed)) => ("passed", format!("pitcrew commit {key}")),
        (_, Some(Stage::Committed)) if is_released && state.pr_url.is_some() => {
            ("published", "pitcrew clean, once it is merged".to_owned())
        }
        (_, Some(Stage::Committed)) => ("committed", format!("pitcrew publish {key} --target pr")),
        (_, Some(_)) => ("unchecked", format!("pitcrew check {key}")),
    };
    let (evidence, findings) = overview.map(|it| (it.evidence, it.findings)).unwrap_or_default();
    Ok(Row {
        ticket: key.to_string(),
        title: state.title,
        stage,
        sandbox: sandbox.map(|it| it.path.clone()),
        branch: recorded.map(|it| it.branch.clone()),
        disk_bytes: None,
        is_guarded: sandbox.is_some() && !is_released,
        criteria_met: evidence.iter().filter(|it| it.is_shown()).count(),
        evidence,
        findings,
        pr_url: state.pr_url,
        warnings: base_moved.iter().map(ToString::to_string).collect(),
        base_moved,
        next,
    })
}
