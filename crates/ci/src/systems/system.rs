//! What pitcrew needs to know about a CI system.

use std::io::Write;

use super::values::Variables;
use crate::closing::ClosingSyntax;
use crate::error::Error;
use crate::job::CiJob;
use crate::report::Report;

type Announce = fn(&CiJob, &Report, &mut dyn Write) -> Result<(), Error>;

/// One CI system.
#[derive(Debug)]
pub(crate) struct System {
    pub(crate) name: &'static str,
    /// The variable that is `true` in its jobs.
    pub(crate) marker: &'static str,
    pub(super) read: fn(&Variables) -> Result<CiJob, Error>,
    pub(crate) closing: ClosingSyntax,
    pub(crate) full_history_advice: &'static str,
    /// Shows a verdict, if the system has a way besides the log and the job's files.
    pub(crate) announce: Option<Announce>,
    /// Changes whatever the system would obey in its log. The text has no control characters but
    /// line feeds and tabs.
    pub(crate) break_commands: fn(&str) -> String,
}
