//! The built-in agents, one to a file.

pub(crate) mod analyst;
pub(crate) mod developer;
pub(crate) mod refactorer;
pub(crate) mod reviewer;
pub(crate) mod squad;
