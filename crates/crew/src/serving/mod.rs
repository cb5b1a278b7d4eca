//! What a server needs beyond the use cases.

pub(crate) mod in_flight;
pub(crate) mod message_log;
pub(crate) mod projects;
pub(crate) mod reply;
pub(crate) mod token;
