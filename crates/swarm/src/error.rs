//! Why an agent's file is rejected, and why a task cannot start.

/// What is wrong with an agent's file.
#[derive(Clone, Debug, thiserror::Error, serde::Serialize)]
#[error("`{field}` {problem}")]
pub struct AgentFileError {
    field: String,
    problem: String,
}

/// Why a task could not start. A task that has started ends with a [`Report`](crate::Report), even
/// if it fails.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "the runner {runner} cannot honour `{field}`: {why}. Change that, or choose another runner."
    )]
    #[non_exhaustive]
    Unhonoured { runner: &'static str, field: &'static str, why: String },
    #[error(
        "{program} is not installed, or not on the PATH. {how}, or set `runners.{runner}.command` in pitcrew's config.json."
    )]
    #[non_exhaustive]
    Missing { runner: &'static str, program: String, how: &'static str },
    #[error("{0}")]
    Unfit(String),
    #[error("the run could not be prepared: {0}. Check that the temp folder can be written.")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
    #[error(transparent)]
    Site(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The error of a `coder` that cannot honour an agent's `field`, and so refuses the task.
    pub fn unhonoured(coder: &'static str, field: &'static str, why: impl Into<String>) -> Self {
        Self::Unhonoured { runner: coder, field, why: why.into() }
    }
}

impl AgentFileError {
    pub(crate) fn new(field: &str, problem: impl Into<String>) -> Self {
        Self { field: field.to_owned(), problem: problem.into() }
    }
}
