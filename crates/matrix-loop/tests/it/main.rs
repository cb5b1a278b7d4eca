//! The loop alone, with a fake host, on real git repositories.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod allow;
mod check;
mod commit;
mod evidence;
mod failures;
mod host;
mod plan;
mod prompt;
mod publish;
mod repair;
mod session;
