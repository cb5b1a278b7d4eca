//! The crate alone, on text.
#![allow(clippy::unwrap_used)]

mod changes;
mod evidence;
mod review;
mod tests_kept;
mod thresholds;
