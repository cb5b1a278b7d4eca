use std::path::PathBuf;

use pitcrew_crew::{AgentKind, SyncRequest, WorkRequest};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

#[derive(Deserialize, JsonSchema)]
struct Do {
    #[serde(flatten)]
    ticket: Ticket,
    /// Force the business analyst
    ba: Option<bool>,
    /// Force the developer
    developer: Option<bool>,
    /// Force the refactor agent
    refactor: Option<bool>,
    /// Force developer and reviewer together
    squad: Option<bool>,
    /// Ticket or branch to stack it on
    base: Option<String>,
    /// Give the route and readiness, and change nothing
    dry_run: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Ticket {
    /// Key like PROJ-142, or spec path
    ticket: Option<String>,
    /// The ticket itself, if the user pasted it
    text: Option<String>,
    /// Rules files to follow instead of the project's choice
    #[serde(rename = "rulesFiles")]
    rules_files: Option<Vec<String>>,
    /// Post the questions or the review
    post: Option<bool>,
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct Review {
    #[serde(flatten)]
    ticket: Ticket,
    /// Number of another pull request
    pr: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct SyncBase {
    ticket: Option<String>,
    /// Rebase instead of merging
    rebase: Option<bool>,
    /// Undo a sync that has conflicts
    abort: Option<bool>,
    project_path: Option<PathBuf>,
}

#[tool_router(router = ticket_tools, vis = "pub(super)")]
impl Server {
    /// Start or resume a ticket. Gives its open questions, a git worktree and a plan, or a review of its pull request.
    #[tool(
        name = "do",
        annotations(
            read_only_hint = false,
            destructive_hint = false,
            idempotent_hint = true,
            open_world_hint = true
        )
    )]
    async fn r#do(&self, Parameters(call): Parameters<Do>) -> Reply {
        let mut request = WorkRequest::default();
        request.force(call.ba == Some(true), AgentKind::Ba);
        request.force(call.developer == Some(true), AgentKind::Developer);
        request.force(call.refactor == Some(true), AgentKind::Refactor);
        request.force(call.squad == Some(true), AgentKind::Squad);
        request.base = call.base;
        request.dry_run = call.dry_run == Some(true);
        self.work(call.ticket, request).await
    }

    /// Find a ticket's acceptance criteria, and the questions to put to its product owner.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn agent_ba(&self, Parameters(call): Parameters<Ticket>) -> Reply {
        self.work(call, WorkRequest::for_agent(AgentKind::Ba)).await
    }

    /// Make a ticket's git worktree and plan, whether or not it is ready.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn agent_developer(&self, Parameters(call): Parameters<Ticket>) -> Reply {
        self.work(call, WorkRequest::for_agent(AgentKind::Developer)).await
    }

    /// Review a pull request or the local branch. A preview unless `post` is true.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn agent_reviewer(&self, Parameters(call): Parameters<Review>) -> Reply {
        let (project, mut request) = call.ticket.into_request(WorkRequest::default());
        request.pr = call.pr;
        let rest = "`pitcrew review KEY --json` prints it all.";
        self.on(project, rest, |project| async move { project.review(request).await }).await
    }

    /// Plan a refactoring, whose check keeps the public API and every passing test.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn agent_refactor(&self, Parameters(call): Parameters<Ticket>) -> Reply {
        self.work(call, WorkRequest::for_agent(AgentKind::Refactor)).await
    }

    /// Run developer and reviewer together.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn run_squad(&self, Parameters(call): Parameters<Ticket>) -> Reply {
        self.work(call, WorkRequest::for_agent(AgentKind::Squad)).await
    }

    /// Bring the base into a ticket's sandbox. If it lists conflicts, resolve them and call it again.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn sync(&self, Parameters(call): Parameters<SyncBase>) -> Reply {
        let mut request = SyncRequest::default();
        request.ticket = call.ticket;
        request.rebase = call.rebase == Some(true);
        request.abort = call.abort == Some(true);
        let rest = "`pitcrew sync KEY --json` prints it all.";
        self.on(call.project_path, rest, |project| async move { project.sync(request).await }).await
    }

    async fn work(&self, call: Ticket, request: WorkRequest) -> Reply {
        let (project, request) = call.into_request(request);
        let rest = "`pitcrew do KEY --json` prints it all.";
        self.on(project, rest, |project| async move { project.work(request).await }).await
    }
}

impl Ticket {
    fn into_request(self, mut request: WorkRequest) -> (Option<PathBuf>, WorkRequest) {
        request.ticket = self.ticket;
        request.text = self.text;
        request.rules_files = self.rules_files.unwrap_or_default();
        request.post = self.post == Some(true);
        (self.project_path, request)
    }
}
