//! The questions that are asked of a change, one to a file.

pub(crate) mod control;
pub(crate) mod failures;
pub(crate) mod lost_tests;
mod output;
mod verdict;
