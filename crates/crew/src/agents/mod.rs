//! The built-in agents, one to a file.

mod analyst;
mod developer;
mod refactorer;
mod reviewer;
mod squad;

use pitcrew_agent_core::Ticket;
use pitcrew_downstream::forge::Pull;
use pitcrew_router::{Readiness, Route};

pub(crate) use self::analyst::{Analyst, Asked};
pub(crate) use self::developer::{Developer, Planned};
pub(crate) use self::refactorer::Refactorer;
pub(crate) use self::reviewer::{Reviewed, Reviewer};
pub(crate) use self::squad::Squad;
use crate::settings::Settings;
use crate::{Order, Project};

/// A ticket that has been read and routed.
pub(crate) struct Job {
    pub(crate) project: Project,
    pub(crate) order: Order,
    pub(crate) settings: Settings,
    pub(crate) ticket: Ticket,
    pub(crate) readiness: Readiness,
    pub(crate) route: Route,
    /// Looked up only where the route may be the reviewer's.
    pub(crate) pull: Option<Pull>,
}
