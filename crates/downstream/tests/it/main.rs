//! The services alone, against stand-ins on this machine.
#![allow(clippy::unwrap_used)]

mod accounts;
mod files;
mod forge;
mod hosts;
mod linear;
mod specs;
mod trackers;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use pitcrew_downstream::pool::{Pool, Servers};
use pitcrew_downstream::{Accounts, ServiceAccess};
use serde_json::Value;

/// The accounts of a user who has `saved` these services and set these `variables`.
fn accounts(saved: Value, variables: &[(&str, String)]) -> Accounts {
    let variables = variables.iter().map(|(name, value)| ((*name).to_owned(), value.clone()));
    Accounts::new(serde_json::from_value(saved).unwrap(), variables, Arc::new(|_| {}))
}

/// Hands `connect` the access of that user to a project whose git remote is `remote`.
fn with_access<T>(
    accounts: &Accounts,
    remote: &str,
    connect: impl FnOnce(&ServiceAccess<'_>) -> T,
) -> T {
    let launcher = Arc::new(|_: &_| Err(io::Error::other("no server is configured")));
    let servers = Servers::new(Pool::default(), BTreeMap::new(), accounts.clone(), launcher);
    connect(&ServiceAccess::new(accounts, &servers, &|| Some(remote.to_owned())))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} is not all in: {text}");
}
