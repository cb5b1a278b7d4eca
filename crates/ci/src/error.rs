//! What can go wrong in reading a CI job, or in writing to it.

use std::io;

/// Why a CI job cannot be read or told of a verdict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The job holds secrets that the checked code must not get.
    #[error(
        "This job was started by `pull_request_target`, which would run a fork's code with the \
         repository's secrets. Start it with `pull_request` instead."
    )]
    PrivilegedEvent,
    /// The description of what started the job is missing or damaged.
    #[error(
        "The event that started this job cannot be read from {variable}: {cause}. If this is not a \
         CI job, unset {marker}. In a container, mount that file and pass the variable on."
    )]
    Event {
        /// The variable that names the event's file.
        variable: &'static str,
        /// The variable that says that this is a CI job.
        marker: &'static str,
        /// What is wrong.
        cause: String,
    },
    /// A value is not of the kind that the CI system gives.
    #[error(
        "{name} is `{value}`, which is not {expected}. Leave that value as the CI system sets it."
    )]
    Value {
        /// The variable, or the field of the event.
        name: String,
        /// The start of its value.
        value: String,
        /// What it should be.
        expected: &'static str,
    },
    /// The verdict could not be shown.
    #[error("The verdict could not be written to {place}: {cause}. Let the job write there.")]
    Write {
        /// The log, or the file of the summary.
        place: String,
        /// What the system said.
        cause: io::Error,
    },
}
