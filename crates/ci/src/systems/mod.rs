//! The CI systems that pitcrew knows. Each has one file, and one entry in [`SYSTEMS`].

mod github;
mod gitlab;
mod system;
mod values;

pub(crate) use self::system::System;
use self::values::Variables;
use crate::error::Error;
use crate::job::CiJob;

const SYSTEMS: &[&System] = &[&github::SYSTEM, &gitlab::SYSTEM];

/// The issues that the `description` of a pull request closes, for a caller that is in no CI job.
pub fn closed_issues(description: &str) -> Vec<u64> {
    crate::closing::issues(description, &github::SYSTEM.closing, None)
}

/// The CI job that this process runs in, if any. `variable` looks up an environment variable.
pub fn detect(variable: &dyn Fn(&str) -> Option<String>) -> Result<Option<CiJob>, Error> {
    let variables = Variables(variable);
    let is_running = |system: &&&System| variables.text(system.marker).as_deref() == Some("true");
    SYSTEMS.iter().find(is_running).map(|system| (system.read)(&variables)).transpose()
}
