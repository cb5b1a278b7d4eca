use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::text;

const MAX_LEN: usize = 64;

/// A key such as `PROJ-142`, in capitals. It is safe in a file name, a branch and an argument.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TicketKey(String);

/// Text that is not a [`TicketKey`].
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a ticket key. Write it as letters, a hyphen and a number, such as PROJ-142.")]
pub struct InvalidKey(String);

impl TicketKey {
    /// The key as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for TicketKey {
    type Err = InvalidKey;

    fn from_str(input: &str) -> Result<Self, InvalidKey> {
        let key = input.trim();
        let is_project = |project: &str| {
            project.starts_with(|c: char| c.is_ascii_alphabetic())
                && project.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        let is_number =
            |digits: &str| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit());
        match key.split_once('-') {
            Some((project, number))
                if key.len() <= MAX_LEN && is_project(project) && is_number(number) =>
            {
                Ok(Self(key.to_ascii_uppercase()))
            }
            _ => Err(InvalidKey(text::clip(&crate::secret::redact(key), MAX_LEN).into_owned())),
        }
    }
}

impl fmt::Display for TicketKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
