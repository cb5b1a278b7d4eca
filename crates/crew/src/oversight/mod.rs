//! Letting a person see what has happened, and tidy up after it.

mod clean;
mod history;
mod report;
mod status;

pub use self::clean::Cleaned;
pub use self::history::{History, HistoryQuery, MetricsReport};
pub use self::status::Board;
