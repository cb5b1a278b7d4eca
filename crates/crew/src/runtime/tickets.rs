//! Reads a ticket. Its source is a file of the project or an online tracker, and text that the user
//! has pasted may outrank that source.

use std::path::Path;

use pitcrew_agent_core::{Criterion, Ticket, TicketKey};
use pitcrew_downstream::{
    Background, Confluence, Error as TrackerError, LocalTickets, Specs, Tracker, pasted,
};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::services::Services;
use crate::runtime::ticket_state;
use crate::runtime::ticket_state::PlannedText;
use crate::runtime::workspace::Workspace;

/// How the keys start that are made for pasted tickets.
pub(crate) const PASTED: &str = "TEXT-";
/// Many file systems refuse a longer name, with an error that would hide the real mistake.
const MAX_PATH_BYTES: usize = 255;

/// The ticket that `do` works on.
pub(crate) struct ChosenTicket {
    pub(crate) ticket: Ticket,
    /// The text that it was made from, if it was pasted now or earlier.
    pub(crate) pasted: Option<PlannedText>,
}

/// The ticket in the file or folder `given`, or `None` if that is a key or does not exist. Nothing
/// is stored.
///
/// A relative path starts at the present folder, or else at the top of the project. The file is
/// always that of the user's checkout, because a coder can edit the one in a sandbox.
pub(crate) fn from_path(workspace: &Workspace, given: &str) -> Result<Option<Ticket>, Error> {
    let given = given.trim();
    if given.is_empty() || given.parse::<TicketKey>().is_ok() {
        return Ok(None);
    }
    let repo = &workspace.repo;
    let from_top = Path::new(given).strip_prefix(repo.here().path()).ok();
    let from_here = repo.subfolder().map(|folder| Path::new(folder.as_str()).join(given));
    let specs = Specs::new(repo.checkout().root()?);
    for path in from_top.into_iter().chain(from_here.as_deref()).chain([Path::new(given)]) {
        if let Some(ticket) = specs.read(path)? {
            return Ok(Some(ticket));
        }
    }
    Ok(None)
}

/// The key that the user has given, or that of the spec whose path they have given. With the
/// latter comes the spec.
pub(crate) fn named(
    workspace: &Workspace,
    given: Option<&str>,
) -> Result<(TicketKey, Option<Ticket>), Error> {
    let invalid = match workspace.key(given) {
        Err(invalid @ Error::Key(_)) => invalid,
        key => return Ok((key?, None)),
    };
    // Text that is neither a key nor a path is most often a ticket that was pasted in its place.
    let given = given.unwrap_or_default().trim();
    if given.contains('\n') || given.len() > MAX_PATH_BYTES {
        return Err(invalid);
    }
    let is_like_path = !given.contains("://")
        && (given.contains(['/', '\\']) || given.ends_with(".md") || given.ends_with(".feature"));
    match from_path(workspace, given)? {
        Some(spec) => Ok((spec.key.clone(), Some(spec))),
        None if is_like_path => Err(TrackerError::no_spec(given).into()),
        None => Err(invalid),
    }
}

/// The ticket that the change is held to: the text that `do` planned from, or else its source.
pub(crate) async fn read(
    workspace: &Workspace,
    backends: &Backends,
    key: &TicketKey,
) -> Result<Ticket, Error> {
    let source = read_source(workspace, backends, key).await;
    match ticket_state::file(workspace, key).load()?.planned {
        Some(planned) => planned.ticket(key, source.ok()),
        None => or_last_pasted(workspace, key, source),
    }
}

/// What `do` takes when it is given `text`, which reads as `ticket`.
pub(crate) async fn take_pasted(
    workspace: &Workspace,
    backends: &Backends,
    ticket: Ticket,
    text: &str,
) -> ChosenTicket {
    let source = read_source(workspace, backends, &ticket.key).await.ok();

    ChosenTicket { ticket, pasted: Some(PlannedText::new(text, source.as_ref())) }
}

/// What `do` takes when it is given no text. Replies often advise `do KEY`, so that alone must
/// not drop pasted criteria. It goes back to the source only once somebody has edited that.
/// `spec` is that source, if the user has named it by its path.
pub(crate) async fn take_again(
    workspace: &Workspace,
    backends: &Backends,
    key: &TicketKey,
    spec: Option<Ticket>,
) -> Result<ChosenTicket, Error> {
    let source = match spec {
        Some(spec) => Ok(spec),
        None => read_source(workspace, backends, key).await,
    };
    match ticket_state::file(workspace, key).load()?.planned {
        Some(planned) if !planned.is_older_than(source.as_ref().ok()) => {
            Ok(ChosenTicket { ticket: planned.ticket(key, source.ok())?, pasted: Some(planned) })
        }
        _ => Ok(ChosenTicket { ticket: or_last_pasted(workspace, key, source)?, pasted: None }),
    }
}

/// The project's own spec or file, or else the online tracker's ticket.
async fn read_source(
    workspace: &Workspace,
    backends: &Backends,
    key: &TicketKey,
) -> Result<Ticket, Error> {
    let root = workspace.repo.checkout().root()?;
    let specs = Specs::new(root.clone());
    if let Some(path) = ticket_state::file(workspace, key).load()?.spec {
        let mut spec = specs.read(Path::new(&path))?.ok_or_else(|| TrackerError::no_spec(&path))?;
        spec.key = key.clone();
        return Ok(spec);
    }
    let unknown = match LocalTickets::new(root).ticket(key).await {
        Err(error @ TrackerError::NotFound { .. }) => error,
        found => return Ok(found?),
    };
    if let Some(spec) = specs.find(key)? {
        return Ok(spec);
    }
    let services = Services::of(workspace, backends)?;
    match services.tracker(key)?.filter(|_| !key.as_str().starts_with(PASTED)) {
        Some(tracker) => {
            Ok(tracker.ticket(key).await.map_err(|it| services.with_other_tracker(key, it))?)
        }
        None => Err(unknown.into()),
    }
}

/// If the source is missing or cannot be reached, text that was pasted and never planned is used.
fn or_last_pasted(
    workspace: &Workspace,
    key: &TicketKey,
    source: Result<Ticket, Error>,
) -> Result<Ticket, Error> {
    match (source, ticket_state::file(workspace, key).load()?.pasted) {
        (Err(Error::Tracker(error)), Some(text)) if error.is_remote() || is_gone(&error) => {
            Ok(pasted(Some(key), &text)?)
        }
        (source, _) => source,
    }
}

fn is_gone(error: &TrackerError) -> bool {
    matches!(error, TrackerError::NotFound { .. } | TrackerError::NoSpec { .. })
}

/// The online tracker that `ticket` came from.
pub(crate) fn tracker_of(
    workspace: &Workspace,
    backends: &Backends,
    ticket: &Ticket,
) -> Result<Option<Box<dyn Tracker>>, Error> {
    if ticket.is_online {
        Services::of(workspace, backends)?.tracker(&ticket.key)
    } else {
        Ok(None)
    }
}

/// A ticket's comments and links, and the pages that it links to.
pub(crate) async fn background(
    workspace: &Workspace,
    backends: &Backends,
    ticket: &Ticket,
) -> Result<Background, Error> {
    let mut background = match tracker_of(workspace, backends, ticket)? {
        Some(tracker) => tracker.background(ticket).await,
        None => Background::default(),
    };
    let wiki = Services::of(workspace, backends)?.wiki()?;
    match wiki {
        Some(wiki) => wiki.add_pages(ticket, &mut background).await,
        None => Confluence::add_gaps(ticket, &mut background),
    }
    Ok(background)
}

/// The criteria that the change is held to, unless the ticket is gone from its tracker. A
/// warning comes with them if they are not those that its source has now.
pub(crate) async fn criteria(
    workspace: &Workspace,
    backends: &Backends,
    key: &TicketKey,
) -> Result<(Option<Vec<Criterion>>, Option<String>), Error> {
    let mut warning = None;
    let ticket = match (
        ticket_state::file(workspace, key).load()?.planned,
        read_source(workspace, backends, key).await,
    ) {
        (Some(planned), source) => {
            if let Some(source) = source.as_ref().ok().filter(|it| planned.is_older_than(Some(it)))
            {
                warning = Some(format!(
                    "the criteria are those of the pasted text, and {} has changed since. `do {key}` takes that instead",
                    source.origin
                ));
            }
            planned.ticket(key, source.ok())?
        }
        (None, source) => match or_last_pasted(workspace, key, source) {
            Err(Error::Tracker(error)) if is_gone(&error) => return Ok((None, None)),
            ticket => ticket?,
        },
    };
    Ok((Some(ticket_state::readiness(workspace, &ticket.redacted(), None)?.criteria), warning))
}
