//! The crate alone, on text. The tests of the binary run the real programs.
#![allow(clippy::unwrap_used)]

mod code;
mod commands;
mod reports;
mod shards;
mod source;
mod tools;
