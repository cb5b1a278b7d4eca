use std::path::PathBuf;

use pitcrew_crew::{DiscardRequest, RunRequest};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

#[derive(Deserialize, JsonSchema)]
struct Check {
    /// A bash command line
    command: String,
    ticket: Option<String>,
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct RunCommand {
    #[serde(flatten)]
    check: Check,
    /// Seconds (600)
    timeout: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct Discard {
    /// From the top of the sandbox. With none, lists the trash
    paths: Option<Vec<PathBuf>>,
    ticket: Option<String>,
    /// Put them back instead
    restore: Option<bool>,
    project_path: Option<PathBuf>,
}

#[tool_router(router = command_tools, vis = "pub(super)")]
impl Server {
    /// Judge a shell command before you run it: allow, ask or deny, with a safe alternative.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn check_command(&self, Parameters(call): Parameters<Check>) -> Reply {
        let Check { command, ticket, project_path } = call;
        self.on(project_path, "", |project| async move {
            project.check_command(&command, ticket.as_deref())
        })
        .await
    }

    /// Run a build, test or git command in a ticket's sandbox, confined, if the policy allows it.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = true,
        idempotent_hint = false,
        open_world_hint = true
    ))]
    async fn run_command(
        &self,
        Parameters(RunCommand { check, timeout }): Parameters<RunCommand>,
    ) -> Reply {
        let mut request = RunRequest::default();
        request.command = check.command;
        request.ticket = check.ticket;
        request.timeout = timeout;
        let rest = "The log has it all.";
        self.on(
            check.project_path,
            rest,
            |project| async move { project.run_command(request).await },
        )
        .await
    }

    /// Delete files of a ticket's sandbox, into a trash that they can be restored from.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = false,
        open_world_hint = false
    ))]
    async fn discard_files(&self, Parameters(call): Parameters<Discard>) -> Reply {
        let mut request = DiscardRequest::default();
        request.paths = call.paths.unwrap_or_default();
        request.ticket = call.ticket;
        request.restore = call.restore == Some(true);
        let rest = "`pitcrew discard KEY` lists it all.";
        self.on_settled(call.project_path, rest, async |project| project.discard(request).await)
            .await
    }
}
