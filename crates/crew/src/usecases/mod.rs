//! One module for each thing that a user can ask for.
//!
//! A use case is a module of functions, and each function takes only what it needs. One that takes
//! just a `Workspace` can neither run a command nor ask a service; that takes the `Backends`.

pub(crate) mod build_loop;
pub(crate) mod clean;
pub(crate) mod context;
pub(crate) mod discard;
pub(crate) mod distill;
pub(crate) mod doctor;
pub(crate) mod exec;
pub(crate) mod history;
pub(crate) mod hooks;
pub(crate) mod markdown_agents;
pub(crate) mod other_servers;
pub(crate) mod prepare;
pub(crate) mod publish;
pub(crate) mod report;
pub(crate) mod review;
pub(crate) mod rules;
pub(crate) mod setup;
pub(crate) mod status;
pub(crate) mod sync;
pub(crate) mod trust;
pub(crate) mod unattended;
pub(crate) mod verify;
pub(crate) mod work;
