//! The CI side of `pitcrew verify`. This crate is internal to pitcrew, and may change in any release.
//!
//! [`detect`] reads the variables of a CI system and gives a [`CiJob`], which says what is to be
//! judged against what. The verdict comes back as a [`Report`]. The job shows it in the system's own
//! way, and a [`Format`] turns it into a file. Names and messages in a report come from the code that
//! was checked, so every format keeps them as text.
//!
//! ```
//! use pitcrew_ci::{Entry, Format, Level, Report};
//!
//! let message = "`adds` is switched off".to_owned();
//! let entry = Entry { level: Level::Blocking, message, ..Entry::default() };
//! let report = Report { is_passed: false, entries: vec![entry], ..Report::default() };
//! assert!(Format::Junit.render(&report).contains("<failure message=\"`adds` is switched off\""));
//! ```

mod closing;
mod error;
mod formats;
mod job;
mod report;
mod systems;

pub use crate::error::Error;
pub use crate::formats::Format;
pub use crate::job::CiJob;
pub use crate::report::{Case, CaseGroup, CaseOutcome, Entry, Level, Report};
pub use crate::systems::{closed_issues, detect};
