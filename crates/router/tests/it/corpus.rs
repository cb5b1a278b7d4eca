use pitcrew_agent_core::{Document, Ticket};
use pitcrew_router::{LabelRouter, RouteRequest, Router};
use serde_json::{Value, json};

#[test]
fn labelled_tickets_get_their_route_count_and_flags() {
    for line in include_str!("../../../../fixtures/tickets.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let body = match case["format"].as_str().unwrap() {
            "adf" => Document::from_adf(&case["body"]),
            "jira-wiki" => Document::from_wiki(case["body"].as_str().unwrap()),
            _ => Document::from_markdown(case["body"].as_str().unwrap()),
        };
        let mut ticket = Ticket::new("T-1".parse().unwrap(), case["title"].as_str().unwrap(), body);
        ticket.kind = case["type"].as_str().map(str::to_owned);
        ticket.labels = serde_json::from_value(case["labels"].clone()).unwrap();

        let readiness = crate::readiness(&ticket);
        let route = LabelRouter::default().route(&RouteRequest::new(&ticket, &readiness));
        let count = readiness.criteria.len();
        let found = json!({"route": route.agent, "criteria": count, "flags": readiness.flags});
        assert_eq!(found, case["expect"], "{}\n{readiness:#?}", ticket.body);
    }
}
