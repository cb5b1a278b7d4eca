use pitcrew_testkit::services::TOKEN;
use pitcrew_testkit::{Fault, Response, Site};
use serde_json::json;

use super::{CART, Team, assert_has};

/// As a careless proxy would, it quotes the token.
fn refusal(status: u16) -> Response {
    Response::json(status, json!({"message": format!("No: github-{TOKEN}")}))
}

#[test]
fn a_failed_look_up_is_named_and_never_read_as_no_pull_request() {
    let mut team = Team::new(&[]);
    team.variables.push(("PITCREW_SERVICE_TIMEOUT", "1".to_owned()));
    let limited =
        refusal(403).with("x-ratelimit-remaining", "0").with("x-ratelimit-reset", "99999999999");
    for (fault, wanted) in [
        (Fault::Answer(refusal(401)), ["GitHub answered 401", "Set a valid GITHUB_TOKEN"]),
        (Fault::Answer(refusal(403)), ["403", "the permission"]),
        (Fault::Answer(refusal(404)), ["404", "may see it"]),
        (Fault::Answer(refusal(429).with("Retry-After", "3600")), ["429", "try again in 3600 s"]),
        (Fault::Answer(limited), ["403", "rate limit"]),
        (Fault::Answer(refusal(500)), ["500", "try again later"]),
        (
            Fault::Answer(Response::text(200, "text/html", "<html>Log in")),
            ["a web page", "GITHUB_API_URL"],
        ),
        (Fault::Hang, ["the deadline passed", "PITCREW_SERVICE_TIMEOUT"]),
        (Fault::Cut, ["no usable answer", "try again"]),
    ] {
        team.services.github.site.fail("GET", fault, usize::MAX);
        assert_has(
            &team.run(&["do", "SHOP-1"]),
            &[wanted[0], wanted[1], "--developer", "[exit 3]"],
        );
        team.services.github.site.recover();
    }
    assert!(!team.project.beside("sandbox-SHOP-1").exists());
}

#[test]
fn a_token_follows_no_redirect_or_link_to_another_origin() {
    let team = Team::with_pull(&[("src/cart.rs", &format!("{CART}// TODO\n"))]);
    let elsewhere = Site::serve(|_| Response::json(200, json!([])));
    let next =
        Response::json(200, json!([])).with("Link", &format!(r#"<{}>; rel="next""#, elsewhere.url));
    team.services.github.site.fail("/pulls/1/comments", Fault::Answer(next), 1);
    team.services.sonar.site.fail(
        "GET",
        Fault::Answer(refusal(302).with("Location", &elsewhere.url)),
        2,
    );
    assert_has(
        &team.run(&["review", "SHOP-1"]),
        &["next page is at another origin", "SonarQube answered 302", "new-todo"],
    );
    assert!(elsewhere.requests("").is_empty());
}

#[test]
fn a_write_whose_answer_is_lost_is_not_repeated_and_one_that_was_refused_is() {
    for fault in [Fault::Cut, Fault::Answer(refusal(502)), Fault::Answer(refusal(429))] {
        let team = Team::with_pull(&[("src/cart.rs", &format!("{CART}// TODO\n"))]);
        for list in ["issues/1/comments", "pulls/1/reviews"] {
            team.services.github.site.fail(
                &format!("POST /api/v3/repos/acme/shop/{list}"),
                fault.clone(),
                1,
            );
        }
        assert_has(&team.run(&["review", "SHOP-1", "--post"]), &["Posted"]);
        let hub = team.services.github.hub();
        assert_eq!((hub.comments.len(), hub.line_comments.len()), (1, 1), "{fault:?}");
    }
}

#[test]
fn nothing_is_posted_while_it_is_unknown_what_is_there() {
    let team = Team::with_pull(&[("src/cart.rs", &format!("{CART}// TODO\n"))]);
    team.services.github.site.fail(
        "GET /api/v3/repos/acme/shop/issues/1/comments",
        Fault::Answer(refusal(403)),
        usize::MAX,
    );
    assert_has(&team.run(&["review", "SHOP-1", "--post"]), &["403", "[exit 3]"]);
    assert!(team.services.github.site.requests("POST /api/v3").is_empty());
}

#[test]
fn every_page_of_sonars_issues_is_read() {
    let mut team = Team::with_pull(&[("notes.txt", "Notes\n")]);
    team.variables.push(("SONAR_PROJECT_KEY", String::new()));
    team.project
        .write("sonar-project.properties", "\u{FEFF}sonar.projectKey acme_\\\r\n  shop\r\n");
    (1..=1001).for_each(|line| {
        team.services.sonar.raise("1", ("src/cart.rs", line), "MINOR", "Too long.")
    });
    assert_eq!(
        team.json(&["review", "SHOP-1", "--post"])["findings"].as_array().unwrap().len(),
        1001
    );
    assert!(
        team.client()
            .call("agent_reviewer", json!({"ticket": "SHOP-1"}))
            .unwrap()
            .contains("has 981 more")
    );
}

#[test]
fn a_check_goes_on_while_the_tracker_is_down_and_says_so() {
    let team = Team::new(&[(".mcp-agent.json", r#"{"checks": "true"}"#)]);
    team.run(&["do", "SHOP-1"]);
    team.edit("src/cart.rs", "");
    team.services.jira.site.fail("GET", Fault::Answer(Response::json(401, json!({}))), usize::MAX);
    assert_has(
        &team.run(&["check", "SHOP-1"]),
        &["Warning: the criteria are those last read: Jira answered 401", "AC1  missing"],
    );
}
