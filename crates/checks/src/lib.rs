//! What can be told about a change without running anything.
//!
//! A [`Check`] turns a change into findings. [`STANDARD`] has those that need no settings;
//! [`Dependencies`], [`Patterns`] and [`Api`] take a project's own, and [`review`] weighs them for a reviewer.
//! [`runs`] reads what a test command printed,
//! and [`reports`] what became of each test. [`Tags`], [`declarations`] and [`overlay`] find tests in source.
//!
//! ```
//! use pitcrew_agent_core::{FileChange, RepoPath};
//!
//! let (before, after) = ("it('adds', f)", "it.skip('adds', f)");
//! let path = RepoPath::new("cart.test.ts").unwrap();
//! let change = [FileChange::new(path, Some(before.into()), Some(after.into()))];
//!
//! let findings = pitcrew_checks::inspect(&change, &[]);
//! assert_eq!((findings[0].rule.as_str(), findings[0].line), ("test-skipped", Some(1)));
//! ```

mod api;
mod dependencies;
mod leftovers;
mod lines;
mod review;
pub mod runs;
mod scripts;
mod secrets;
mod settings;
mod tags;
mod tests_kept;
mod thresholds;

use pitcrew_agent_core::{FileChange, Finding};
use pitcrew_ecosystems::regex;
use rayon::prelude::*;

pub use api::Api;
pub use dependencies::{Dependencies, is_lockfile, is_manifest};
pub use lines::Patterns;
pub use pitcrew_ecosystems::reports;
#[doc(inline)]
pub use pitcrew_ecosystems::source::{Declaration, Overlay, declarations, folded, overlay};
pub use review::review;
pub use scripts::Scripts;
pub use tags::Tags;

/// One way of looking at a change.
pub trait Check: Sync {
    /// What is wrong with `change`. The same change always gives the same findings.
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding>;
}

/// Every check that needs no settings.
pub const STANDARD: &[&dyn Check] =
    &[&secrets::Secrets, &lines::Conflicts, &tests_kept::TestsKept, &settings::Settings];

/// The findings of the [`STANDARD`] checks and then of a project's `own`, which all run at once.
pub fn inspect(change: &[FileChange], own: &[&dyn Check]) -> Vec<Finding> {
    STANDARD.par_iter().chain(own).flat_map_iter(|check| check.inspect(change)).collect()
}

/// Secrets, conflict markers, tampered tests and weakened settings: the first four of [`STANDARD`].
pub fn standard() -> [&'static dyn Check; 4] {
    std::array::from_fn(|index| STANDARD[index])
}

/// The first of those alone.
pub fn secrets() -> &'static dyn Check {
    &secrets::Secrets
}
