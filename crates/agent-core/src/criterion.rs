//! A ticket's acceptance criteria, and their ids.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How the criterion of a bug report starts. The report's title follows.
const FAULT: &str = "The reported fault no longer happens: ";
/// How the criterion of a request with an example starts. The request's title follows.
const REQUEST: &str = "The request works as its example shows: ";

/// One thing that must be true when a ticket is done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Criterion {
    /// Its id, which outlives edits to the ticket.
    pub id: CriterionId,
    /// The ticket's own words, on one line. A report that lists no criteria has one sentence that
    /// quotes its title.
    pub text: String,
}

impl Criterion {
    /// A criterion with this id and text.
    pub fn new(id: CriterionId, text: impl Into<String>) -> Self {
        Self { id, text: text.into() }
    }

    /// The text of the one criterion of the bug report `title`.
    #[doc(hidden)]
    pub fn text_for_fault(title: &str) -> String {
        format!("{FAULT}\"{title}\"")
    }

    /// The text of the one criterion of the request `title`, which gives an example.
    #[doc(hidden)]
    pub fn text_for_request(title: &str) -> String {
        format!("{REQUEST}\"{title}\"")
    }

    /// Whether `text` is one of those two. The title in it names the ticket, and its words say
    /// nothing about what a test must do.
    #[doc(hidden)]
    pub fn stands_for_ticket(text: &str) -> bool {
        text.starts_with(FAULT) || text.starts_with(REQUEST)
    }
}

/// `AC1`, `AC2` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct CriterionId(pub u32);

impl fmt::Display for CriterionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AC{}", self.0)
    }
}

impl From<CriterionId> for String {
    fn from(id: CriterionId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for CriterionId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let number = id.strip_prefix("AC").and_then(|number| number.parse().ok());
        number.map(Self).ok_or_else(|| format!("{id:?} is not a criterion id such as AC1"))
    }
}
