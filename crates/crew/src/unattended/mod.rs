//! `pitcrew run`: tickets from plan to commit, with a headless coder and nobody watching.

mod rounds;

use std::sync::Arc;

use futures::{StreamExt, stream};
use pitcrew_agent_core::{AgentKind, TicketKey, displayed_by, secret, template};
use pitcrew_matrix_loop::Stage;
use pitcrew_matrix_loop::{PromptRequest, PublishRequest};
use pitcrew_storage::{Lock, read_text};
use pitcrew_swarm::Agent;
use serde::Serialize;

use self::rounds::Rounds;
use crate::matrix::Foreman;
use crate::runner::Cancelled;
use crate::specialists::{Slots, Station};
use crate::{Crew, Error, Order, Progress};

const MAX_JOBS: usize = 16;
const MAX_PLAN_BYTES: u64 = 16 << 20;

/// What [`Crew::run`] is to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shift {
    /// With none, it is the ticket of the present sandbox, or else the open Matrix batch.
    pub tickets: Vec<String>,
    /// The coder.
    pub agent: Agent,
    /// How many tickets are worked on at once.
    pub jobs: usize,
    /// How often the coder is started on one ticket, at most.
    pub max_rounds: usize,
    /// US dollars for one ticket.
    pub max_cost: Option<f64>,
    /// Seconds for one round.
    pub timeout: Option<u64>,
    /// Whether to open the draft pull request.
    pub opens_pr: bool,
}

/// What came of a [`Shift`].
#[derive(Debug, Serialize)]
pub struct ShiftReport {
    results: Vec<Worked>,
}

displayed_by!(ShiftReport, "shift.txt");

#[derive(Debug, Default, Serialize)]
struct Worked {
    ticket: Option<TicketKey>,
    status: Status,
    rounds: usize,
    turns: u32,
    input_tokens: u64,
    output_tokens: u64,
    cost_usd: Option<f64>,
    #[serde(skip)]
    has_unknown_cost: bool,
    denied: usize,
    commit: Option<String>,
    pr_url: Option<String>,
    /// The BA's questions, or why it stopped.
    message: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Committed,
    /// It has a pull request from elsewhere, which waits for nothing.
    InReview,
    NotReady,
    NeedsRepair,
    Rejected,
    #[default]
    Failed,
}

impl Shift {
    /// Two tickets at a time, each with one attempt and five repairs.
    pub fn new(agent: Agent) -> Self {
        Self {
            tickets: Vec::new(),
            agent,
            jobs: 2,
            max_rounds: 6,
            max_cost: None,
            timeout: None,
            opens_pr: false,
        }
    }
}

impl ShiftReport {
    /// The worst of: 0 for done, 1 for one that needs a person, 2 for one that is rejected, 3 for a failure.
    pub fn exit_code(&self) -> u8 {
        let code = |worked: &Worked| match worked.status {
            Status::Committed | Status::InReview => 0,
            Status::NotReady | Status::NeedsRepair => 1,
            Status::Rejected => 2,
            Status::Failed => 3,
        };
        self.results.iter().map(code).max().unwrap_or(0)
    }
}

impl Crew {
    /// Works each ticket until its check passes or a limit is reached. All that it has done is on
    /// disk, so the same shift again goes on from there.
    pub async fn run(&self, mut shift: Shift, progress: Progress) -> Result<ShiftReport, Error> {
        shift.agent.instructions =
            format!("{}\n\n{}", shift.agent.instructions, template!("unattended.md"))
                .trim()
                .to_owned();
        if !shift.agent.mode.may_write() {
            return Err(Error::ReadOnlyCoder);
        }
        let mut keys: Vec<Option<TicketKey>> = Vec::new();
        for key in shift.tickets.iter().map(|key| key.parse()) {
            let key = Some(key?);
            keys.extend((!keys.contains(&key)).then_some(key));
        }
        if keys.is_empty() {
            keys.push(self.matrix(None, None)?.ticket().cloned());
        }
        let jobs = shift.jobs.clamp(1, MAX_JOBS);
        let (crew, shift) = (&Self { slots: Slots::new(jobs), ..self.clone() }, &shift);
        let work = |(at, ticket): (usize, Option<TicketKey>)| {
            let (name, progress) = (
                ticket.as_ref().map_or("batch", TicketKey::as_str).to_owned(),
                Arc::clone(&progress),
            );
            async move {
                let progress: Progress =
                    Arc::new(move |line| progress(&format!("{name}: {}", secret::redact(line))));
                let mut worked = Worked { ticket, ..Worked::default() };
                if let Err(error) = crew.work_on(shift, &mut worked, progress).await {
                    (worked.status, worked.message) =
                        (Status::Failed, Some(secret::redact(&error.to_string()).into_owned()));
                }
                (at, worked)
            }
        };
        let mut results: Vec<_> = stream::iter(keys.into_iter().enumerate().map(work))
            .buffer_unordered(jobs)
            .collect()
            .await;
        results.sort_by_key(|(at, _)| *at);
        Ok(ShiftReport { results: results.into_iter().map(|(_, worked)| worked).collect() })
    }

    async fn work_on(
        &self,
        shift: &Shift,
        worked: &mut Worked,
        progress: Progress,
    ) -> Result<(), Error> {
        let Some(key) = worked.ticket.clone() else {
            return self.work_on_batch(shift, worked, progress).await;
        };
        let project = self.open(None)?;
        let _lock = Lock::at_once(&project.ticket_dir(&key).join("run.lock"))?;
        if shift.opens_pr && project.services()?.forge()?.is_none() {
            return Err(Error::NoForge);
        }
        let order = |order: Order| Order { ticket: Some(key.to_string()), ..order };
        let mut outcome = project.work(order(Order::default())).await?;
        progress(&format!("{}, because {}", outcome.route.agent, outcome.route.reason));
        let has_fixes = outcome.route.agent == AgentKind::Reviewer && outcome.plan_path.is_some();
        if outcome.route.agent == AgentKind::Reviewer
            && !has_fixes
            && project.has_sandbox(key.as_str())
        {
            outcome = project.work(order(Order::for_agent(AgentKind::Developer))).await?;
        }
        let Some(plan) = &outcome.plan_path else {
            worked.status = if outcome.route.agent == AgentKind::Ba {
                Status::NotReady
            } else {
                Status::InReview
            };
            worked.message = outcome.message;
            return Ok(());
        };

        let (matrix, prompt) =
            (self.matrix(None, Some(key.as_str()))?, read_text(plan, MAX_PLAN_BYTES)?);
        let station = Station::in_sandbox(&project, key.as_str(), Arc::clone(&progress))?;
        let rounds = Rounds {
            slots: &self.slots,
            shift,
            matrix: &matrix,
            station,
            prompt,
            progress: &progress,
        };
        rounds.until_committed(worked, outcome.has_changes() && !has_fixes).await?;
        if shift.opens_pr && worked.status == Status::Committed {
            let mut request = PublishRequest::default();
            (request.target, request.for_real) = (Some("pr".to_owned()), true);
            let published = matrix.publish(request).await?;
            worked.pr_url = published.url().map(str::to_owned);
            progress(&published.to_string());
        }
        Ok(())
    }

    async fn work_on_batch(
        &self,
        shift: &Shift,
        worked: &mut Worked,
        progress: Progress,
    ) -> Result<(), Error> {
        if shift.opens_pr {
            return Err(pitcrew_matrix_loop::Error::NoTicket.into());
        }
        let matrix = self.matrix(None, None)?;
        if let Some(commit) = matrix.timeline()?.finished_as() {
            (worked.status, worked.commit) = (Status::Committed, Some(commit.to_owned()));
            worked.message = Some(
                "The newest batch was committed already. `pitcrew matrix next GOAL` plans another."
                    .to_owned(),
            );
            return Ok(());
        }
        let project = matrix.project()?;
        let _lock = Lock::at_once(&project.repo.here().state_dir().join("run.lock"))?;
        let mut request = PromptRequest::default();
        // A local model's helper file is GitPilot's, as it is for Matrix Builder.
        request.coder = Some(shift.agent.runner.clone()).filter(|runner| runner != "ollama");
        let written = matrix.prompt(request).await?;
        let prompt = written.text().to_owned();
        let mut station =
            Station::in_folder(&project, project.repo.here().path(), Arc::clone(&progress))?;
        station.goal = Some(written.goal().to_owned());
        let stage = Foreman::new(&project, None, Cancelled::default())?.overview()?.stage;
        Rounds { slots: &self.slots, shift, matrix: &matrix, station, prompt, progress: &progress }
            .until_committed(worked, !matches!(stage, Stage::Planned | Stage::Committed))
            .await
    }
}
