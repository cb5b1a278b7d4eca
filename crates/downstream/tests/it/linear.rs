//! Linear, against its stand-in.

use pitcrew_downstream::{Error, Tracker};
use pitcrew_testkit::services::{Linear, TOKEN};
use pitcrew_testkit::{Fault, Response};
use serde_json::json;

use crate::{accounts, assert_has, with_access};

fn start() -> (Linear, Box<dyn Tracker>) {
    let linear = Linear::start("Done when:\n- A total of 0 is rejected");
    let variables =
        [linear.variables(), vec![("PITCREW_SERVICE_TIMEOUT", "1".to_owned())]].concat();
    let key = "ENG-1".parse().unwrap();
    let tracker = with_access(&accounts(json!({}), &variables), "", |access| access.tracker(&key));
    (linear, tracker.unwrap().unwrap())
}

#[tokio::test]
async fn an_issue_comes_with_its_links_and_every_page_of_comments() {
    let (linear, tracker) = start();
    let ticket = tracker.ticket(&"ENG-1".parse().unwrap()).await.unwrap();
    assert_has(&ticket.words(), &["Refuse a free cart", "- A total of 0 is rejected"]);
    assert_eq!(ticket.related, ["is blocked by ENG-2 (Done): Coupon table"]);
    assert!(tracker.background(&ticket).await.comments.is_empty());

    linear.comments().extend((1..=150).map(|number| format!("Note {number}")));
    let comments = tracker.background(&ticket).await.comments;
    assert_eq!((comments.len(), comments[0].body.to_string().trim()), (150, "Note 150"));
    let missing = tracker.ticket(&"ENG-9".parse().unwrap()).await;
    assert!(matches!(missing, Err(Error::NotFound { .. })), "{missing:?}");
}

#[tokio::test]
async fn questions_are_posted_once_though_the_answer_is_lost() {
    let (linear, tracker) = start();
    let (key, questions) = ("ENG-1".parse().unwrap(), ["Which total?".to_owned()]);
    // The first request reads the comments, and the second writes.
    linear.site.pass("POST", 1);
    linear.site.fail("POST", Fault::Cut, 1);
    tracker.ask(&key, &questions).await.unwrap();
    assert_eq!(tracker.ask(&key, &questions).await.unwrap(), 0);
    assert_eq!(linear.comments().len(), 1);
}

#[tokio::test]
async fn a_failure_names_its_fix_and_never_the_token() {
    let (linear, tracker) = start();
    let refusal = |status, code: &str| {
        let error = json!({"message": format!("No: linear-{TOKEN}"), "extensions": {"code": code}});
        Response::json(status, json!({"errors": [error]}))
    };
    let limited = refusal(400, "RATELIMITED").with("x-ratelimit-requests-remaining", "0");
    let answer = |status| Fault::Answer(refusal(status, ""));
    for (fault, wanted) in [
        (answer(200), ["Linear", "LINEAR_API_KEY"]),
        (answer(401), ["Linear answered 401", "LINEAR_API_KEY"]),
        (answer(403), ["403", "the permission"]),
        (answer(404), ["404", "LINEAR_API_URL"]),
        (Fault::Answer(refusal(429, "").with("Retry-After", "3600")), ["429", "in 3600 s"]),
        (
            Fault::Answer(limited.with("x-ratelimit-requests-reset", "99999999999000")),
            ["Linear", "rate limit"],
        ),
        (answer(500), ["500", "try again later"]),
        (Fault::Hang, ["the deadline passed", "PITCREW_SERVICE_TIMEOUT"]),
    ] {
        linear.site.fail("POST", fault, usize::MAX);
        let error = tracker.ticket(&"ENG-1".parse().unwrap()).await.unwrap_err().to_string();
        assert_has(&error, &wanted);
        assert!(!error.contains(TOKEN), "{error}");
        linear.site.recover();
    }
}
