//! Testing a service's account, and keeping it in the user's config.

use std::sync::Arc;

use pitcrew_agent_core::secret::Secret;
use pitcrew_downstream::{Account, Accounts, SavedAccounts, Service};

use super::Onboarded;
use crate::{Error, Project};

/// An account at one service.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Login {
    service: Service,
    /// Its address. GitHub needs one only for Enterprise.
    pub url: Option<String>,
    /// For Jira and Confluence on Cloud.
    pub email: Option<String>,
    /// Its token.
    pub token: Option<Secret>,
}

/// The ids of all services.
pub fn service_ids() -> impl Iterator<Item = String> {
    Service::ALL.iter().map(id)
}

pub(super) fn id(service: &Service) -> String {
    serde_json::json!(service).as_str().unwrap_or_default().to_owned()
}

impl Login {
    /// At the service with this id, with what its usual variables hold.
    pub fn from_env(service: &str) -> Result<Self, Error> {
        let found = Service::ALL.iter().find(|it| id(it).eq_ignore_ascii_case(service));
        let service = *found.ok_or_else(|| Error::NoService(service.to_owned()))?;
        let variable = |name: &str| {
            Some(std::env::var(name).ok()?.trim().to_owned()).filter(|it| !it.is_empty())
        };
        let token =
            service.token_variables().iter().find_map(|name| variable(name)).map(Secret::new);
        let mut login = Self { service, url: variable(service.url_variable()), email: None, token };
        login.email = variable("JIRA_EMAIL").filter(|_| login.takes_email());
        Ok(login)
    }

    /// The service's name.
    pub fn name(&self) -> String {
        self.service.to_string()
    }

    /// Whether the service may want an email address beside the token.
    pub fn takes_email(&self) -> bool {
        matches!(self.service, Service::Jira | Service::Confluence)
    }

    /// Asks the service whose it is. The error says what is wrong.
    pub async fn test(&self) -> Result<String, String> {
        let (service, mut saved) = (self.service, SavedAccounts::default());
        if self.token.is_none() {
            return Err(format!(
                "{service} has no token. Set {}, or run `pitcrew setup` in a terminal.",
                service.token_variables()[0]
            ));
        }
        self.put(&mut saved);
        let account =
            Accounts::new(saved, [], Arc::new(|_| {})).at(service).map_err(|it| it.to_string())?;
        identity(
            service,
            account.ok_or_else(|| {
                format!("{service} has no address. Give `--service {}=URL`.", id(&service))
            })?,
        )
        .await
    }

    fn put(&self, saved: &mut SavedAccounts) {
        saved.put(self.service, self.url.clone(), self.email.clone(), self.token.clone());
    }
}

pub(super) async fn identity(service: Service, account: Account) -> Result<String, String> {
    let name = account.identity().await.map_err(|error| error.to_string())?;
    name.ok_or_else(|| {
        format!("{service} answers, but takes the token for nobody's. Make a new one.")
    })
}

impl Project {
    /// One that fails its test is not saved.
    pub(super) async fn keep_login(
        &self,
        login: &Login,
        done: &mut Onboarded,
    ) -> Result<(), Error> {
        let news = match done.remove {
            true => "no longer saved".to_owned(),
            false => match login.test().await {
                Ok(name) => format!("signed in as {name}"),
                Err(cause) => {
                    done.failures.push(cause);
                    return Ok(());
                }
            },
        };
        let is_removal = done.remove;
        let change = |saved: &mut SavedAccounts| {
            if is_removal { saved.remove(login.service) } else { login.put(saved) }
        };
        let old = self.home.config()?.services;
        let mut new = old.clone();
        change(&mut new);
        if new != old {
            done.saved.push(format!("{}: {news}", login.service));
            if !done.dry_run {
                self.home.update(|config| change(&mut config.services))?;
            }
        }
        Ok(())
    }
}
