//! The list of services, and the row that describes each one for settings, `setup`, `doctor` and errors.

use std::fmt;

use pitcrew_agent_core::{TicketKey, text};
use serde::{Deserialize, Serialize};

use crate::{ForgeConnector, TrackerConnector};

macro_rules! services {
    ($($service:ident => $row:path,)*) => {
        /// The services that are spoken to over REST.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "they are names")]
        pub enum Service {
            $($service,)*
        }

        impl Service {
            /// Each of them.
            pub const ALL: &[Self] = &[$(Self::$service,)*];

            pub(crate) fn row(self) -> &'static Row {
                match self {
                    $(Self::$service => &$row,)*
                }
            }
        }
    };
}

services! {
    Jira => crate::jira::ROW,
    Confluence => crate::confluence::ROW,
    GitHub => crate::github::ROW,
    Sonar => crate::sonar::ROW,
}

/// All that the rest of pitcrew needs to know about one service.
pub(crate) struct Row {
    /// Its key in the user's config, and its name in `setup --service`.
    pub(crate) id: &'static str,
    pub(crate) name: &'static str,
    pub(crate) url_variable: &'static str,
    /// The first is the one that errors name.
    pub(crate) token_variables: &'static [&'static str],
    /// Set if the hosted edition wants an email address beside the token.
    pub(crate) email_variable: Option<&'static str>,
    /// Set if there is a public site, so that a token alone configures the service.
    pub(crate) public_site: Option<PublicSite>,
    /// Set if the account of another service works here too. On Cloud, this service is then at the
    /// given path below that service's address.
    pub(crate) shares_account: Option<(Service, &'static str)>,
    /// The path that says whose token it is, and the field of its answer that has the name.
    pub(crate) identity: (&'static str, &'static str),
    pub(crate) forge: Option<&'static dyn ForgeConnector>,
    pub(crate) tracker: Option<&'static dyn TrackerConnector>,
}

/// The site that a service is at unless the user names another.
pub(crate) struct PublicSite {
    pub(crate) url: &'static str,
    /// Who needs to name another, for the question that `setup` asks.
    pub(crate) exception: &'static str,
}

impl Service {
    /// The service with this id, in any letter case.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|service| service.id().eq_ignore_ascii_case(id))
    }

    /// All ids as a choice in a sentence: "a, b or c".
    pub fn choices() -> String {
        text::one_of(Self::ALL.iter().map(|service| service.id()))
    }

    /// Its key in the user's config.
    pub fn id(self) -> &'static str {
        self.row().id
    }

    /// The variable that holds its address.
    pub fn url_variable(self) -> &'static str {
        self.row().url_variable
    }

    /// The variables that may hold its token.
    pub fn token_variables(self) -> &'static [&'static str] {
        self.row().token_variables
    }

    /// The variable that holds the user's email address, if the service may want one.
    pub fn email_variable(self) -> Option<&'static str> {
        self.row().email_variable
    }

    /// Says who needs to give an address, if most users need none.
    pub fn url_hint(self) -> Option<&'static str> {
        Some(self.row().public_site.as_ref()?.exception)
    }

    pub(crate) fn name(self) -> &'static str {
        self.row().name
    }

    /// The variable to set so that the ticket `key` is looked for online.
    pub(crate) fn variable_for(key: &TicketKey) -> &'static str {
        let mut rows = Self::ALL.iter().rev().map(|service| service.row());
        let row = rows.find(|row| row.tracker.is_some_and(|tracker| tracker.may_have(key)));
        let row = row.unwrap_or(Self::ALL[0].row());
        if row.public_site.is_some() { row.token_variables[0] } else { row.url_variable }
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The built-in forges.
pub fn forges() -> impl Iterator<Item = &'static dyn ForgeConnector> {
    Service::ALL.iter().filter_map(|service| service.row().forge)
}

/// The built-in online trackers, in the order in which to ask them. That is from the end of the
/// list of services, because the first one takes keys of any form.
pub fn trackers() -> impl Iterator<Item = &'static dyn TrackerConnector> {
    Service::ALL.iter().rev().filter_map(|service| service.row().tracker)
}
