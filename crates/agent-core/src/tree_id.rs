//! The id of a git tree.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// The id of a git tree, which stands for the whole content of a project at one moment.
///
/// Two equal ids mean equal content. The type keeps such an id apart from that of a commit.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TreeId(String);

impl TreeId {
    /// Takes `hex`, which git has given as the id of a tree.
    pub fn new(hex: impl Into<String>) -> Self {
        Self(hex.into())
    }

    /// The id as git writes it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for TreeId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<TreeId> for String {
    fn from(id: TreeId) -> Self {
        id.0
    }
}

impl fmt::Display for TreeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
