//! The one install of a project from which its tickets start.
//!
//! Dependencies are code that tests run, so no ticket may hand its own to another. The shared install
//! is therefore made in a copy of the base branch, with a home of its own. No ticket's code ever runs
//! there, and no run of a ticket can write there.
//!
//! 1. `update` installs the base's dependencies, unless that has been done. In a compiled language
//!    it then builds them.
//! 2. `copies` gives a ticket the whole install, if that can be moved and is of the ticket's own
//!    base. Otherwise the ticket gets the downloads, and installs for itself. It gets the build in
//!    either case.

mod copies;
mod state;
mod update;

pub(crate) use self::state::{SharedInstall, builds};
