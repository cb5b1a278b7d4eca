//! `release`: a person frees conversations from a ticket.

use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_audit::Event;
use serde::Serialize;

use crate::error::Error;
use crate::runtime::hook_state;
use crate::runtime::workspace::Workspace;

/// The tickets that the hooks no longer guard.
#[derive(Debug, Serialize)]
pub struct Released {
    released: Vec<TicketKey>,
}

displayed_by!(Released, "released.txt");

/// Releases `ticket`. With none it releases the ticket of this sandbox, or else all tickets.
pub(crate) fn release(workspace: &Workspace, ticket: Option<&str>) -> Result<Released, Error> {
    let released = match workspace.key(ticket) {
        Err(Error::NoTicket) => {
            workspace.worktrees().all()?.into_iter().map(|(key, _)| key).collect()
        }
        key => vec![workspace.in_sandbox(Some(key?.as_str()))?.1],
    };
    for key in &released {
        hook_state::release(&workspace.ticket_dir(key))?;
        workspace.recording_for(key).audit.record(Event::new("step", "release", "by a person"), 0);
    }
    Ok(Released { released })
}
