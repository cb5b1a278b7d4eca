//! Reads the ticket of a request, and decides which agent gets it.

use std::sync::Arc;

use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{AgentKind, Ticket, TicketKey};
use pitcrew_downstream::forge::Pull;
use pitcrew_downstream::pasted;
use pitcrew_router::{LabelRouter, Readiness, Route, RouteRequest, Router};

use super::request::WorkRequest;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::audit::TimedStep;
use crate::runtime::services::Services;
use crate::runtime::settings::Settings;
use crate::runtime::tickets::ChosenTicket;
use crate::runtime::workspace::Workspace;
use crate::runtime::{pulls, ticket_state, tickets};

/// A ticket that has been read and routed.
pub(crate) struct RoutedTicket {
    pub(crate) workspace: Workspace,
    pub(crate) backends: Backends,
    pub(crate) request: WorkRequest,
    pub(crate) settings: Settings,
    pub(crate) ticket: Ticket,
    pub(crate) readiness: Readiness,
    pub(crate) route: Route,
    /// Its open pull request. That is looked up only if the ticket may go to the reviewer.
    pub(crate) pull: Option<Pull>,
}

/// The tickets that a request gives by other means than a key.
pub(crate) struct GivenTickets {
    pasted: Option<Ticket>,
    /// The ticket at the path that stands in place of the key.
    spec: Option<Ticket>,
}

pub(crate) async fn route(
    workspace: &Workspace,
    backends: &Backends,
    mut request: WorkRequest,
) -> Result<Arc<RoutedTicket>, Error> {
    if request.forced.len() > 1 {
        return Err(Error::TwoAgents);
    }
    request.text.take_if(|text| text.trim().is_empty());
    request.base.take_if(|base| base.trim().is_empty());
    let workspace = if request.dry_run { &workspace.unrecorded() } else { workspace };
    let settings = workspace.settings()?;
    let (key, given) = named_by(workspace, &request)?;
    if let Some(spec) = given.spec.as_ref().filter(|_| !request.dry_run) {
        ticket_state::remember_spec(workspace, spec)?;
    }
    let workspace = workspace.recording_for(&key);
    let (chosen, pull) = tokio::join!(
        choose_ticket(&workspace, backends, &request, &key, given),
        pull_to_route_by(&workspace, backends, &request, &key, &settings)
    );
    let chosen = chosen?;
    let pull = pull?;
    let backends = backends.clone();
    workspace
        .blocking(move |workspace| {
            decide(workspace, backends, request, chosen, pull, settings).map(Arc::new)
        })
        .await
}

/// The request's key, and the tickets that it holds or points to.
pub(crate) fn named_by(
    workspace: &Workspace,
    request: &WorkRequest,
) -> Result<(TicketKey, GivenTickets), Error> {
    let (key, spec) = match (tickets::named(workspace, request.ticket.as_deref()), &request.text) {
        (Ok((key, spec)), None) => return Ok((key, GivenTickets { pasted: None, spec })),
        // A paste with no key is new work, even when it comes from another ticket's sandbox.
        (Ok((key, spec)), Some(_)) => (request.ticket.as_ref().and(Some(key)), spec),
        (Err(Error::NoTicket), Some(_)) => (None, None),
        (Err(error), _) => return Err(error),
    };
    let ticket = pasted(key.as_ref(), request.text.as_deref().unwrap_or_default())?;
    Ok((ticket.key.clone(), GivenTickets { pasted: Some(ticket), spec }))
}

async fn choose_ticket(
    workspace: &Workspace,
    backends: &Backends,
    request: &WorkRequest,
    key: &TicketKey,
    GivenTickets { pasted, spec }: GivenTickets,
) -> Result<ChosenTicket, Error> {
    let step = TimedStep::begin("ticket");
    let chosen = match pasted.zip(request.text.as_deref()) {
        Some((ticket, text)) => Ok(tickets::take_pasted(workspace, backends, ticket, text).await),
        // A review plans nothing, so it goes by what was planned.
        None if request.forces(AgentKind::Reviewer) => tickets::read(workspace, backends, key)
            .await
            .map(|ticket| ChosenTicket { ticket, pasted: None }),
        None => tickets::take_again(workspace, backends, key, spec).await,
    };
    let chosen = chosen.map(|chosen| ChosenTicket { ticket: chosen.ticket.redacted(), ..chosen });
    workspace.audit.end(step, chosen, |ChosenTicket { ticket, .. }| {
        (
            format!("{:?} from {}", ticket.title, ticket.origin),
            estimate_tokens(&ticket.body.to_string()),
        )
    })
}

async fn pull_to_route_by(
    workspace: &Workspace,
    backends: &Backends,
    request: &WorkRequest,
    key: &TicketKey,
    settings: &Settings,
) -> Result<Option<Pull>, Error> {
    // Whoever names a base wants the sandbox to get it, which a review would not do.
    if (!request.forced.is_empty() || request.base.is_some())
        && !request.forces(AgentKind::Reviewer)
    {
        return Ok(None);
    }
    let Some(number) = request.pr else {
        return pulls::of_ticket(workspace, backends, key, settings).await;
    };
    let forge = Services::of(workspace, backends)?.forge()?.ok_or(Error::NoForge)?;
    Ok(Some(forge.pull(number).await?))
}

fn decide(
    workspace: &Workspace,
    backends: Backends,
    request: WorkRequest,
    ChosenTicket { ticket, pasted }: ChosenTicket,
    pull: Option<Pull>,
    settings: Settings,
) -> Result<RoutedTicket, Error> {
    let route = || -> Result<(Readiness, Route), Error> {
        let readiness = match request.dry_run {
            true => ticket_state::peek_readiness(workspace, &ticket)?,
            false => ticket_state::readiness(workspace, &ticket, request.text.as_deref())?,
        };
        let mut work = RouteRequest::new(&ticket, &readiness);
        work.forced = request.forced.first().copied();
        work.open_pr = pull.as_ref().map(|pull| pull.number);
        let labels = settings.routing.refactor_labels.as_deref();
        let route = labels.map_or_else(LabelRouter::default, LabelRouter::new).route(&work);
        if let Some(pull) = pull.as_ref().filter(|_| !request.dry_run) {
            ticket_state::file(workspace, &ticket.key)
                .update(|state| state.pr_url = Some(pull.url.clone()))?;
        }
        Ok((readiness, route))
    };
    let describe =
        |(_, route): &(Readiness, Route)| (format!("{}: {}", route.agent, route.reason), 0);
    let (readiness, route) = workspace.audit.step("router", route, describe)?;
    if !request.dry_run && !matches!(route.agent, AgentKind::Ba | AgentKind::Reviewer) {
        ticket_state::plan_from(workspace, &ticket.key, pasted)?;
    }
    Ok(RoutedTicket {
        workspace: workspace.clone(),
        backends,
        request,
        settings,
        ticket,
        readiness,
        route,
        pull,
    })
}
