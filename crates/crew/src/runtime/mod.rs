//! What the use cases share: the opened repository, the settings, the guard and confined runs.
//!
//! Nothing here knows a use case.

pub(crate) mod activity;
pub(crate) mod audit;
pub(crate) mod briefing;
pub(crate) mod confined;
pub(crate) mod evidence_page;
pub(crate) mod git_commit;
pub(crate) mod guard;
pub(crate) mod home;
pub(crate) mod hook_state;
pub(crate) mod install;
pub(crate) mod locator;
pub(crate) mod logs;
pub(crate) mod loop_host;
pub(crate) mod pulls;
pub(crate) mod rule_sources;
pub(crate) mod search;
pub(crate) mod services;
pub(crate) mod session;
pub(crate) mod settings;
mod shared_home;
pub(crate) mod shared_install;
pub(crate) mod test_commands;
pub(crate) mod ticket_state;
pub(crate) mod tickets;
pub(crate) mod turns;
pub(crate) mod workspace;
