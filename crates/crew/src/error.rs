//! What can go wrong in a call.

use std::path::PathBuf;

use pitcrew_agent_core::{TicketKey, text};
use pitcrew_downstream::Service;

/// Why a call did not do its job. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "no ticket was named. Give a key such as PROJ-142. `do` also takes a pasted ticket as `text`."
    )]
    NoTicket,
    #[error("only one agent can be forced. Choose one of ba, developer, refactor and squad.")]
    TwoAgents,
    #[error("{path} is broken: {cause}. Correct it, or remove it to use the defaults.")]
    #[non_exhaustive]
    Settings { path: PathBuf, cause: String },
    #[error("there is no home folder for pitcrew's config. Set PITCREW_HOME.")]
    NoHome,
    #[error("{0:?} is not a time. Write it like 2026-03-01 or 2026-03-01T09:30:00Z.")]
    Time(String),
    #[error("{0} does not exist. Name a source file or a folder of them.")]
    NoSource(PathBuf),
    #[error(
        "the work was interrupted. Call again; if it repeats, report what the server's log says."
    )]
    Interrupted,
    #[error("{0} has no sandbox. `do {0}` makes one.")]
    NoSandbox(pitcrew_agent_core::TicketKey),
    #[error("this crew cannot run commands. Give it an executor.")]
    NoExecutor,
    #[error(
        "`policy.requireConfinement` is set, and a run here would be {0}. Use Linux 6.2 or later with Landlock on (on Windows, WSL2), or have the user run the command."
    )]
    NotConfined(pitcrew_sandbox::Confinement),
    #[error(
        "`policy.requireConfinement` is set, and this system allows a run no private network. Allow unprivileged user namespaces, or have the user run the command."
    )]
    NoPrivateNetwork,
    #[error("{0} is no project's folder. Name one with `project_path` or `--project`.")]
    NoProject(PathBuf),
    #[error(
        "there is nothing to look for. Say what the work is about in `query` (on stdin for `scope`), or give `paths`."
    )]
    NoQuery,
    #[error(
        "{0} is no file or source folder of the project, or git ignores it. Give a path from the top, or search with `query`."
    )]
    NoFile(String),
    #[error(
        "{0:?} was not found there. Give `paths` alone to see what they declare, or search with `query`."
    )]
    NoSymbol(String),
    #[error("a ticket's sandbox takes no bundle. Start it in another folder.")]
    BundleInSandbox,
    #[error("git made no commit: {output} Remove the cause, and commit again. The log is {log}.")]
    #[non_exhaustive]
    CommitRefused { output: String, log: PathBuf },
    #[error("{}", how_to_configure_a_forge())]
    NoForge,
    #[error(
        "it is not known whether the ticket has a pull request: {0} To go on regardless, force an agent, as with `--developer`."
    )]
    PullUnknown(Box<pitcrew_downstream::Error>),
    #[error(
        "the project has no key there. Set `sonar.projectKey` in .mcp-agent.json or sonar-project.properties, or SONAR_PROJECT_KEY."
    )]
    NoSonarProject,
    #[error("`trackers` in .mcp-agent.json gives {key} to `{id}`, which {why}.")]
    #[non_exhaustive]
    ChosenTracker { key: TicketKey, id: String, why: String },
    #[error(
        "no browser is configured. Add `\"chrome\": {{}}` to `mcpServers` in pitcrew's config.json."
    )]
    NoBrowser,
    #[error("the developer failed: {} The reviewer failed: {}", .0[0], .0[1])]
    Squad(Box<[Error; 2]>),
    #[error(
        "the branch is pushed, but its pull request was not written: {cause} To do it by hand, take the text from {text}."
    )]
    #[non_exhaustive]
    OnlyPushed { text: PathBuf, cause: Box<pitcrew_downstream::Error> },
    #[error(
        "`prompt` takes from 1 to {most} characters, and this has {found}. Put a long text in a file, and name that."
    )]
    #[non_exhaustive]
    Prompt { most: usize, found: usize },
    #[error("{0} is no folder. Correct the agent's `cwd`, or the project.")]
    NoFolder(PathBuf),
    #[error("{:?} is no runner. Choose {}.", .0, text::one_of(pitcrew_swarm::coder_names()))]
    NoRunner(String),
    #[error("{0:?} is no editor that pitcrew knows. `pitcrew setup --help` lists them.")]
    NoEditor(String),
    #[error("{:?} is no service. Choose {}.", .0, Service::choices())]
    NoService(String),
    #[error("the coder may not change files. Give it `permissionMode: acceptEdits`.")]
    ReadOnlyCoder,
    #[error("{0} agents are running or waiting already. Call again when some have finished.")]
    Crowded(usize),
    #[error(
        "agents may be nested {0} deep, and this one is that already. Have it do the work itself."
    )]
    TooDeep(u32),
    #[error("the system gave no random bytes for a token. Set PITCREW_TOKEN.")]
    NoToken,
    #[error(
        "{0} is not served over the network. Leave `project_path` out, or start the server with `--allowProject`."
    )]
    NotServed(PathBuf),
    #[error("the history of the base could not be fetched. {advice} Git said: {cause}")]
    #[non_exhaustive]
    NoHistory { cause: Box<pitcrew_sandbox::Error>, advice: &'static str },
    #[error(
        "the base's settings name the command {0:?}, which the policy denies. If it is meant, run `pitcrew trust` with the base checked out."
    )]
    CommandDenied(String),
    #[error("{0} holds no part. Give `--join` the files that `--shard` has written.")]
    NoParts(PathBuf),
    #[error(
        "the pull request closes issue {0}, and it takes a token to read that. Give the job one."
    )]
    NoIssues(u64),
    #[error("it takes a token to find out who has set a label. Give the job one.")]
    LabelsNeedToken,
    #[error("{0}")]
    InCi(String),
    #[error("the branch has no pull request. Open one first.")]
    NoPull,
    #[error(transparent)]
    Ci(#[from] pitcrew_ci::Error),
    #[error(transparent)]
    Runner(#[from] pitcrew_swarm::Error),
    #[error("{0}")]
    ToolFailed(String),
    #[error(transparent)]
    Loop(#[from] pitcrew_matrix_loop::Error),
    #[error(transparent)]
    Key(#[from] pitcrew_agent_core::InvalidKey),
    #[error(transparent)]
    Tracker(#[from] pitcrew_downstream::Error),
    #[error(transparent)]
    Criteria(#[from] pitcrew_router::TooManyCriteria),
    #[error(transparent)]
    Rules(#[from] pitcrew_rules::Error),
    #[error(transparent)]
    Sandbox(#[from] pitcrew_sandbox::Error),
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
}

fn how_to_configure_a_forge() -> String {
    let advice: Vec<_> = pitcrew_downstream::forges().map(|it| it.facts().not_configured).collect();
    advice.join(" ")
}
