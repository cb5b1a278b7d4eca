//! Shows whether a change meets its criteria, and what it breaks, from the result of each test.
//!
//! [`prove`] takes a [`ProofRequest`], which names a base, a head, the criteria and the commands.
//! It reads the two trees through [`Trees`], has commands run through [`Trials`], and gives a
//! [`Proof`]. Those two traits are its only way to git and to a process, so a test can script them.
//! It knows no ticket state, no Matrix store and no sandbox. `examples/embed_evidence.rs`
//! implements both traits for a project that is held in memory.
//!
//! [`Evidence`], [`State`], [`Doubt`] and [`Untested`] are stable. The other items may change in
//! any release, and those that these pages do not show are internal to pitcrew.
//!
//! ```
//! use pitcrew_agent_core::{Criterion, CriterionId, FileChange, RepoPath};
//!
//! let test = "// SHOP-1 AC1\n#[test]\nfn adds() {}\n";
//! let change = [FileChange::new(RepoPath::new("tests/cart.rs").unwrap(), None, Some(test.into()))];
//! let criteria = [Criterion::new(CriterionId(1), "1 and 2 make 3")];
//!
//! let table = pitcrew_evidence::linked_in(&change, &"SHOP-1".parse().unwrap(), &criteria);
//! assert!(pitcrew_evidence::Evidence::table(&table).contains("adds  tests/cart.rs:3"));
//! ```

mod analyses;
mod cache;
mod changed_tests;
mod criteria;
mod details;
mod doubt;
mod explanation;
mod links;
mod names;
mod no_change;
mod probe;
mod product;
mod proof;
mod prove;
mod request;
mod retest;
mod strength;
mod table;
mod traced;
mod trial_run;
mod trials;
mod wording;

pub use pitcrew_checks::Overlay;
pub use pitcrew_ecosystems::runners::Shard;

#[doc(hidden)]
pub use crate::analyses::failed_tests::fail_again;
#[doc(hidden)]
pub use crate::analyses::fresh_clone::judge_fresh_clone;
pub use crate::cache::{KnownControls, KnownStrength, ProofCache};
pub use crate::changed_tests::ChangedTest;
pub use crate::criteria::linked_in;
#[doc(hidden)]
pub use crate::details::Details;
pub use crate::doubt::{Doubt, Untested};
#[doc(hidden)]
pub use crate::explanation::{Explanation, Findings};
pub use crate::probe::{Probe, UnreadableReport};
pub use crate::proof::{CommandVerdict, Failure, Objection, Proof};
pub use crate::prove::prove;
pub use crate::request::{CriterionClaim, ManualSteps, ProofRequest, ProofRules};
pub use crate::table::{Evidence, State};
pub use crate::trial_run::{FailedStep, OutsideCause, RunnerReport, TrialRun};
pub use crate::trials::{Error, Trees, Trial, TrialMode, TrialPurpose, Trials};
