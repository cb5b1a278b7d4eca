//! The errors of this crate.

/// Why rules could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "{origin} names the rules file {name:?}, which is not there. Correct or remove the name."
    )]
    #[non_exhaustive]
    Missing { origin: String, name: String },
    #[error(
        "{origin} names {name:?}, which is outside the project. Copy the rules into the project."
    )]
    #[non_exhaustive]
    Outside { origin: String, name: String },
    #[error("the rule is empty. Say in one sentence what to do or avoid.")]
    EmptyRule,
    #[error(
        "the pattern cannot be used: {0}\nWrite a regular expression, with a backslash before any literal ( [ or *."
    )]
    Pattern(String),
    #[error("there is no learned rule {0:?}. List the rules to see their ids.")]
    UnknownId(String),
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
}
