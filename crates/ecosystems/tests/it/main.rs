//! The crate alone, on text. The tests of the binary run the real programs.
#![allow(clippy::unwrap_used)]

mod commands;
mod reports;
mod source;
mod tools;
