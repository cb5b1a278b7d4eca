//! Where each service is, and with which token. Both come from the user, never from a repository.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use pitcrew_agent_core::secret::Secret;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, Observer};

const DEFAULT_TIMEOUT: u64 = 20;
const TIMEOUT_VARIABLE: &str = "PITCREW_SERVICE_TIMEOUT";
pub(crate) const GITHUB_API: &str = "https://api.github.com/";

/// The services that are spoken to over REST.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are names")]
pub enum Service {
    Jira,
    Confluence,
    GitHub,
    Sonar,
}

/// The `services` of the user's config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedAccounts(BTreeMap<Service, Saved>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Saved {
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<Secret>,
    /// The MCP server to read Jira through.
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
}

/// The user's environment, over what they have saved.
#[derive(Clone)]
pub struct Accounts {
    saved: SavedAccounts,
    variables: BTreeMap<String, String>,
    pub(crate) observer: Observer,
}

/// One service's address and credentials.
#[derive(Clone)]
pub struct Account {
    pub(crate) service: Service,
    /// It ends in a slash.
    pub(crate) url: Url,
    pub(crate) email: Option<String>,
    pub(crate) token: Option<Secret>,
    /// Every service's token, since one may have been pasted into another.
    pub(crate) secrets: Vec<Secret>,
    pub(crate) timeout: Duration,
    pub(crate) observer: Observer,
}

impl Service {
    /// Each of them.
    pub const ALL: &[Self] = &[Self::Jira, Self::Confluence, Self::GitHub, Self::Sonar];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Jira => "Jira",
            Self::Confluence => "Confluence",
            Self::GitHub => "GitHub",
            Self::Sonar => "SonarQube",
        }
    }

    /// The variable that holds its address.
    pub fn url_variable(self) -> &'static str {
        match self {
            Self::Jira => "JIRA_URL",
            Self::Confluence => "CONFLUENCE_URL",
            Self::GitHub => "GITHUB_API_URL",
            Self::Sonar => "SONAR_HOST_URL",
        }
    }

    /// Those that may hold its token.
    pub fn token_variables(self) -> &'static [&'static str] {
        match self {
            Self::Jira => &["JIRA_API_TOKEN"],
            Self::Confluence => &["CONFLUENCE_API_TOKEN"],
            Self::GitHub => &["GITHUB_TOKEN", "GH_TOKEN"],
            Self::Sonar => &["SONAR_TOKEN"],
        }
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl SavedAccounts {
    /// Whether nothing is saved.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps an account in place of the service's last one. GitHub needs no `url`.
    pub fn put(
        &mut self,
        service: Service,
        url: Option<String>,
        email: Option<String>,
        token: Option<Secret>,
    ) {
        let saved = self.0.entry(service).or_default();
        *saved = Saved { url, email, token, via: saved.via.take() };
    }

    /// Forgets a service's.
    pub fn remove(&mut self, service: Service) {
        self.0.remove(&service);
    }

    /// The tokens.
    pub fn secrets(&self) -> impl Iterator<Item = Secret> {
        self.0.values().filter_map(|saved| saved.token.clone())
    }
}

impl Accounts {
    /// `observer` is told of every request and tool call.
    pub fn new(
        saved: SavedAccounts,
        environment: impl IntoIterator<Item = (String, String)>,
        observer: Observer,
    ) -> Self {
        let set = environment.into_iter().filter(|(_, value)| !value.trim().is_empty());
        Self { saved, variables: set.collect(), observer }
    }

    /// An environment variable that is not blank.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|value| value.trim())
    }

    /// The MCP server that the user wants Jira read through.
    pub fn jira_via(&self) -> Option<&str> {
        self.saved.0.get(&Service::Jira)?.via.as_deref()
    }

    /// The account at `service`, unless that is not configured.
    pub fn at(&self, service: Service) -> Result<Option<Account>, Error> {
        let saved = self.saved.0.get(&service).cloned().unwrap_or_default();
        let parse = |url: &str| address(url, service.url_variable());
        let usual = (service == Service::GitHub).then_some(GITHUB_API);
        let saved_url = saved.url.as_deref().or(usual).map(parse).transpose()?;
        let url =
            self.variable(service.url_variable()).map(parse).transpose()?.or(saved_url.clone());

        // A saved token was given for the saved address alone.
        let is_as_saved = saved_url.map(|it| it.origin()) == url.as_ref().map(Url::origin);
        let saved = if is_as_saved { saved } else { Saved::default() };
        let token = service.token_variables().iter().find_map(|name| self.variable(name));
        let token = token.map(Secret::new).or(saved.token);
        let email = self.variable("JIRA_EMAIL").map(str::to_owned).or(saved.email);
        let email = email.filter(|_| matches!(service, Service::Jira | Service::Confluence));

        let (url, email, token) = match (service, url) {
            (Service::Confluence, url) if token.is_none() => match (url, self.at(Service::Jira)?) {
                (Some(url), Some(jira)) => (url, jira.email, jira.token),
                (Some(url), None) => (url, None, None),
                // On Cloud, one site has both.
                (None, Some(jira)) if jira.email.is_some() => {
                    (jira.join("wiki/"), jira.email, jira.token)
                }
                (None, _) => return Ok(None),
            },
            (Service::GitHub, _) if token.is_none() => return Ok(None),
            (_, Some(url)) => (url, email, token),
            (_, None) => return Ok(None),
        };
        let (timeout, observer) = (self.timeout()?, self.observer.clone());
        Ok(Some(Account { service, url, email, token, secrets: self.secrets(), timeout, observer }))
    }

    /// Every token that the user has for a service.
    pub(crate) fn secrets(&self) -> Vec<Secret> {
        let names = Service::ALL.iter().flat_map(|service| service.token_variables());
        let set = names.filter_map(|name| self.variable(name)).map(Secret::new);
        set.chain(self.saved.secrets()).collect()
    }

    fn timeout(&self) -> Result<Duration, Error> {
        match self.variable(TIMEOUT_VARIABLE).map_or(Ok(DEFAULT_TIMEOUT), str::parse) {
            Ok(seconds @ 1..=600) => Ok(Duration::from_secs(seconds)),
            _ => Err(Error::Setting {
                setting: TIMEOUT_VARIABLE.to_owned(),
                fault: "must be a number of seconds from 1 to 600.".to_owned(),
            }),
        }
    }
}

impl Account {
    /// `path` below the service's address, which may have a path of its own.
    pub(crate) fn join(&self, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path()));
        url
    }
}

fn address(text: &str, setting: &str) -> Result<Url, Error> {
    let scheme = if text.contains("://") { "" } else { "https://" };
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().or(url.fragment()).is_none()
    };
    let url = Url::parse(&format!("{scheme}{}/", text.trim().trim_end_matches('/')));
    url.ok().filter(is_plain).ok_or_else(|| Error::Setting {
        setting: format!("{setting}, or the `url` saved in its place,"),
        fault:
            "is no plain web address. Write it like https://example.com, with no password or query."
                .to_owned(),
    })
}
