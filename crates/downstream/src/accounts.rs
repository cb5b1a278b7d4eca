//! Where each service is, and with which token. Both come from the user, never from a repository.

use std::collections::BTreeMap;

use std::time::Duration;

use pitcrew_agent_core::secret::Secret;

use url::Url;

use crate::saved_accounts::Saved;
use crate::service::Row;
use crate::{Error, Observer, SavedAccounts, Service};

const DEFAULT_TIMEOUT: u64 = 20;
const TIMEOUT_VARIABLE: &str = "PITCREW_SERVICE_TIMEOUT";

/// The user's accounts. A variable of the environment outranks what they have saved.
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
        self.saved.get(Service::Jira)?.via.as_deref()
    }

    /// The account at `service`, unless that is not configured.
    pub fn at(&self, service: Service) -> Result<Option<Account>, Error> {
        let row = service.row();
        let saved = self.saved.get(service).cloned().unwrap_or_default();
        let parse = |url: &str| address(url, row);
        let usual = row.public_site.as_ref().map(|site| site.url);
        let saved_url = saved.url.as_deref().or(usual).map(parse).transpose()?;
        let url =
            self.variable(service.url_variable()).map(parse).transpose()?.or(saved_url.clone());

        // A saved token was given for the saved address alone.
        let is_as_saved = saved_url.map(|it| it.origin()) == url.as_ref().map(Url::origin);
        let saved = if is_as_saved { saved } else { Saved::default() };
        let token = service.token_variables().iter().find_map(|name| self.variable(name));
        let token = token.map(Secret::new).or(saved.token);
        let email = row
            .email_variable
            .and_then(|name| self.variable(name).map(str::to_owned).or(saved.email));

        let (url, email, token) = match (url, row.shares_account) {
            (url, Some((other, url_beside))) if token.is_none() => match (url, self.at(other)?) {
                (Some(url), Some(other)) => (url, other.email, other.token),
                (Some(url), None) => (url, None, None),
                (None, Some(other)) if let Some(url) = url_beside(&other) => {
                    (url, other.email, other.token)
                }
                (None, _) => return Ok(None),
            },
            _ if row.public_site.is_some() && token.is_none() => return Ok(None),
            (Some(url), _) => (url, email, token),
            (None, _) => return Ok(None),
        };
        let timeout = self.timeout()?;
        let observer = self.observer.clone();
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

fn address(text: &str, row: &Row) -> Result<Url, Error> {
    let scheme = if text.contains("://") { "" } else { "https://" };
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().or(url.fragment()).is_none()
    };
    let text = format!("{scheme}{}/", text.trim().trim_end_matches('/'));
    let url = Url::parse(text.strip_suffix(row.api_path).unwrap_or(&text));
    url.ok().filter(is_plain).ok_or_else(|| Error::Setting {
        setting: format!("{}, or the `url` saved in its place,", row.url_variable),
        fault:
            "is no plain web address. Write it like https://example.com, with no password or query."
                .to_owned(),
    })
}
