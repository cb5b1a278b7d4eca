//! The build loop's steps, for a ticket or for a folder.

pub(crate) mod target;

use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{Agent, AgentKind, Criterion, TicketKey};
use pitcrew_matrix_loop::{
    AllowRequest, Allowed, BuildLoop, CheckRequest, CommitRequest, Committed, Error as LoopError,
    Initialized, Planned, Prompt, PromptRequest, PublishRequest, Published, Repair, RepairRequest,
    Store, Timeline, Verdict,
};

use self::target::LoopTarget;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::audit::TimedStep;
use crate::runtime::guard::{access, network};
use crate::runtime::loop_host::LoopHost;
use crate::runtime::workspace::Workspace;
use crate::runtime::{confined, hook_state, ticket_state, tickets};
use crate::usecases::work::agents::developer::Developer;
use crate::usecases::work::request::WorkRequest;
use crate::usecases::work::{plan, routing};
use crate::usecases::{publish, sync};

/// One build loop. [`Crew::matrix`](crate::Crew::matrix) gives it.
pub struct Matrix {
    target: LoopTarget,
    backends: Backends,
}

impl Matrix {
    pub(crate) fn new(target: LoopTarget, backends: &Backends) -> Self {
        Self { target, backends: backends.clone() }
    }

    /// Writes a bundle and a store for an idea.
    pub async fn init(
        &self,
        idea: String,
        quality: Option<String>,
        name: Option<String>,
    ) -> Result<Initialized, Error> {
        if self.target.ticket().is_some() {
            return Err(Error::BundleInSandbox);
        }
        self.step("init", move |it| it.init(&idea, quality.as_deref(), name.as_deref())).await
    }

    /// Plans the next batch. With no goal that is the ticket, or else the bundle's idea.
    pub async fn plan(&self, goal: Option<String>, dry_run: bool) -> Result<Planned, Error> {
        let store = self.target.store();
        let goal = goal.filter(|goal| !goal.trim().is_empty());
        if let LoopTarget::Ticket(workspace, key) = &self.target {
            match &goal {
                None if dry_run => {
                    return Ok(store.preview(
                        &tickets::read(workspace, &self.backends, key).await?.redacted().words(),
                    )?);
                }
                Some(_) if dry_run || store.exists() => {}
                _ => {
                    let mut request = WorkRequest::for_agent(AgentKind::Developer);
                    request.ticket = Some(key.to_string());
                    let routed = routing::route(workspace, &self.backends, request).await?;
                    let first = Developer.work(&routed).await?.batch;
                    if goal.is_none() {
                        return Ok(first);
                    }
                }
            }
        }
        let goal = goal.map_or_else(|| store.idea(), Ok)?;
        // A real plan is previewed too, so that a bad goal leaves nothing behind.
        let preview = store.preview(&goal)?;
        if dry_run { Ok(preview) } else { self.step("batch", move |it| it.plan(&goal)).await }
    }

    /// A batch's prompt.
    pub async fn prompt(&self, request: PromptRequest) -> Result<Prompt, Error> {
        self.next_step("prompt", move |it| it.prompt(&request)).await
    }

    /// The verdict on the present content. Dropping the future ends the commands.
    pub async fn check(&self, request: CheckRequest) -> Result<Verdict, Error> {
        self.planned_store()?;
        let (criteria, warning) = self.criteria().await?;
        let mut verdict = self.step_with("check", criteria, move |it| it.check(&request)).await?;
        verdict.warnings.extend(warning);
        if let LoopTarget::Ticket(workspace, key) = &self.target {
            verdict.warnings.extend(access::pending_warning(workspace)?);
            verdict.warnings.extend(network::warning(
                workspace,
                &self.backends,
                &workspace.settings()?,
            )?);
            let sandbox = workspace.sandbox(key)?;
            verdict.base_moved = sync::base_movement(workspace, key).await?;
            verdict.warnings.extend(verdict.base_moved.as_ref().map(ToString::to_string));
            plan::tick(&sandbox, key, &verdict.evidence)?;
        }
        Ok(verdict)
    }

    /// A prompt for the open findings.
    pub async fn repair(&self, request: RepairRequest) -> Result<Repair, Error> {
        self.next_step("repair", move |it| it.repair(&request)).await
    }

    /// Commits what has passed.
    pub async fn commit(&self, request: CommitRequest) -> Result<Committed, Error> {
        self.next_step("commit", move |it| it.commit(&request)).await
    }

    /// Opens a ticket's pull request or writes a commit's archive, or says what would happen.
    pub async fn publish(&self, request: PublishRequest) -> Result<Published, Error> {
        if request.is_for_pull_request() {
            return self.pull_request(request).await;
        }
        request.validate()?;
        let for_real = request.for_real;
        let published = self.next_step("publish", move |it| it.publish(&request)).await?;
        if let (LoopTarget::Ticket(workspace, key), true) = (&self.target, for_real) {
            hook_state::release(&workspace.ticket_dir(key))?;
        }
        Ok(published)
    }

    async fn pull_request(&self, request: PublishRequest) -> Result<Published, Error> {
        let LoopTarget::Ticket(workspace, key) = &self.target else {
            return Err(LoopError::NoTicket.into());
        };
        self.planned_store()?;
        let ticket = tickets::read(workspace, &self.backends, key).await?.redacted();
        let criteria = ticket_state::readiness(workspace, &ticket, None)?.criteria;
        let proposal = self
            .step_with("proposal", Some(criteria), move |it| it.proposal(request.commit.as_deref()))
            .await?;
        let step = TimedStep::begin("publish");
        let published =
            publish::pull_request(workspace, &self.backends, &ticket, proposal, request.for_real)
                .await;
        let what = if request.for_real { "pull request" } else { "pull request, dry run" };
        workspace.audit.end(step, published, |_| (what.to_owned(), 0))
    }

    /// Opens paths and waives findings. Only a person may call this.
    pub async fn allow(&self, request: AllowRequest) -> Result<Allowed, Error> {
        self.next_step("allow", move |it| it.allow(&request)).await
    }

    /// What has been planned and committed.
    pub fn timeline(&self) -> Result<Timeline, Error> {
        Ok(self.planned_store()?.timeline()?)
    }

    pub(crate) async fn widen(&self, path: String, reason: String) -> Result<String, Error> {
        self.next_step("widen", move |it| it.widen_to(&path, &reason).map(|()| path)).await
    }

    pub(crate) fn ticket(&self) -> Option<&TicketKey> {
        self.target.ticket()
    }

    pub(crate) fn workspace(&self) -> Result<Workspace, Error> {
        self.target.workspace()
    }

    /// The store, which must have a plan.
    fn planned_store(&self) -> Result<Store, Error> {
        let store = self.target.store();
        match self.target.ticket() {
            Some(key) if !store.exists() => Err(Error::NoSandbox(key.clone())),
            _ => Ok(store.require().map(|()| store)?),
        }
    }

    async fn next_step<T: ToString + Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut BuildLoop<'_>) -> Result<T, LoopError> + Send + 'static,
    ) -> Result<T, Error> {
        self.planned_store()?;
        self.step(name, work).await
    }

    async fn step<T: ToString + Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut BuildLoop<'_>) -> Result<T, LoopError> + Send + 'static,
    ) -> Result<T, Error> {
        self.step_with(name, self.criteria().await?.0, work).await
    }

    /// A ticket's criteria as they are now. While its tracker fails, work goes on with those last read.
    async fn criteria(&self) -> Result<(Option<Vec<Criterion>>, Option<String>), Error> {
        let LoopTarget::Ticket(workspace, key) = &self.target else { return Ok((None, None)) };
        match tickets::criteria(workspace, &self.backends, key).await {
            Err(Error::Tracker(error)) if error.is_remote() => {
                Ok((None, Some(format!("the criteria are those last read: {error}"))))
            }
            criteria => criteria,
        }
    }

    async fn step_with<T: ToString + Send + 'static>(
        &self,
        name: &'static str,
        criteria: Option<Vec<Criterion>>,
        work: impl FnOnce(&mut BuildLoop<'_>) -> Result<T, LoopError> + Send + 'static,
    ) -> Result<T, Error> {
        let workspace = self.target.workspace()?;
        let ticket = self.target.ticket().cloned();
        let backends = self.backends.clone();
        let describe = |result: &T| {
            let text = result.to_string();
            (text.lines().next().unwrap_or_default().to_owned(), estimate_tokens(&text))
        };
        confined::cancellable(&workspace, move |workspace, cancelled| {
            let host = LoopHost::new(workspace, &backends, ticket.as_ref(), cancelled)?;
            let mut open = host.open()?;
            criteria.into_iter().for_each(|criteria| open.set_criteria(criteria));
            workspace.audit.step(name, || work(&mut open), describe)
        })
        .await
    }
}
