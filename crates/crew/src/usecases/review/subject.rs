//! What is to be reviewed.

use pitcrew_agent_core::{Criterion, TicketKey};
use pitcrew_downstream::forge::Pull;

use crate::runtime::settings::Settings;

/// A pull request or a branch, with the ticket that it is held to.
#[derive(Clone)]
pub(crate) struct ReviewSubject {
    pub(crate) key: Option<TicketKey>,
    pub(crate) criteria: Vec<Criterion>,
    pub(crate) pull: Option<Pull>,
    pub(crate) settings: Settings,
    /// Whether a ticket that has no branch means the one that is checked out.
    pub(crate) may_be_here: bool,
    pub(crate) post: bool,
}
