//! What can go wrong with a service.

use pitcrew_agent_core::text::{clip, one_line};
use pitcrew_agent_core::{TicketKey, secret};

use crate::Service;

/// Why a service did not give or take what it was asked to. No message holds a token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "there is no ticket {key}.{} Write it in .tickets/{key}.md, paste it as `text`, or set {}.",
        nearest.as_ref().map(|key| format!(" Did you mean {key}?")).unwrap_or_default(),
        Service::variable_for(key)
    )]
    #[non_exhaustive]
    NotFound { key: TicketKey, nearest: Option<TicketKey> },
    #[error(
        "there is no file or folder {path}. Give the path of a spec, or a key such as PROJ-142."
    )]
    #[non_exhaustive]
    NoSpec { path: String },
    #[error("cannot read {origin}: {cause}")]
    #[non_exhaustive]
    Malformed { origin: String, cause: String },
    #[error("{0} is in no online tracker, so it takes no comment.")]
    NoComments(TicketKey),
    #[error("{setting} {fault}")]
    #[non_exhaustive]
    Setting { setting: String, fault: String },
    #[error("{service} answered {status} to {request}{said}. {fix}")]
    #[non_exhaustive]
    Refused { service: &'static str, status: u16, request: String, said: String, fix: String },
    #[error("{service} gave no usable answer to {request}: {cause}. {fix}")]
    #[non_exhaustive]
    Unanswered { service: &'static str, request: String, cause: String, fix: String },
    #[error("the server `{server}` {fault}")]
    #[non_exhaustive]
    Server { server: String, fault: String },
    #[error("the pipeline was not run: {0}.")]
    Pipeline(String),
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
}

impl Error {
    /// For a [`Tracker`](crate::Tracker) that has no ticket with this key.
    pub fn not_found(key: TicketKey) -> Self {
        Self::NotFound { key, nearest: None }
    }

    /// For a `path` that was to hold a spec, and does not exist.
    #[doc(hidden)]
    pub fn no_spec(path: &str) -> Self {
        Self::NoSpec { path: clip(&one_line(&secret::redact(path)), 200).into_owned() }
    }

    /// For a service that could not be reached, or whose answer to `request` was of no use.
    /// `fix` is a whole sentence that says what the user can do.
    pub fn unanswered(service: &'static str, request: &str, cause: &str, fix: &str) -> Self {
        Self::Unanswered {
            service,
            request: request.to_owned(),
            cause: cause.to_owned(),
            fix: fix.to_owned(),
        }
    }

    /// The HTTP status, if a service refused.
    pub fn status(&self) -> Option<u16> {
        if let Self::Refused { status, .. } = self { Some(*status) } else { None }
    }

    /// Whether a service or a server was asked, and did not give what it was asked for.
    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::Unanswered { .. } | Self::Server { .. })
    }

    /// Whether a write that ended so may have been done all the same.
    pub(crate) fn may_have_written(&self) -> bool {
        matches!(self, Self::Refused { status: 500.., .. } | Self::Unanswered { .. })
    }
}
