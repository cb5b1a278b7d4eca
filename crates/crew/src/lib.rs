//! Everything that pitcrew does, in plain data. The MCP server and the CLI both call this crate and
//! add only their own input and output.
//!
//! A [`Crew`] opens a [`Project`], whose methods are the use cases. The main one takes a [`WorkRequest`]
//! and gives an [`Outcome`]. Every result displays as short text and serializes as JSON. The
//! [`Backends`] say which forges, trackers, executor and audit sink stand behind it all.
//!
//! ```
//! use pitcrew_crew::{AgentKind, Crew, WorkRequest};
//!
//! # tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
//! # let repository = pitcrew_testkit::Project::new(&[]);
//! # let folder = repository.path();
//! # let home = repository.beside("home");
//! let project = Crew::new(Some(home), None).open(Some(&folder))?;
//! let mut request = WorkRequest::default();
//! request.text = Some("# Make search better".into());
//! let outcome = project.work(request).await?;
//! assert_eq!(outcome.route.agent, AgentKind::Ba);
//! # Ok::<(), pitcrew_crew::Error>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backends;
mod crew;
mod error;
mod project;
mod runtime;
mod serving;
mod usecases;

pub use pitcrew_agent_core::AgentKind;
#[doc(hidden)]
pub use pitcrew_ci::Format as ReportFormat;
#[doc(hidden)]
pub use pitcrew_matrix_loop::Shard;
pub use pitcrew_matrix_loop::{
    AllowRequest, CheckRequest, CommitRequest, PromptRequest, PublishRequest, RepairRequest,
};
pub use pitcrew_policy::Decision;
pub use pitcrew_swarm::{Agent, AgentFileError, Roster, coder_names, relay};

pub use crate::backends::Backends;
pub use crate::crew::Crew;
pub use crate::error::Error;
pub use crate::project::Project;
#[doc(hidden)]
pub use crate::runtime::activity::activity;
pub use crate::runtime::guard::command::Judgement;
pub use crate::runtime::settings::settings_schema;
pub use crate::serving::in_flight::CallsInFlight;
pub use crate::serving::message_log::MessageLog;
pub use crate::serving::projects::ServedProjects;
pub use crate::serving::reply::{bounded, bounded_json};
pub use crate::serving::token::Token;
pub use crate::usecases::build_loop::Matrix;
pub use crate::usecases::clean::Cleaned;
pub use crate::usecases::context::{ContextQuery, ContextReply, Ranked};
pub use crate::usecases::discard::{DiscardRequest, Discarded};
pub use crate::usecases::distill::{Distilled, distill};
pub use crate::usecases::doctor::Diagnosis;
pub use crate::usecases::exec::{RunReport, RunRequest};
pub use crate::usecases::history::{History, HistoryQuery, MetricsReport};
pub use crate::usecases::hooks::release::Released;
pub use crate::usecases::hooks::{Hook, hook_names};
pub use crate::usecases::markdown_agents::environment::Progress;
pub use crate::usecases::markdown_agents::{AgentListing, AgentReply, AgentRequest};
pub use crate::usecases::other_servers::{ToolListing, ToolResults};
pub use crate::usecases::review::report::Review;
pub use crate::usecases::rules::{LearnedRules, Removed, RulesQuery, RulesReport, Taught};
pub use crate::usecases::setup::logins::{Login, service_choices, service_ids};
pub use crate::usecases::setup::report::SetupReport;
pub use crate::usecases::setup::{SetupChoices, SetupOptions, editor_ids};
pub use crate::usecases::status::StatusReport;
pub use crate::usecases::sync::{SyncRequest, Synced};
pub use crate::usecases::trust::Trusted;
pub use crate::usecases::unattended::report::UnattendedReport;
pub use crate::usecases::unattended::request::UnattendedRequest;
pub use crate::usecases::verify::request::VerifyRequest;
pub use crate::usecases::verify::verified::Verified;
pub use crate::usecases::work::ReviewOutcome;
pub use crate::usecases::work::outcome::Outcome;
pub use crate::usecases::work::request::WorkRequest;
// Programs that were written against an earlier release know these items by other names.
#[doc(hidden)]
pub use crate::{
    AgentFileError as Fault, AgentListing as Listing, AgentReply as Answered,
    AgentRequest as Errand, CallsInFlight as Runs, ContextReply as Shown,
    ReviewOutcome as Reviewing, ServedProjects as Served, SetupChoices as Choices,
    SetupOptions as Survey, SetupReport as Onboarded, StatusReport as Board,
    ToolListing as Catalogue, ToolResults as Results, UnattendedReport as ShiftReport,
    UnattendedRequest as Shift, WorkRequest as Order, coder_names as runner_names,
};
