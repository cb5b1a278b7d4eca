//! The build loop: plan, prompt, check, repair, commit and publish. Every verdict comes from what
//! git sees and from the project's own commands, and none from what a coder says.
//!
//! A [`BuildLoop`] works at a [`LoopLocation`], and asks its [`Host`] for the team's settings and
//! for confined runs. It keeps two records. The [`Store`] is in Matrix Builder's format, and may
//! lie where a coder can write. The ledger lies where a coder cannot, and holds all that a verdict
//! rests on. `examples/embed_loop.rs` takes one change from its plan to its commit with a host of
//! its own.
//!
//! ```
//! use pitcrew_matrix_loop::Store;
//!
//! let folder = tempfile::tempdir()?;
//! let preview = Store::at(folder.path()).preview("Create a simple Hello World website")?;
//! assert_eq!(preview.batch_id, "bat-d2e013fc5fd1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allow;
mod blocks;
mod boundary;
mod build_loop;
mod bundle;
mod change;
mod check;
mod coder;
mod commands;
mod commit;
mod contract;
mod doubts;
mod draft;
mod error;
mod exceptions;
mod explained;
mod file_names;
mod goal;
mod helper_file;
mod history;
mod host;
mod ids;
mod init;
mod instructions;
mod issue;
mod ledger;
mod location;
mod named_evidence;
mod overview;
mod paths;
mod plan;
mod progress;
mod prompt;
mod proposal;
mod publish;
mod repair;
mod restore;
mod resume;
mod seals;
mod store;
mod summary;
mod tampering;
mod timeline;
mod trailers;
mod trials;
mod verdict;
mod verify;
mod widen;

pub use allow::{AllowRequest, Allowed};
pub use boundary::Boundary;
pub use build_loop::BuildLoop;
pub use check::CheckRequest;
pub use commands::infer as infer_commands;
pub use commit::{CommitRequest, Committed};
pub use contract::ContractSettings;
pub use error::{Error, HostError};
#[doc(hidden)]
pub use explained::Explained;
pub use file_names::is_own_file;
pub use host::Host;
pub use init::Initialized;
pub use location::{LoopLocation, TicketSandbox};
pub use overview::{Overview, Stage};
#[doc(hidden)]
pub use pitcrew_ecosystems::runners::Shard;
#[doc(inline)]
pub use pitcrew_ecosystems::tools::own_source_first;
#[doc(inline)]
pub use pitcrew_evidence::{Doubt, Evidence, State};
pub use plan::Planned;
pub use progress::Progress;
pub use prompt::{Prompt, PromptRequest};
pub use proposal::Proposal;
pub use publish::{PublishRequest, Published};
pub use repair::{Repair, RepairRequest};
pub use store::Store;
pub use summary::CheckSummary;
pub use timeline::Timeline;
#[doc(hidden)]
pub use trials::{copy::GiveInstall, copy::lock as lock_copy, host::TrialHost, prepare_copy};
pub use verdict::{Status, Verdict};
#[doc(hidden)]
pub use verify::parts::{Part, PartWritten, run_shard};
#[doc(hidden)]
pub use verify::request::{BranchChange, VerifyRules, Waiver};
pub use verify::verification::Verification;
#[doc(hidden)]
pub use verify::verify;

// The names under which these types were released.
#[doc(hidden)]
pub use CheckSummary as Standing;
#[doc(hidden)]
pub use ContractSettings as Terms;
#[doc(hidden)]
pub use LoopLocation as Site;
#[doc(hidden)]
pub use TicketSandbox as Assignment;
