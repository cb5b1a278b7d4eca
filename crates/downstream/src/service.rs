//! The list of services, and the row that describes each one for settings, `setup`, `doctor` and errors.

use std::fmt;

use pitcrew_agent_core::{TicketKey, text};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::identity::Identity;
use crate::{Account, ForgeConnector, TrackerConnector};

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
    GitLab => crate::gitlab::ROW,
    Gitea => crate::gitea::ROW,
    Linear => crate::linear::ROW,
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
    /// The path of its API below its address. A user may give the address with it or without.
    pub(crate) api_path: &'static str,
    /// Set if the account of another service works here too.
    pub(crate) shares_account: Option<SharedAccount>,
    /// Gives what stands before a token in `Authorization`, if there is no email address.
    pub(crate) scheme: fn(&str) -> &'static str,
    /// The parameter for the size of a list's pages, and its greatest value.
    pub(crate) page_size: (&'static str, usize),
    pub(crate) identity: Identity,
    /// Says what to do about a refusal with this status, if the usual advice would not help.
    pub(crate) advice: fn(&Account, u16) -> Option<&'static str>,
    pub(crate) forge: Option<&'static dyn ForgeConnector>,
    pub(crate) tracker: Option<&'static dyn TrackerConnector>,
}

/// The other service, and a function from an account there to this service's address, if that follows.
pub(crate) type SharedAccount = (Service, fn(&Account) -> Option<Url>);

impl Row {
    /// The base for a service's row, so that it names only what it has.
    pub(crate) const USUAL: Self = Self {
        id: "",
        name: "",
        url_variable: "",
        token_variables: &[],
        email_variable: None,
        public_site: None,
        api_path: "",
        shares_account: None,
        scheme: |_| "Bearer ",
        page_size: ("per_page", 100),
        identity: Identity::At("user", "login"),
        advice: |_, _| None,
        forge: None,
        tracker: None,
    };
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
        let id = if id.eq_ignore_ascii_case("forgejo") { "gitea" } else { id };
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
        let row =
            tracker_rows().find(|row| row.tracker.is_some_and(|tracker| tracker.may_have(key)));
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

/// The built-in online trackers, in the order in which to ask them. Forges come before the trackers
/// that take keys of any form. Only Jira comes before all but GitHub, since its users may have a project
/// named `GL` or `GT`.
pub fn trackers() -> impl Iterator<Item = &'static dyn TrackerConnector> {
    tracker_rows().filter_map(|row| row.tracker)
}

fn tracker_rows() -> impl Iterator<Item = &'static Row> {
    let mut services = Service::ALL.to_vec();
    services
        .sort_by_key(|it| (*it != Service::GitHub, *it != Service::Jira, it.row().forge.is_none()));
    services.into_iter().map(Service::row)
}
