//! The vocabulary, as other crates use it.
#![allow(clippy::unwrap_used)]

mod document;
mod secret;
mod words;
