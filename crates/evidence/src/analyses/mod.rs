//! The questions that are asked of a change, one to a file.

mod base_messages;
mod comparison;
pub(crate) mod control;
pub(crate) mod control_outcome;
pub(crate) mod examples;
pub(crate) mod failed_tests;
pub(crate) mod failures;
pub(crate) mod fresh_clone;
pub(crate) mod gone_tests;
pub(crate) mod lost_tests;
pub(crate) mod mutation;
pub(crate) mod old_tests;
mod output;
pub(crate) mod reach;
pub(crate) mod repeat;
mod results;
pub(crate) mod shortcuts;
mod silenced_tests;
pub(crate) mod solo;
pub(crate) mod stub;
pub(crate) mod test_data;
