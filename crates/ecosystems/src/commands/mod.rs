//! The commands that install and test a project.

pub(crate) struct Commands {}
