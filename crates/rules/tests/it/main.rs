//! Rules files and feedback in, rule sets out.
#![allow(clippy::unwrap_used)]

mod files;
mod learned;
