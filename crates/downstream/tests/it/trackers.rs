//! Which tracker has a key, and what it reads and writes.

use pitcrew_agent_core::TicketKey;
use pitcrew_downstream::{Accounts, Tracker};
use pitcrew_testkit::services::{Jira, Services, TOKEN};
use pitcrew_testkit::{Fault, Project, Response};
use serde_json::json;

use crate::{accounts, assert_has, with_access};

fn key(text: &str) -> TicketKey {
    text.parse().unwrap()
}

fn tracker(accounts: &Accounts, key: &TicketKey) -> Box<dyn Tracker> {
    with_access(accounts, "", |access| access.tracker(key)).unwrap().unwrap()
}

#[tokio::test]
async fn each_key_goes_to_its_own_tracker() {
    let project = Project::new(&[]);
    let Services { jira, github, .. } = Services::start(&project);
    jira.put("SHOP-12", "On Jira", "Text.", &[]);
    github.hub().issues.push(json!({"number": 12, "title": "An issue", "body": "Text."}));
    let accounts = accounts(json!({}), &[jira.variables(), github.variables()].concat());

    for (key, title) in [(key("SHOP-12"), "On Jira"), (key("#12"), "An issue")] {
        assert_eq!(tracker(&accounts, &key).ticket(&key).await.unwrap().title, title);
    }
}

#[tokio::test]
async fn a_question_is_posted_once_even_if_the_answer_is_lost() {
    for jira in [Jira::cloud(), Jira::data_center()] {
        jira.put("SHOP-1", "Search", "Make it.", &[]);
        let key = key("SHOP-1");
        let tracker = tracker(&accounts(json!({}), &jira.variables()), &key);
        let questions = ["How fast is [~admin]?".to_owned(), "What is pretty?".to_owned()];

        jira.site.fail("POST", Fault::Cut, 1);
        tracker.ask(&key, &questions[..1]).await.unwrap();
        assert_eq!(jira.comments("SHOP-1").len(), 1);
        assert_eq!(tracker.ask(&key, &questions[..1]).await.unwrap(), 0);
        assert_eq!(tracker.ask(&key, &questions).await.unwrap(), 1);
    }
}

#[tokio::test]
async fn a_passing_fault_is_waited_out() {
    let jira = Jira::cloud();
    jira.put("SHOP-1", "Search", "Make it.", &[]);
    let refusal = |status| Response::json(status, json!({"message": "No"}));
    for fault in [
        Fault::Answer(refusal(429).with("Retry-After", "1")),
        Fault::Answer(refusal(503)),
        Fault::Cut,
    ] {
        jira.site.fail("GET", fault, 1);
    }
    let key = key("SHOP-1");
    let ticket = tracker(&accounts(json!({}), &jira.variables()), &key).ticket(&key).await;
    assert_eq!(ticket.unwrap().title, "Search");
    assert_eq!(jira.site.requests("GET").len(), 4);
}

#[tokio::test]
async fn a_saved_token_goes_only_to_its_saved_address() {
    let jira = Jira::data_center();
    let other = Jira::data_center();
    jira.put("SHOP-1", "Saved", "Text.", &[]);
    let saved =
        json!({"jira": {"url": format!("{}/", jira.site.url), "token": format!("jira-{TOKEN}")}});
    let key = key("SHOP-1");
    let ticket = tracker(&accounts(saved.clone(), &[]), &key).ticket(&key).await.unwrap();
    assert_eq!((ticket.title.as_str(), ticket.origin.as_str()), ("Saved", "Jira"));

    let elsewhere = accounts(saved, &[("JIRA_URL", other.site.url.clone())]);
    let error = tracker(&elsewhere, &key).ticket(&key).await.unwrap_err();
    assert_has(&error.to_string(), &["401"]);
    assert_eq!(other.site.requests("")[0].header("authorization"), "");
}
