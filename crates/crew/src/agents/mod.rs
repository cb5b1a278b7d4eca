//! The built-in agents, one to a file.

mod analyst;
mod developer;

use pitcrew_agent_core::Ticket;
use pitcrew_router::{Readiness, Route};

pub(crate) use self::analyst::Analyst;
pub(crate) use self::developer::{Developer, Planned};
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
}
