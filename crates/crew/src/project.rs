//! The use cases of one repository. Each method only hands on to its module.

use std::path::{Path, PathBuf};

use pitcrew_matrix_loop::{PartWritten, Shard};
use serde_json::Value;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::guard::command::Judgement;
use crate::runtime::workspace::Workspace;
use crate::usecases::clean::Cleaned;
use crate::usecases::context::{ContextQuery, ContextReply, Ranked};
use crate::usecases::discard::{DiscardRequest, Discarded};
use crate::usecases::exec::{RunReport, RunRequest};
use crate::usecases::history::{History, HistoryQuery, MetricsReport};
use crate::usecases::hooks::release;
use crate::usecases::hooks::release::Released;
use crate::usecases::other_servers::{ToolListing, ToolResults};
use crate::usecases::rules::{LearnedRules, Removed, RulesQuery, RulesReport, Taught};
use crate::usecases::setup::report::SetupReport;
use crate::usecases::setup::{SetupChoices, SetupOptions};
use crate::usecases::status::StatusReport;
use crate::usecases::sync::{SyncRequest, Synced};
use crate::usecases::trust::Trusted;
use crate::usecases::verify::request::VerifyRequest;
use crate::usecases::verify::verified::Verified;
use crate::usecases::work::ReviewOutcome;
use crate::usecases::work::outcome::Outcome;
use crate::usecases::work::request::WorkRequest;
use crate::usecases::{
    clean, context, discard, exec, history, other_servers, prepare, report, rules, setup, status,
    sync, trust, verify, work,
};

/// One repository, opened for one call.
#[derive(Clone)]
pub struct Project {
    workspace: Workspace,
    backends: Backends,
}

impl Project {
    pub(crate) fn new(workspace: Workspace, backends: Backends) -> Self {
        Self { workspace, backends }
    }

    /// The user's checkout.
    pub fn path(&self) -> &Path {
        self.workspace.path()
    }

    /// Where a report goes unless told otherwise, out of git's sight.
    pub fn report_file(&self) -> PathBuf {
        self.workspace.repo.state_dir().join("report.html")
    }

    /// Whether `word` is the key of a ticket that has a sandbox.
    pub fn has_sandbox(&self, word: &str) -> bool {
        self.workspace.in_sandbox(Some(word)).is_ok()
    }

    /// Reads a ticket, routes it, and has that agent work on it.
    pub async fn work(&self, request: WorkRequest) -> Result<Outcome, Error> {
        work::work(&self.workspace, &self.backends, request).await
    }

    /// Has the reviewer work on the request's ticket or, with none, on its pull request or the present branch.
    pub async fn review(&self, request: WorkRequest) -> Result<ReviewOutcome, Error> {
        work::review(&self.workspace, &self.backends, request).await
    }

    /// Judges the branch that is checked out, with or without a ticket, and changes nothing in it.
    pub async fn verify(&self, request: VerifyRequest) -> Result<Verified, Error> {
        verify::verify(&self.workspace, &self.backends, request).await
    }

    /// Runs one `shard` of that branch's suite, and writes its results to the file `part`.
    #[doc(hidden)]
    pub async fn verify_shard(
        &self,
        request: VerifyRequest,
        shard: Shard,
        part: PathBuf,
    ) -> Result<PartWritten, Error> {
        verify::run_shard(&self.workspace, &self.backends, request, shard, part).await
    }

    /// Sets a ticket's sandbox up, unless that has been tried on the same manifests and lockfiles.
    pub async fn prepare(&self, ticket: String) -> Result<(), Error> {
        prepare::prepare(&self.workspace, &self.backends, ticket).await
    }

    /// Runs a command in a ticket's sandbox, confined, if the policy allows it. Dropping the future
    /// ends the command and all that it started.
    pub async fn run_command(&self, request: RunRequest) -> Result<RunReport, Error> {
        exec::run_command(&self.workspace, &self.backends, request).await
    }

    /// Moves files of a sandbox to its ticket's trash, or back.
    pub async fn discard(&self, request: DiscardRequest) -> Result<Discarded, Error> {
        discard::discard(&self.workspace, request).await
    }

    /// Fetches, and brings the base into a ticket's branch. Uncommitted work stays uncommitted.
    pub async fn sync(&self, request: SyncRequest) -> Result<Synced, Error> {
        sync::sync(&self.workspace, request).await
    }

    /// Removes the finished sandboxes among `tickets`, or among all, with their caches. Branches and
    /// evidence stay, and ignored files that a person may have made go to each ticket's trash.
    pub async fn clean(&self, tickets: Vec<String>, dry_run: bool) -> Result<Cleaned, Error> {
        clean::clean(&self.workspace, tickets, dry_run).await
    }

    /// Removes the sandboxes of `tickets` though they are not finished. Their work is saved in git.
    pub async fn abandon(&self, tickets: Vec<String>, dry_run: bool) -> Result<Cleaned, Error> {
        clean::abandon(&self.workspace, tickets, dry_run).await
    }

    /// The files that `text` is about, at most `limit` of them.
    pub async fn rank(&self, text: String, limit: usize) -> Result<Ranked, Error> {
        context::rank(&self.workspace, text, limit).await
    }

    /// The code for a query, the outlines of some files, or one body.
    pub async fn context(&self, request: ContextQuery) -> Result<ContextReply, Error> {
        context::get(&self.workspace, request).await
    }

    /// The rules for some work, as a plan would have them.
    pub async fn show_rules(&self, query: RulesQuery) -> Result<RulesReport, Error> {
        rules::show(&self.workspace, &self.backends, query).await
    }

    /// Keeps a rule for every later plan. `pattern` is a regular expression for code that breaks it.
    pub async fn teach(&self, rule: String, pattern: Option<String>) -> Result<Taught, Error> {
        rules::teach(&self.workspace, rule, pattern).await
    }

    /// Removes a learned rule.
    pub async fn forget(&self, id: String) -> Result<Removed, Error> {
        rules::forget(&self.workspace, id).await
    }

    /// The learned rules.
    pub async fn learned_rules(&self) -> Result<LearnedRules, Error> {
        rules::learned(&self.workspace).await
    }

    /// Judges `command` in a ticket's sandbox or, with no ticket, where the project was opened.
    pub fn check_command(&self, command: &str, ticket: Option<&str>) -> Result<Judgement, Error> {
        trust::check_command(&self.workspace, command, ticket)
    }

    /// What the settings ask for, and whether it has been approved.
    pub fn trust_status(&self) -> Result<Trusted, Error> {
        trust::status(&self.workspace)
    }

    /// Approves what the settings ask for now, or withdraws all approval. Only a person may call this.
    pub fn set_trust(&self, trusted: bool) -> Result<Trusted, Error> {
        trust::set(&self.workspace, trusted)
    }

    /// Frees every conversation from `ticket`. With none it takes the ticket of this sandbox, or else
    /// all tickets. Only a person may call this.
    pub fn release(&self, ticket: Option<&str>) -> Result<Released, Error> {
        release::release(&self.workspace, ticket)
    }

    /// Where each ticket that has been worked on stands, or only `ticket`.
    pub async fn status(&self, ticket: Option<String>) -> Result<StatusReport, Error> {
        status::status(&self.workspace, ticket).await
    }

    /// What the audit log holds.
    pub async fn history(&self, query: HistoryQuery) -> Result<History, Error> {
        history::history(&self.workspace, query).await
    }

    /// What each ticket and conversation in the audit log has cost.
    pub async fn metrics(&self, query: HistoryQuery) -> Result<MetricsReport, Error> {
        history::metrics(&self.workspace, query).await
    }

    /// An HTML page about the tickets and the events that pass `query`.
    pub async fn report(&self, query: HistoryQuery) -> Result<String, Error> {
        report::page(&self.workspace, query).await
    }

    /// The editors of this machine, and the rules files of this project.
    pub fn setup_options(&self) -> Result<SetupOptions, Error> {
        setup::options(&self.workspace)
    }

    /// Registers pitcrew with the chosen editors and saves the rest, or undoes that.
    pub async fn set_up(&self, choices: SetupChoices) -> Result<SetupReport, Error> {
        setup::apply(&self.workspace, &self.backends, choices).await
    }

    /// The tools of another MCP server. With no `server` it gives the servers' names, and starts none.
    pub async fn downstream_tools(
        &self,
        server: Option<String>,
        tool: Option<String>,
    ) -> Result<ToolListing, Error> {
        other_servers::tools(&self.workspace, &self.backends, server, tool).await
    }

    /// Calls one tool of another server. One that may write needs `post`, or the user's standing approval.
    pub async fn downstream_call(
        &self,
        server: &str,
        tool: &str,
        arguments: Value,
        post: bool,
    ) -> Result<ToolResults, Error> {
        other_servers::call(&self.workspace, &self.backends, server, tool, arguments, post).await
    }

    /// Runs `steps`, which are objects with a `server` and a `tool`, at most `at_once` at a time.
    pub async fn pipeline(
        &self,
        steps: Vec<Value>,
        at_once: Option<usize>,
        post: bool,
    ) -> Result<ToolResults, Error> {
        other_servers::pipeline(&self.workspace, &self.backends, steps, at_once, post).await
    }

    /// The released name of [`setup_options`](Self::setup_options).
    #[doc(hidden)]
    pub fn survey(&self) -> Result<SetupOptions, Error> {
        self.setup_options()
    }

    /// The released name of [`set_up`](Self::set_up).
    #[doc(hidden)]
    pub async fn onboard(&self, choices: SetupChoices) -> Result<SetupReport, Error> {
        self.set_up(choices).await
    }
}
