use pitcrew_agent_core::AgentKind::{Ba, Developer, Refactor, Reviewer, Squad};
use pitcrew_router::{LabelRouter, RouteRequest, Router};

#[test]
fn the_first_reason_wins() {
    let mut ticket = crate::ticket("Make it better.");
    ticket.labels = vec!["Tech Debt".into()];
    let readiness = crate::readiness(&ticket);
    let mut work = RouteRequest::new(&ticket, &readiness);
    let router = LabelRouter::default();

    assert_eq!(LabelRouter::new(&["cleanup"]).route(&work).agent, Ba);
    assert_eq!(router.route(&work).agent, Refactor);
    work.open_pr = Some(7);
    assert_eq!(router.route(&work).agent, Reviewer);
    assert!(router.route(&work).reason.contains("#7"));
    work.forced = Some(Squad);
    assert_eq!(router.route(&work).agent, Squad);
}

#[test]
fn advice_does_not_block() {
    let ticket = crate::ticket("Done when:\n- `GET /health` returns 200");
    let readiness = crate::readiness(&ticket);
    assert!(!readiness.flags.is_empty());
    assert_eq!(
        LabelRouter::default().route(&RouteRequest::new(&ticket, &readiness)).agent,
        Developer
    );
}
