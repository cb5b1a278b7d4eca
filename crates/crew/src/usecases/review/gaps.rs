//! A review goes on without a part that it cannot get, and says what it has left out.

use crate::error::Error;

/// The `part`, or an empty one after a line in `gaps` that says why `what` is missing.
pub(super) fn or_gap<T: Default>(part: Result<T, Error>, what: &str, gaps: &mut Vec<String>) -> T {
    part.map_err(|error| gaps.push(format!("{what} could not be read: {error}")))
        .unwrap_or_default()
}
