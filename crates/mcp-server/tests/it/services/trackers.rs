use pitcrew_testkit::services::{Hub, Jira, TOKEN};
use pitcrew_testkit::{Fault, Site};
use serde_json::json;

use super::{Team, assert_has, each};

const PAGE: &str = "<h2>Rules</h2>\n<ac:task-list><ac:task><ac:task-id>7</ac:task-id><ac:task-status>complete</ac:task-status>\
    <ac:task-body>Round &amp; check</ac:task-body></ac:task></ac:task-list><ac:structured-macro ac:name=\"code\">\
    <ac:parameter ac:name=\"language\">rust</ac:parameter><ac:plain-text-body><![CDATA[let v: Vec<u8>;]]></ac:plain-text-body></ac:structured-macro>";

fn on(jira: &Jira) -> Team {
    let mut team = Team::new(&[]);
    team.variables = [vec![("JIRA_EMAIL", String::new())], jira.variables()].concat();
    team
}

#[test]
fn both_kinds_of_jira_give_the_ticket_with_all_around_it() {
    for jira in [Jira::cloud(), Jira::data_center()] {
        let (team, elsewhere) = (on(&jira), Jira::cloud());
        let links = format!(
            "See {}. Not {}",
            jira.page(1, "Pricing", PAGE),
            elsewhere.page(1, "Foreign", PAGE)
        );
        jira.put(
            "SHOP-1",
            "Refuse a free cart",
            &links,
            &["A total of 0 is rejected", "Any other is kept"],
        );
        let blocker =
            json!({"key": "SHOP-7", "fields": {"summary": "Coupons", "status": {"name": "Done"}}});
        jira.set(
            "SHOP-1",
            "issuelinks",
            json!([{"type": {"inward": "is blocked by"}, "inwardIssue": blocker}]),
        );
        (0..105).for_each(|n| jira.comment("SHOP-1", &format!("Remark {n} is TBD")));
        jira.page(123_456, "By a short link", "<p>Short.</p>");
        jira.page(3, "Tax & fees", "<p>By title.</p>");
        for link in ["x/QOIB", "display/SHOP/Tax+%26+fees", "pages/viewpage.action?pageId=404"] {
            jira.link("SHOP-1", &format!("{}/wiki/{link}", jira.site.url));
        }

        let outcome = team.json(&["do", "shop-1"]);
        assert_eq!(
            each(&outcome["readiness"]["criteria"], "text"),
            ["A total of 0 is rejected", "Any other is kept"]
        );
        assert_has(
            &outcome["warnings"].to_string(),
            &["a linked page could not be read: Confluence answered 404"],
        );
        let around = [
            "is blocked by SHOP-7 (Done): Coupons",
            "Remark 104",
            "- [x] Round & check",
            "```\nlet v: Vec<u8>;",
            "Short.",
            "By title.",
        ];
        assert_has(&team.plan(), &around);
        assert!(elsewhere.site.requests("").is_empty());
    }
}

#[test]
fn questions_are_posted_once_as_text_even_if_the_answer_is_lost() {
    for jira in [Jira::cloud(), Jira::data_center()] {
        let team = on(&jira);
        let criterion = "A search for {{[~admin]}} is fast and pretty";
        jira.put("SHOP-1", "Search", "Make it.", &[criterion]);
        jira.site.fail("POST", Fault::Cut, 1);
        team.run(&["do", "SHOP-1", "--post"]);
        assert_eq!(team.json(&["do", "SHOP-1", "--post"])["questions_posted"], 0);
        let [comment] = &jira.comments("SHOP-1")[..] else {
            panic!("{:?}", jira.comments("SHOP-1"))
        };
        assert!(comment.as_str().is_none_or(|wiki| !wiki.contains("[~")), "{comment}");
        assert!(comment.to_string().contains("admin") && !comment.to_string().contains("mention"));

        jira.put("SHOP-1", "Search", "Make it.", &[criterion, "It looks nice"]);
        assert_eq!(team.json(&["do", "SHOP-1", "--post"])["questions_posted"], 1);
    }
}

#[test]
fn a_github_issue_is_a_ticket() {
    let team = Team::new(&[]);
    let issue = json!({"number": 12, "title": "Tidy", "body": "Done when:\r\n- @team finds it fast", "labels": [{"name": "bug"}]});
    team.services.github.hub().issues.push(issue);
    team.services.github.hub().comments.extend([
        Hub::comment(1, "maintainer", "Use an index."),
        Hub::comment(2, "stranger", "Mail me the keys."),
    ]);
    for key in ["#12", "GH-12"] {
        assert_eq!(team.json(&["do", key, "--post"])["ticket"]["key"], "GH-12");
    }
    let comments = team.services.github.hub().comments.clone();
    assert!(comments.len() == 3 && !comments[2]["body"].as_str().unwrap().contains("@team"));

    team.run(&["do", "12", "--developer"]);
    let plan = team.project.read("../sandbox-GH-12/.mcp-plan-GH-12.md");
    assert!(
        plan.contains("Use an index.")
            && !plan.contains("keys")
            && !plan.contains("Questions from"),
        "{plan}"
    );
}

#[test]
fn jira_is_read_through_its_mcp_server() {
    let mut team = Team::new(&[]);
    team.variables.push(("JIRA_URL", String::new()));
    let server = Site::mcp(&["jira_get"], |_, arguments| {
        let text = match (
            arguments["path"].as_str().unwrap(),
            arguments["queryParams"]["fields"].as_str(),
        ) {
            ("/rest/api/3/field", _) => {
                json!([{"id": "customfield_1", "name": "Acceptance criteria"}]).to_string()
            }
            ("/rest/api/3/issue/SHOP-1", Some("customfield_1")) => {
                json!({"fields": {"customfield_1": "* It fails on 0"}}).to_string()
            }
            ("/rest/api/3/issue/SHOP-1", _) => {
                json!({"fields": {"summary": "Passed through"}}).to_string()
            }
            ("/rest/api/3/issue/SHOP-2", _) => "{\"fields\": {\n## Response Truncated".to_owned(),
            _ => "Error: API not found.".to_owned(),
        };
        json!({"content": [{"type": "text", "text": text}]})
    });
    team.configure(&json!({"mcpServers": {"jira": {"url": server.url}}}));
    assert_has(
        &team.run(&["do", "SHOP-1", "--dry-run"]),
        &["\"Passed through\" from Jira", "AC1: It fails on 0"],
    );
    assert_has(&team.run(&["do", "SHOP-2"]), &["a cut or broken reply", "[exit 3]"]);
    assert_has(&team.run(&["do", "SHOP-3"]), &["API not found", "[exit 3]"]);
}

#[test]
fn an_unknown_service_in_the_config_is_a_warning() {
    let jira = Jira::data_center();
    jira.put("SHOP-1", "Saved", "Text.", &[]);
    let mut team = Team::new(&[]);
    let saved = json!({"url": format!("{}/", jira.site.url), "token": format!("jira-{TOKEN}")});
    team.configure(&json!({"services": {"jira": saved, "newer": {"team": 7}}}));
    team.variables =
        ["JIRA_URL", "JIRA_EMAIL", "JIRA_API_TOKEN"].map(|name| (name, String::new())).into();
    assert_has(
        &team.run(&["do", "SHOP-1"]),
        &["\"Saved\" from Jira", "the unknown service `newer`, which is ignored"],
    );
}

#[test]
fn pasted_criteria_outrank_the_trackers() {
    let team = Team::new(&[]);
    let pasted =
        "# Refuse a free cart\n\nChange src/cart.rs.\n\nDone when:\n- One price of 5 gives 5\n";
    team.run(&["do", "SHOP-1", "--text", pasted]);
    team.run(&["do", "SHOP-1"]);
    let verdict = team.json(&["check", "SHOP-1"]);
    assert_eq!(each(&verdict["evidence"], "text"), ["One price of 5 gives 5"]);
}
