//! Saved accounts, and the rows that describe the services.

use pitcrew_downstream::{SavedAccounts, Service};
use pitcrew_testkit::services::{Jira, TOKEN};
use serde_json::json;

use crate::accounts;

#[test]
fn an_unknown_service_is_kept_and_its_token_is_a_secret() {
    let newer = json!({"url": "https://example.com", "token": TOKEN, "team": 7});
    let mut saved: SavedAccounts =
        serde_json::from_value(json!({"Jira": {"url": "jira.example.com"}, "newer": newer}))
            .unwrap();

    assert_eq!(Vec::from_iter(saved.unknown()), ["newer"]);
    assert!(saved.secrets().any(|secret| secret.expose() == TOKEN));
    assert!(!format!("{saved:?}").contains(TOKEN));
    assert_eq!(json!(saved)["jira"], json!({"url": "jira.example.com"}));
    saved.remove(Service::Jira);
    assert_eq!(json!(saved), json!({"newer": newer}));
}

#[test]
fn a_service_is_serialized_as_its_id() {
    for &service in Service::ALL {
        assert_eq!(json!(service), service.id());
        assert_eq!(Service::from_id(&service.id().to_uppercase()), Some(service));
    }
}

#[test]
fn only_a_service_with_a_public_site_is_configured_by_a_token_alone() {
    for &service in Service::ALL {
        let accounts = accounts(json!({}), &[(service.token_variables()[0], TOKEN.to_owned())]);
        assert_eq!(
            accounts.at(service).unwrap().is_some(),
            service.url_hint().is_some(),
            "{service}"
        );
    }
}

#[test]
fn confluence_shares_the_account_of_jira_only_on_cloud() {
    for (jira, is_shared) in [(Jira::cloud(), true), (Jira::data_center(), false)] {
        let mut variables = jira.variables();
        variables.retain(|(name, _)| name.starts_with("JIRA_"));
        assert_eq!(
            accounts(json!({}), &variables).at(Service::Confluence).unwrap().is_some(),
            is_shared
        );
    }
}
