//! What pitcrew did, as JSON lines with no credentials in them.
//!
//! Each [`Event`] goes to an [`AuditSink`]. The [`Log`] is the sink that keeps them, and it gives a
//! [`Summary`] or the [`Metrics`] of those that pass a [`Filter`].
//!
//! ```
//! use pitcrew_audit::{AuditSink, Event, Filter, Log};
//!
//! let folder = tempfile::tempdir()?;
//! let log = Log::at(folder.path().join("audit.jsonl"));
//! log.record(Event::new("git", "fetch", "git fetch https://ci:hunter22@example.com/shop"));
//!
//! let summary = log.summarize(&Filter::default())?;
//! assert_eq!(summary.latest[0].detail, "git fetch https://ci:[redacted]@example.com/shop");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod event;
mod log;
mod metrics;
mod summary;

pub use event::{AuditSink, Event, Usage};
pub use log::Log;
pub use metrics::{Figures, Metrics};
pub use summary::{Filter, Summary, Total};
