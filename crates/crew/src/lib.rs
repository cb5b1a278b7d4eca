//! Everything that pitcrew does, in plain data. The MCP server and the CLI both call this crate and
//! add only their own manners.
//!
//! A [`Crew`] opens a [`Project`], whose methods are the use cases. The main one takes an [`Order`]
//! and gives an [`Outcome`]. Every result displays as short text and serializes as JSON.
//!
//! ```
//! use pitcrew_crew::{AgentKind, Crew, Order};
//!
//! # tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
//! # let repository = pitcrew_testkit::Project::new(&[]);
//! # let (folder, home) = (repository.path(), repository.beside("home"));
//! let project = Crew::new(Some(home), None).open(Some(&folder))?;
//! let mut order = Order::default();
//! order.text = Some("# Make search better".into());
//! let outcome = project.work(order).await?;
//! assert_eq!(outcome.route.agent, AgentKind::Ba);
//! # Ok::<(), pitcrew_crew::Error>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agents;
mod context;
mod crew;
mod dependencies;
mod discard;
mod distill;
mod downstream;
mod error;
mod guard;
mod hooks;
mod matrix;
mod onboarding;
mod outcome;
mod oversight;
mod plan;
mod project;
mod pull_request;
mod reply;
mod review;
mod rules;
mod run;
mod runner;
mod runs;
mod services;
mod serving;
mod settings;
mod specialists;
mod sync;
mod test_commands;
mod ticket;
mod trail;
mod unattended;
mod user_config;
mod work;
mod workshop;

pub use pitcrew_agent_core::AgentKind;
pub use pitcrew_matrix_loop::{
    AllowRequest, CheckRequest, CommitRequest, PromptRequest, PublishRequest, RepairRequest,
};
pub use pitcrew_policy::Decision;
pub use pitcrew_swarm::{Agent, Fault, Roster, relay, runner_names};

pub use crate::context::{ContextQuery, Ranked, Shown};
pub use crate::crew::Crew;
pub use crate::discard::{DiscardRequest, Discarded};
pub use crate::distill::{Distilled, distill};
pub use crate::downstream::{Catalogue, Results};
pub use crate::error::Error;
pub use crate::guard::{Judgement, Trusted};
pub use crate::hooks::{Hook, Released, hook_names};
pub use crate::matrix::Matrix;
pub use crate::onboarding::{
    Choices, Diagnosis, Login, Onboarded, Survey, editor_ids, service_ids,
};
pub use crate::outcome::Outcome;
pub use crate::oversight::{Board, Cleaned, History, HistoryQuery, MetricsReport};
pub use crate::project::Project;
pub use crate::reply::{bounded, bounded_json};
pub use crate::review::Review;
pub use crate::rules::{LearnedRules, Removed, RulesQuery, RulesReport, Taught};
pub use crate::run::{RunReport, RunRequest};
pub use crate::runs::Runs;
pub use crate::serving::{MessageLog, Served, Token};
pub use crate::settings::settings_schema;
pub use crate::specialists::{Answered, Errand, Listing, Progress};
pub use crate::sync::{SyncRequest, Synced};
pub use crate::unattended::{Shift, ShiftReport};
pub use crate::work::{Order, Reviewing};
