use pitcrew_agent_core::TicketKey;

/// Why a service did not give or take what it was asked to. No message holds a token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "there is no ticket {key}.{} Write it in .tickets/{key}.md, paste it as `text`, or set {}.",
        nearest.as_ref().map(|key| format!(" Did you mean {key}?")).unwrap_or_default(),
 if key.issue_number().is_some() { "GITHUB_TOKEN" } else { "JIRA_URL" }
    )]
    #[non_exhaustive]
    NotFound { key: TicketKey, nearest: Option<TicketKey> },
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
    /// The HTTP status, if a service refused.
    pub fn status(&self) -> Option<u16> {
        if let Self::Refused { status, .. } = self { Some(*status) } else { None }
    }

    /// Whether a service or a server was asked, and did not give what it was asked for.
    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::Unanswered { .. } | Self::Server { .. })
    }

    /// Whether a write that ended so may have been done all the same.
    pub(crate) fn leaves_doubt(&self) -> bool {
        matches!(self, Self::Refused { status: 500.., .. } | Self::Unanswered { .. })
    }
}
