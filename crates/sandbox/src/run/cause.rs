//! Whether confinement, and not the code, is the likely cause of a failed run.

use std::fmt;

/// What confinement kept from a run that then failed. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LikelyCause {
    cause: String,
    remedy: String,
}

impl LikelyCause {
    /// The sentence that names the setting, or another way on.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }
}

impl fmt::Display for LikelyCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}
