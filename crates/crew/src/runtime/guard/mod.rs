//! Judges what a coder does, by the built-in policy, the team's policy and the contract.

pub(crate) mod access;
pub(crate) mod action;
pub(crate) mod command;
pub(crate) mod grants;
pub(crate) mod network;
mod policy_context;
