//! Reads from the log of a control run why its tests failed on the base.

use std::cell::LazyCell;
use std::fs;

use pitcrew_agent_core::{secret, text};
use pitcrew_ecosystems::reports::{why_it_did_not_load, why_it_failed};

use super::control_outcome::ControlOutcome;
use crate::links::ReportedTest;
use crate::trial_run::TrialRun;

/// Runners explain their failures last, so only this much of a log's end is searched.
const MAX_SEARCHED_BYTES: usize = 1 << 20;
/// Each costs a search of the log.
const MAX_TESTS: usize = 100;
const MAX_MESSAGE_CHARS: usize = 1200;

/// The message of each test that did not pass in `run`, if the log has one. `controls` and the result
/// name a test by its position among `tests`.
pub(super) fn of(
    run: &TrialRun,
    tests: &[ReportedTest<'_>],
    controls: &[(usize, ControlOutcome)],
) -> Vec<(usize, String)> {
    let log = fs::read(&run.log).unwrap_or_default();
    let log = String::from_utf8_lossy(&log[log.len().saturating_sub(MAX_SEARCHED_BYTES)..]);
    let failed = Vec::from_iter(run.failures().map(|(test, _)| test).take(MAX_TESTS));
    let load_error = LazyCell::new(|| why_it_did_not_load(&log));
    let message = |(at, control): &(usize, ControlOutcome)| {
        let message = match control {
            ControlOutcome::Failed | ControlOutcome::ProgramFailed => {
                why_it_failed(&log, tests[*at].result, &failed)?
            }
            ControlOutcome::NotLoaded => load_error.clone()?,
            _ => return None,
        };
        let message = without_folder_of_copy(message, tests[*at].file());
        Some((*at, text::clip(&secret::redact(&message), MAX_MESSAGE_CHARS).into_owned()))
    };
    controls.iter().take(MAX_TESTS).filter_map(message).collect()
}

/// `message` with its paths given from the top of the project, if it has the whole path of `file`.
fn without_folder_of_copy(message: String, file: Option<&str>) -> String {
    let before = file.and_then(|file| Some(message.split_once(&format!("/{file}"))?.0));
    match before.and_then(|it| it.rsplit([' ', '\n', '(']).next()) {
        Some(top) if top.starts_with('/') => message.replace(&format!("{top}/"), ""),
        _ => message,
    }
}
