//! `pitcrew run`: tickets from plan to commit, with a headless coder and nobody watching.

pub(crate) mod report;
pub(crate) mod request;
mod rounds;

use std::sync::Arc;

use futures::{StreamExt, stream};
use pitcrew_agent_core::{AgentKind, TicketKey, secret, template};
use pitcrew_matrix_loop::{PromptRequest, PublishRequest, Stage};
use pitcrew_storage::{Lock, read_text};

use self::report::{TicketResult, TicketStatus, UnattendedReport};
use self::request::UnattendedRequest;
use self::rounds::Rounds;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::locator::Locator;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::services::Services;
use crate::usecases::build_loop::Matrix;
use crate::usecases::build_loop::target::LoopTarget;
use crate::usecases::markdown_agents::environment::{AgentEnvironment, Progress, Slots};
use crate::usecases::work;
use crate::usecases::work::request::WorkRequest;

const MAX_JOBS: usize = 16;
const MAX_PLAN_BYTES: u64 = 16 << 20;

/// Works each ticket until its check passes or a limit is reached. All that it has done is on
/// disk, so the same request again goes on from there.
pub(crate) async fn run(
    locator: &Locator,
    backends: &Backends,
    mut request: UnattendedRequest,
    progress: Progress,
) -> Result<UnattendedReport, Error> {
    request.agent.instructions =
        format!("{}\n\n{}", request.agent.instructions, template!("unattended.md"))
            .trim()
            .to_owned();
    if !request.agent.mode.may_write() {
        return Err(Error::ReadOnlyCoder);
    }
    let mut keys: Vec<Option<TicketKey>> = Vec::new();
    for key in request.tickets.iter().map(|key| key.parse()) {
        let key = Some(key?);
        keys.extend((!keys.contains(&key)).then_some(key));
    }
    if keys.is_empty() {
        keys.push(Matrix::new(LoopTarget::find(locator, None, None)?, backends).ticket().cloned());
    }
    let jobs = request.jobs.clamp(1, MAX_JOBS);
    let slots = &Slots::new(jobs);
    let request = &request;
    let work = |(at, ticket): (usize, Option<TicketKey>)| {
        let name = ticket.as_ref().map_or("batch", TicketKey::as_str).to_owned();
        let progress = Arc::clone(&progress);
        async move {
            let progress: Progress =
                Arc::new(move |line| progress(&format!("{name}: {}", secret::redact(line))));
            let mut result = TicketResult { ticket, ..TicketResult::default() };
            if let Err(error) =
                work_on(locator, backends, slots, request, &mut result, progress).await
            {
                result.status = TicketStatus::Failed;
                result.message = Some(secret::redact(&error.to_string()).into_owned());
            }
            (at, result)
        }
    };
    let mut results: Vec<_> =
        stream::iter(keys.into_iter().enumerate().map(work)).buffer_unordered(jobs).collect().await;
    results.sort_by_key(|(at, _)| *at);
    Ok(UnattendedReport { results: results.into_iter().map(|(_, result)| result).collect() })
}

async fn work_on(
    locator: &Locator,
    backends: &Backends,
    slots: &Slots,
    request: &UnattendedRequest,
    result: &mut TicketResult,
    progress: Progress,
) -> Result<(), Error> {
    let Some(key) = result.ticket.clone() else {
        return work_on_batch(locator, backends, slots, request, result, progress).await;
    };
    let workspace = locator.open(None)?;
    let _lock = Lock::at_once(&workspace.ticket_dir(&key).join("run.lock"))?;
    if request.opens_pr && Services::of(&workspace, backends)?.forge()?.is_none() {
        return Err(Error::NoForge);
    }
    let of_ticket = |request: WorkRequest| WorkRequest { ticket: Some(key.to_string()), ..request };
    let mut outcome = work::work(&workspace, backends, of_ticket(WorkRequest::default())).await?;
    progress(&format!("{}, because {}", outcome.route.agent, outcome.route.reason));
    let has_fixes = outcome.route.agent == AgentKind::Reviewer && outcome.plan_path.is_some();
    if outcome.route.agent == AgentKind::Reviewer && !has_fixes && workspace.sandbox(&key).is_ok() {
        outcome = work::work(
            &workspace,
            backends,
            of_ticket(WorkRequest::for_agent(AgentKind::Developer)),
        )
        .await?;
    }
    let Some(plan) = &outcome.plan_path else {
        result.status = if outcome.route.agent == AgentKind::Ba {
            TicketStatus::NotReady
        } else {
            TicketStatus::InReview
        };
        result.message = outcome.message;
        return Ok(());
    };

    let matrix = Matrix::new(LoopTarget::find(locator, None, Some(key.as_str()))?, backends);
    let prompt = read_text(plan, MAX_PLAN_BYTES)?;
    let environment =
        AgentEnvironment::in_sandbox(&workspace, backends, key.as_str(), Arc::clone(&progress))?;
    let rounds =
        Rounds { slots, request, matrix: &matrix, environment, prompt, progress: &progress };
    rounds.until_committed(result, outcome.has_changes() && !has_fixes).await?;
    if request.opens_pr && result.status == TicketStatus::Committed {
        let mut publish = PublishRequest::default();
        publish.target = Some("pr".to_owned());
        publish.for_real = true;
        let published = matrix.publish(publish).await?;
        result.pr_url = published.url().map(str::to_owned);
        progress(&published.to_string());
    }
    Ok(())
}

async fn work_on_batch(
    locator: &Locator,
    backends: &Backends,
    slots: &Slots,
    request: &UnattendedRequest,
    result: &mut TicketResult,
    progress: Progress,
) -> Result<(), Error> {
    if request.opens_pr {
        return Err(pitcrew_matrix_loop::Error::NoTicket.into());
    }
    let matrix = Matrix::new(LoopTarget::find(locator, None, None)?, backends);
    if let Some(commit) = matrix.timeline()?.finished_as() {
        result.status = TicketStatus::Committed;
        result.commit = Some(commit.to_owned());
        result.message = Some(
            "The newest batch was committed already. `pitcrew matrix next GOAL` plans another."
                .to_owned(),
        );
        return Ok(());
    }
    let workspace = matrix.workspace()?;
    let _lock = Lock::at_once(&workspace.repo.here().state_dir().join("run.lock"))?;
    let mut wanted = PromptRequest::default();
    // A local model's helper file is GitPilot's, as it is for Matrix Builder.
    wanted.coder = Some(request.agent.runner.clone()).filter(|runner| runner != "ollama");
    let written = matrix.prompt(wanted).await?;
    let prompt = written.text().to_owned();
    let mut environment = AgentEnvironment::in_folder(
        &workspace,
        backends,
        workspace.repo.here().path(),
        Arc::clone(&progress),
    )?;
    environment.goal = Some(written.goal().to_owned());
    let stage = LoopHost::for_reading(&workspace, None)?.overview()?.stage;
    Rounds { slots, request, matrix: &matrix, environment, prompt, progress: &progress }
        .until_committed(result, !matches!(stage, Stage::Planned | Stage::Committed))
        .await
}
