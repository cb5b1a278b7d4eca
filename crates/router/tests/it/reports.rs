//! Tickets that list no criteria: bug reports, requests and wishes.

use insta::assert_snapshot;
use pitcrew_agent_core::{AgentKind, Criterion, Document, Ticket};
use pitcrew_router::{Flag, LabelRouter, Readiness, RouteRequest, Router};

/// The first line of `text` is the title.
fn route(text: &str) -> (AgentKind, Readiness) {
    let (title, body) = text.split_once('\n').unwrap_or((text, ""));
    let ticket = Ticket::new("T-1".parse().unwrap(), title, Document::from_markdown(body));
    let readiness = crate::readiness(&ticket);
    (LabelRouter::default().route(&RouteRequest::new(&ticket, &readiness)).agent, readiness)
}

#[track_caller]
fn assert_ready(text: &str, criterion: fn(&str) -> String) {
    let (agent, readiness) = route(text);
    let found = Vec::from_iter(readiness.criteria.iter().map(|it| it.text.clone()));
    let wanted = vec![criterion(text.lines().next().unwrap())];
    assert_eq!((agent, found), (AgentKind::Developer, wanted), "{text}\n{readiness:#?}");
}

#[test]
fn a_fault_that_can_be_reproduced_is_ready() {
    for text in [
        "Empty cart\n```\n>>> total([])\nTraceback (most recent call last):\nIndexError: 0\n```",
        "Improve evaluate()\n```\n>>> evaluate(None)\nAttributeError: None has no x\n```",
        "Rounding\n`round_price(2.675)` returns 2.67, but it should be 2.68.",
        "Slugs of umlauts\nslugify(\"Öl\") gives \"l\" instead of \"oel\".",
        "Draft is lost\n1. Open a draft\n2. Press Escape\n3. Open it again\n\nThe text is gone.",
        "Saving\nWhen I save a note with no title, then the app crashes.",
        "Router panics\n```\nthread 'main' panicked at src/tree.rs:12:9\n```",
        "Legend overlaps the axis\nSee https://codepen.io/someone/pen/abc",
        "Paging\nGET /orders?page=0 answers 500 instead of 400.",
        "Width of tabs\n```go\nWidth(\"\\t\") // 0, expected 4\n```",
        "Sorting is not fast or stable\n```js\nsort([b, a])\n```\nWhy? Is this intended? Not sure if it is me.",
        "Export fails\n- [x] I have searched the issues\n- [ ] A minimal example if possible\n\n```\nshop export -\n```",
        "Tint fails\n### Area\n- [ ] Colour\n- [ ] Images and other media\n### Code\n```\ntint(0)\n```",
        "Upload\n## Steps to reproduce\n1. Upload a.txt\n## Actual\nA blank page\n## Expected\nIt works properly",
        "Upload\n## Steps to reproduce\n1. Upload a.txt\n## Expected\nThe list shows as before",
    ] {
        assert_ready(text, Criterion::text_for_fault);
    }
}

#[test]
fn a_short_expected_result_is_the_criterion_in_its_own_words() {
    let text = "Upload\n## Steps to reproduce\n1. Upload a.txt\n## Expected\nThe list has a.txt";
    assert_ready(text, |_| "The list has a.txt".to_owned());
}

#[test]
fn a_request_with_an_example_is_ready() {
    for text in [
        "Add a --json flag to list\nLike this:\n```\n$ shop list --json\n[]\n```\nAny thoughts?",
        "Weeks in durations\nIt would be nice if `parse(\"2w\")` would return `14`. Would you accept a PR?",
        "Support ranges of pages\nFor example `print --pages 2-5`.",
        "Short sizes\n`size(2048)` -> `2 KiB`",
    ] {
        assert_ready(text, Criterion::text_for_request);
    }
}

#[test]
fn a_ticket_with_nothing_to_test_goes_to_the_ba() {
    for text in [
        "Dark mode\nIt would be great to have one.",
        "Add dark mode\nPlease.\n### Environment\n```\nnode 20.1\nshop 3.2.0\n```",
        "Improve error handling\nThe errors of `parse()` are confusing, and should be better.",
        "Make the import faster\nIt is slow:\n```\nfor row in rows: save(row)\n```",
        "The parser\nWe should clean this up.\n```\nif a { if b { c } }\n```",
        "How do I set a proxy?\n```\nclient = Client()\n```",
        "It crashes\nThe app is broken since Tuesday.",
        "Sync fails\nSometimes when I open the app it fails, but I can't reproduce it.",
        "Wrong totals\n### Steps to reproduce\n_No response_\n### Version\n```\n1.2.3\n```",
        "Support plugins\nSomething like `webpack` has. See https://example.com/plugins",
        "Add an error page\nUsers should see one when something fails.",
        "Rethink the settings\n1. Open questions first\n2. Create a plan",
    ] {
        let (agent, readiness) = route(text);
        assert_eq!((agent, readiness.criteria), (AgentKind::Ba, Vec::new()), "{text}");
    }
}

#[test]
fn the_questions_quote_the_ticket_and_name_what_is_missing() {
    let questions = [
        "Search\nWe have 2 million orders. It would be nice if search felt snappy.",
        "Sync is broken\nHello. It fails for two colleagues.",
        "Sync\n## Steps to reproduce\nStart the daemon on a big folder",
    ];
    let questions = questions.map(|text| route(text).1.questions.join("\n"));
    assert_snapshot!(questions.join("\n"), @r#"
    "Search" has no acceptance criteria and no example. It says "It would be nice if search felt snappy.". What must be true, in terms a tester can check, for it to be done? One input and its result would do.
    The ticket says "It would be nice if search felt snappy.". Which time or rate is meant by "snappy"?
    "Sync is broken" lacks steps to reproduce it. It says "It fails for two colleagues.". Which call, input or steps show the fault, and what should happen instead?
    "Sync" has steps, and lacks their result. It says "Start the daemon on a big folder". What happens, and what should happen instead?
    "#);
}

#[test]
fn a_decision_that_is_left_open_holds_a_report_back() {
    for rest in
        ["Should it return 0 or raise?", "The right value is TBD.", "## Open questions\n- Null"]
    {
        let (_, readiness) =
            route(&format!("Empty cart\n`total([])` raises IndexError.\n\n{rest}"));
        assert_eq!(readiness.flags, [Flag::OpenQuestion], "{rest}");
    }
}

#[test]
fn boxes_headers_links_and_courtesy_are_neither_criteria_nor_questions() {
    for body in [
        "Done when:\n- A cart is saved\n- https://example.com/a?b\n- ![what?](a.png)\n- A cart is loaded",
        "Done when:\nA cart is saved\nA cart is loaded\nAny thoughts?",
        "Could you take a look? Thanks!\n\n- [ ] A cart is saved\n- [ ] A cart is loaded",
        "Done when:\n- **Writing**\n- A cart is saved\n- Reading:\n- A cart is loaded",
        "Done when:\n- Storage\n  - [ ] A cart is saved\n  - [ ] A cart is loaded",
        "Done when:\n--- Writing\n- A cart is saved\n--- Reading\n- A cart is loaded",
        "### Area\n- [x] Cart\n- [ ] Search\n- [ ] Checkout\n### Work\n- [ ] A cart is saved\n- [ ] A cart is loaded",
        "- [ ] Tried it on the latest version?\n\nDone when:\n- A cart is saved\n- A cart is loaded",
    ] {
        let (agent, readiness) = route(&format!("Carts\n{body}"));
        let found = Vec::from_iter(readiness.criteria.iter().map(|it| it.text.as_str()));
        assert_eq!(found, ["A cart is saved", "A cart is loaded"], "{body}");
        assert_eq!(agent, AgentKind::Developer, "{body}");
    }
    assert_eq!(
        route("Carts\nShould guests have one? Any thoughts?").1.flags[1],
        Flag::OpenQuestion
    );
}

#[test]
fn in_a_spec_only_a_marked_question_is_open() {
    let flags = |body: &str| {
        let mut spec = crate::ticket(body);
        spec.spec_criteria = Some(vec!["A bad price is refused".to_owned()]);
        crate::readiness(&spec).flags
    };
    assert_eq!(
        flags("### Edge Cases\n- What if it is empty?\n- No [NEEDS CLARIFICATION] markers"),
        []
    );
    assert_eq!(flags("- FR-1: Keep it for [NEEDS CLARIFICATION: how long?]"), [Flag::OpenQuestion]);
}
