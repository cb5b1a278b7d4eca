//! Shows whether a change meets its criteria, and what it breaks, from the result of each test.
//! Apart from [`Evidence`], [`State`], [`Doubt`] and [`Untested`], this crate is internal to pitcrew, and its items may
//! change in any release.
//!
//! [`prove`] takes a [`Request`], which names a base, a head, the criteria and the commands. It
//! reads the two trees through [`Trees`], has commands run through [`Trials`], and gives a
//! [`Proof`]. Those two traits are its only way to git and to a process, so a test can script them.
//! It knows no ticket state, no Matrix store and no sandbox.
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
mod criteria;
mod doubt;
mod links;
mod names;
mod no_change;
mod probe;
mod product;
mod proof;
mod prove;
mod retest;
mod run;
mod strength;
mod table;
mod trials;
mod wording;

pub use crate::doubt::{Doubt, Untested};
pub use crate::table::{Evidence, State};
#[doc(hidden)]
pub use crate::{
    analyses::fresh_clone::judge_fresh_clone,
    cache::{Cache, Controls, KnownStrength},
    criteria::linked_in,
    probe::{Probe, UnreadableReport},
    proof::{CommandVerdict, Failure, Objection, Proof},
    prove::{Claim, Manual, Request, Rules, prove},
    run::{Cause, FailedStep, Report, Run},
    trials::{Error, Mode, Purpose, Trees, Trial, Trials},
};
