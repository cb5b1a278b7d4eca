//! The team's rules for a piece of work: those in its rules files, and those it has taught pitcrew.
//!
//! A [`RuleSource`] adds to a [`RuleSet`] what applies to some paths, and says why. [`RuleFiles`]
//! reads the files that AI editors use, and [`Learned`] keeps rules taken from feedback.
//!
//! ```
//! use pitcrew_rules::{RuleFiles, RuleSet, Selection};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("AGENTS.md"), "Never unwrap.\n")?;
//! std::fs::write(folder.path().join("CLAUDE.md"), "Never unwrap.\n")?;
//!
//! let root = pitcrew_storage::Root::open(folder.path())?;
//! let files = RuleFiles::find(root, &[], &Selection::Known)?;
//! let set = RuleSet::gather(&[&files], &[])?;
//! assert_eq!(set.applied.len(), 1);
//! assert_eq!(set.others[0].why, "its text is already in AGENTS.md");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod condition;
mod error;
mod files;
mod imports;
mod known;
mod learned;
mod passages;
mod set;

pub use error::Error;
pub use files::{RuleFiles, Selection};
pub use learned::{Learned, LearnedRule, TeachOutcome};
pub use set::{Rule, RuleSet, RuleSource, UnappliedRule};

// Earlier names, which stay for the code that uses them.
#[doc(hidden)]
pub use TeachOutcome as Lesson;
#[doc(hidden)]
pub use UnappliedRule as Other;
