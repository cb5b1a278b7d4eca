//! The build loop: plan, prompt, check, repair, commit and publish. Every verdict comes from what git
//! sees and from the project's own commands, and none from what a coder says.
//!
//! A [`BuildLoop`] works at a [`Site`], and asks its [`Host`] for the team's settings and for confined
//! runs. It keeps two records. The [`Store`] is in Matrix Builder's format, and may lie where a coder
//! can write. The ledger lies where a coder cannot, and holds all that a verdict rests on.
//!
//! ```
//! use pitcrew_matrix_loop::Store;
//!
//! let folder = tempfile::tempdir()?;
//! let preview = Store::at(folder.path()).preview("Create a simple Hello World website")?;
//! assert_eq!(preview.batch_id, "bat-d2e013fc5fd1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adopt;
mod allow;
mod boundary;
mod build_loop;
mod change;
mod check;
mod coder;
mod commit;
mod contract;
mod error;
mod host;
mod idea;
mod ids;
mod ledger;
mod overview;
mod plan;
mod pre_commit;
mod progress;
mod prompt;
mod publish;
mod repair;
mod standing;
mod store;
mod timeline;
mod trials;

pub use allow::{AllowRequest, Allowed};
pub use boundary::Boundary;
pub use build_loop::{Assignment, BuildLoop, Site};
pub use check::{CheckRequest, Status, Verdict};
pub use commit::{CommitRequest, Committed};
use contract::Contract;
pub use contract::Terms;
pub use contract::commands::infer as infer_commands;
pub use error::Error;
pub use host::{Host, HostError};
pub use idea::Initialized;
pub use overview::{Overview, Stage};
#[doc(inline)]
pub use pitcrew_ecosystems::tools::own_source_first;
#[doc(inline)]
pub use pitcrew_evidence::{Doubt, Evidence, State};
pub use plan::Planned;
pub use progress::Progress;
pub use prompt::{Prompt, PromptRequest};
pub use publish::{PublishRequest, Published};
pub use repair::{Repair, RepairRequest};
pub use standing::{Proposal, Standing};
pub use store::{Store, is_own_file};
pub use timeline::Timeline;
