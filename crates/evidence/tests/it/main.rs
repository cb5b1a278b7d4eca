//! Proofs of changes whose trees and runs are scripted.

#![allow(clippy::unwrap_used)]

mod control;
mod failures;
mod script;
#[cfg(unix)]
mod shards;
mod stubs;
