use pitcrew_agent_core::TicketKey;

/// Why there is no ticket to work on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "there is no ticket {key}.{} Write it in .tickets/{key}.md, or paste it as `text`.",
        nearest.as_ref().map(|key| format!(" Did you mean {key}?")).unwrap_or_default()
    )]
    #[non_exhaustive]
    NotFound { key: TicketKey, nearest: Option<TicketKey> },
    #[error("cannot read {origin}: {cause}")]
    #[non_exhaustive]
    Malformed { origin: String, cause: String },
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
}
