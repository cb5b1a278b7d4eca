//! Matrix Builder's six tools. Those of its arguments that decide nothing are still accepted.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pitcrew_crew::{
    CheckRequest, CommitRequest, Matrix, PromptRequest, PublishRequest, RepairRequest,
};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolRequestParams;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

/// What a reply leaves for the prompt, once that is escaped and the other fields are beside it.
const PROMPT_CHARS: usize = 6400;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct WhichLoop {
    pub(crate) ticket: Option<String>,
    pub(crate) project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct Batch {
    /// The newest by default
    batch_id: Option<String>,
    /// Such as claude, codex or cursor
    coder: Option<String>,
    #[serde(flatten)]
    place: WhichLoop,
}

#[derive(Deserialize, JsonSchema)]
struct Plan {
    /// What the batch is to achieve
    goal: Option<String>,
    dry_run: Option<bool>,
    #[serde(rename = "coder")]
    _coder: Option<String>,
    #[serde(rename = "version")]
    _version: Option<String>,
    #[serde(flatten)]
    place: WhichLoop,
}

#[derive(Deserialize, JsonSchema)]
struct Prompt {
    #[serde(flatten)]
    batch: Batch,
    /// True by default
    write_files: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Check {
    #[serde(flatten)]
    batch: Batch,
    /// Compared with what git sees
    changed_files: Option<Vec<String>>,
    result_json_path: Option<PathBuf>,
    /// By criterion, such as AC1: a list of test names, or {reason, steps} if no test can show it
    evidence: Option<BTreeMap<String, serde_json::Value>>,
    /// By doubt id: why it is no fault
    answers: Option<BTreeMap<String, String>>,
    /// Files outside the scope that the goal needs
    widen: Option<Vec<String>>,
    /// Why it needs them
    reason: Option<String>,
    /// Reply with short text, not JSON
    brief: Option<bool>,
    #[serde(rename = "summary")]
    _summary: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Repair {
    #[serde(flatten)]
    batch: Batch,
    /// A fault that no check found
    issue: Option<String>,
    /// Files to put back as they were
    restore: Option<Vec<String>>,
    #[serde(rename = "validation_id")]
    _validation_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Commit {
    #[serde(flatten)]
    batch: Batch,
    provider: Option<String>,
    model: Option<String>,
    /// For a ticket's git commit
    message: Option<String>,
    /// What changed, for the PR
    summary: Option<String>,
    #[serde(rename = "files_changed")]
    _files_changed: Option<Vec<String>>,
    #[serde(rename = "result_json_path")]
    _result_json_path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Publish {
    matrix_commit_id: Option<String>,
    /// pr opens a draft pull request, bundle writes an archive
    target: Option<String>,
    /// True by default
    dry_run: Option<bool>,
    #[serde(rename = "build_id")]
    _build_id: Option<String>,
    #[serde(flatten)]
    place: WhichLoop,
}

/// Whether `call` is of one of these tools, and so gets JSON even if it fails or is still running.
pub(crate) fn wants_json(call: &CallToolRequestParams) -> bool {
    let is_brief = call.arguments.as_ref().and_then(|it| it.get("brief")) == Some(&true.into());
    call.name.starts_with("matrix_") && !is_brief
}

#[tool_router(router = matrix_tools, vis = "pub(super)")]
impl Server {
    /// Plan a batch of work from a goal, and pin its allowed files and check commands.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = false,
        open_world_hint = false
    ))]
    async fn matrix_plan_batch(&self, Parameters(call): Parameters<Plan>) -> Reply {
        self.in_loop(call.place, async |it| it.plan(call.goal, call.dry_run == Some(true)).await)
            .await
    }

    /// Get a batch's prompt, and put its gist in the coder's helper file.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = false
    ))]
    async fn matrix_prompt(&self, Parameters(call): Parameters<Prompt>) -> Reply {
        let mut request = PromptRequest::default();
        request.batch = call.batch.batch_id;
        request.coder = call.batch.coder;
        request.dry_run = call.write_files == Some(false);
        request.room = Some(PROMPT_CHARS);
        self.in_loop(call.batch.place, async |it| it.prompt(request).await).await
    }

    /// Judge the change by git and the project's tests: passed, needs_repair or rejected.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn matrix_check(&self, Parameters(call): Parameters<Check>) -> Reply {
        let mut request = CheckRequest::default();
        request.batch = call.batch.batch_id;
        request.changed_files = call.changed_files.unwrap_or_default();
        request.result_json_path = call.result_json_path;
        request.evidence = call.evidence.unwrap_or_default();
        request.answers = call.answers.unwrap_or_default();
        request.widen = call.widen.unwrap_or_default();
        request.reason = call.reason;
        let check = async |it: Matrix| it.check(request).await;
        match call.brief {
            Some(true) => {
                self.in_loop_as_text(call.batch.place, async |it| Ok(check(it).await?.brief()))
                    .await
            }
            _ => self.in_loop(call.batch.place, check).await,
        }
    }

    /// Get a prompt for the last check's findings, with the test output.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = false
    ))]
    async fn matrix_repair(&self, Parameters(call): Parameters<Repair>) -> Reply {
        let mut request = RepairRequest::default();
        request.batch = call.batch.batch_id;
        request.coder = call.batch.coder;
        request.issue = call.issue;
        request.restore = call.restore.unwrap_or_default();
        self.in_loop(call.batch.place, async |it| it.repair(request).await).await
    }

    /// Record what has just passed the check. For a ticket, also make the git commit.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = false
    ))]
    async fn matrix_commit(&self, Parameters(call): Parameters<Commit>) -> Reply {
        let mut request = CommitRequest::default();
        request.batch = call.batch.batch_id;
        request.coder = call.batch.coder;
        request.provider = call.provider;
        request.model = call.model;
        request.message = call.message;
        request.summary = call.summary;
        self.in_loop(call.batch.place, async |it| it.commit(request).await).await
    }

    /// Publish a commit. A dry run by default.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn matrix_publish(&self, Parameters(call): Parameters<Publish>) -> Reply {
        let mut request = PublishRequest::default();
        request.commit = call.matrix_commit_id;
        request.target = call.target;
        request.for_real = call.dry_run == Some(false);
        self.in_loop(call.place, async |it| it.publish(request).await).await
    }
}
