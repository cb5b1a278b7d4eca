//! Tests a service's account, and keeps it in the user's config.

use std::sync::Arc;

use pitcrew_agent_core::secret::Secret;
use pitcrew_downstream::{Account, Accounts, SavedAccounts, Service};

use super::report::SetupReport;
use crate::error::Error;
use crate::runtime::home::Home;

/// An account at one service.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Login {
    service: Service,
    /// Its address. A service with a public site needs none.
    pub url: Option<String>,
    /// The user's email address, if the service wants one.
    pub email: Option<String>,
    /// Its token.
    pub token: Option<Secret>,
}

/// The ids of all services.
pub fn service_ids() -> impl Iterator<Item = String> {
    Service::ALL.iter().map(|service| service.id().to_owned())
}

/// The ids of all services as a choice in a sentence: "a, b or c".
pub fn service_choices() -> String {
    Service::choices()
}

impl Login {
    /// The login at the service with this id, with what its usual variables hold.
    pub fn from_env(service: &str) -> Result<Self, Error> {
        let service =
            Service::from_id(service).ok_or_else(|| Error::NoService(service.to_owned()))?;
        let variable = |name: &str| {
            Some(std::env::var(name).ok()?.trim().to_owned()).filter(|it| !it.is_empty())
        };
        let token =
            service.token_variables().iter().find_map(|name| variable(name)).map(Secret::new);
        let email = service.email_variable().and_then(variable);
        Ok(Self { service, url: variable(service.url_variable()), email, token })
    }

    /// The service's name.
    pub fn name(&self) -> String {
        self.service.to_string()
    }

    /// Whether the service may want an email address beside the token.
    pub fn takes_email(&self) -> bool {
        self.service.email_variable().is_some()
    }

    /// Says who needs to give an address, if most users need none.
    pub fn url_hint(&self) -> Option<&'static str> {
        self.service.url_hint()
    }

    /// Asks the service whose token this is. The error says what is wrong.
    pub async fn test(&self) -> Result<String, String> {
        let service = self.service;
        if self.token.is_none() {
            return Err(format!(
                "{service} has no token. Set {}, or run `pitcrew setup` in a terminal.",
                service.token_variables()[0]
            ));
        }
        let mut saved = SavedAccounts::default();
        self.put(&mut saved);
        let account =
            Accounts::new(saved, [], Arc::new(|_| {})).at(service).map_err(|it| it.to_string())?;
        identity(
            service,
            account.ok_or_else(|| {
                format!("{service} has no address. Give `--service {}=URL`.", service.id())
            })?,
        )
        .await
    }

    fn put(&self, saved: &mut SavedAccounts) {
        saved.put(self.service, self.url.clone(), self.email.clone(), self.token.clone());
    }
}

pub(crate) async fn identity(service: Service, account: Account) -> Result<String, String> {
    let name = account.identity().await.map_err(|error| error.to_string())?;
    name.ok_or_else(|| {
        format!("{service} answers, but takes the token for nobody's. Make a new one.")
    })
}

/// Saves or removes `login`, as `done` says. A login that fails its test is not saved.
pub(super) async fn keep(home: &Home, login: &Login, done: &mut SetupReport) -> Result<(), Error> {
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
    let old = home.config()?.services;
    let mut new = old.clone();
    change(&mut new);
    if new != old {
        done.saved.push(format!("{}: {news}", login.service));
        if !done.dry_run {
            home.update(|config| change(&mut config.services))?;
        }
    }
    Ok(())
}
