//! `trust` and `check-command`: what the policy allows, and a person's approval of more.

use std::path::PathBuf;

use pitcrew_agent_core::displayed_by;
use pitcrew_audit::Event;
use serde::Serialize;

use crate::error::Error;
use crate::runtime::guard::command::{CommandGuard, Judgement};
use crate::runtime::guard::{access, grants, network};
use crate::runtime::home::Grants;
use crate::runtime::workspace::Workspace;

/// What a project's settings ask for, and whether a person has approved it.
#[derive(Debug, Serialize)]
pub struct Trusted {
    project: PathBuf,
    #[serde(flatten)]
    grants: Grants,
    /// Whether the settings would open a network that has been private.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    opens_network: bool,
    /// Whether all that needs approval has it.
    pub trusted: bool,
}

displayed_by!(Trusted, "trusted.txt");

/// Judges `command` in a ticket's sandbox or, with no ticket, where the workspace was opened.
pub(crate) fn check_command(
    workspace: &Workspace,
    command: &str,
    ticket: Option<&str>,
) -> Result<Judgement, Error> {
    let settings = workspace.settings()?;
    if ticket.is_some_and(|key| !key.trim().is_empty()) {
        let (workspace, _, sandbox) = workspace.in_sandbox(ticket)?;
        return CommandGuard::new(&workspace, &settings)?.judge(command, &sandbox, &sandbox.path);
    }
    let repo = &workspace.repo;
    let workspace =
        repo.ticket().map_or_else(|| workspace.clone(), |key| workspace.recording_for(key));
    let here = repo.here();
    let folder = repo.subfolder().map_or_else(|| here.path().to_owned(), |it| here.path().join(it));
    CommandGuard::new(&workspace, &settings)?.judge_in(command, here, repo.sandbox(), &folder)
}

pub(crate) fn status(workspace: &Workspace) -> Result<Trusted, Error> {
    let settings = workspace.settings()?;
    let opens_network = network::waits_to_open(workspace, &settings)?;
    Ok(Trusted {
        project: workspace.path().to_owned(),
        grants: grants::wanted(workspace, &settings)?,
        opens_network,
        trusted: grants::are_approved(workspace, &settings)? && !opens_network,
    })
}

/// Approves what the settings ask for now, or withdraws all approval.
pub(crate) fn set(workspace: &Workspace, trusted: bool) -> Result<Trusted, Error> {
    let settings = workspace.settings()?;
    if trusted {
        access::refuse_own_files(workspace, &settings)?;
    }
    let grants = grants::wanted(workspace, &settings)?;
    let opens_network = network::waits_to_open(workspace, &settings)?;
    workspace.home.save(workspace.path(), |it| {
        it.trusted = trusted.then(|| grants.clone());
        it.private_network.take_if(|_| trusted && opens_network);
    })?;
    let action = if trusted { "grant" } else { "revoke" };
    workspace.audit.record(Event::new("trust", action, summary(&grants)), 0);
    Ok(Trusted { project: workspace.path().to_owned(), grants, opens_network, trusted })
}

/// The grants in one line for the audit log, which gets no variable's value.
fn summary(grants: &Grants) -> String {
    let names = grants.env.iter().filter_map(|entry| entry.split('=').next());
    let lists =
        [&grants.allow, &grants.commands, &grants.readable, &grants.writable, &grants.hosts];
    let entries: Vec<_> = lists
        .into_iter()
        .flatten()
        .chain(&grants.before_run)
        .chain(&grants.after_run)
        .map(String::as_str)
        .chain(names)
        .collect();
    entries.join("; ")
}
