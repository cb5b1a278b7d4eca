//! The folders and variables that tools use.

pub(crate) struct Tools {}
