//! The key that names a ticket, and how to find one in a branch's name.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::text;

const MAX_LEN: usize = 64;
/// How the key of a GitHub issue starts.
const ISSUE: &str = "GH-";
/// A branch with one of these words is about a ticket, but is not where its work goes on.
const SET_ASIDE: &[&str] = &["ARCHIVE", "BACKPORT", "BACKUP", "REVERT"];

/// A key such as `PROJ-142`, in capitals. It is safe in a file name, a branch and an argument.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TicketKey(String);

/// Text that is not a [`TicketKey`].
#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not a ticket key. Write it as letters, a hyphen and a number, such as PROJ-142, or as #12 for an issue of the forge."
)]
pub struct InvalidKey(String);

impl TicketKey {
    /// The key as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The number of the GitHub issue that it stands for: `GH-12`, which may be written `#12`.
    pub fn issue_number(&self) -> Option<u64> {
        self.0.strip_prefix(ISSUE)?.parse().ok()
    }

    /// The first word of `branch` that has the form of a key.
    pub fn in_branch(branch: &str) -> Option<Self> {
        let words: Vec<_> = branch.split(['/', '-']).collect();
        let keys = words
            .windows(2)
            .filter_map(|pair| format!("{}-{}", pair[0], pair[1].split('_').next()?).parse().ok());
        keys.into_iter().find(|key: &Self| key.is_in_branch(branch))
    }

    /// Whether `branch` is for this ticket: `bug/fl-12-login` is for `FL-12`, and `bug/FL-123` is not.
    pub fn is_in_branch(&self, branch: &str) -> bool {
        let branch = branch.to_ascii_uppercase();
        let is_set_aside = branch.split(['/', '-', '_']).any(|word| SET_ASIDE.contains(&word));
        let is_whole = |(start, key): (usize, &str)| {
            !branch[..start].ends_with(char::is_alphanumeric)
                && !branch[start + key.len()..]
                    .starts_with(|c: char| c.is_alphanumeric() || c == '.')
        };
        !is_set_aside && branch.match_indices(self.as_str()).any(is_whole)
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
        if is_number(key.trim_start_matches('#')) && key.len() + ISSUE.len() <= MAX_LEN {
            return Ok(Self(format!("{ISSUE}{}", key.trim_start_matches('#'))));
        }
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
