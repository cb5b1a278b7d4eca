use insta::assert_snapshot;
use pitcrew_router::Flag;

fn raises(flag: Flag, markdown: &str) -> bool {
    crate::readiness(&crate::ticket(markdown)).flags.contains(&flag)
}

#[test]
fn each_question_quotes_its_cause() {
    let ticket = crate::ticket(
        "Add a settings page with a new export button. We haven't decided yet whether guests see it.\n\
         ## Acceptance criteria\n- The page loads quickly\n- It exports CSV, PDF, etc.",
    );
    assert_snapshot!(crate::readiness(&ticket).questions.join("\n"), @r#"
    AC1 says "The page loads quickly". Which time or rate is meant by "quickly"?
    AC2 says "It exports CSV, PDF, etc.". What is the full list behind "etc"?
    The ticket leaves this open: "Add a settings page with a new export button. We haven't decided yet whether guests see it.". What has been decided?
    "The page loads quickly" changes what users see, and the ticket points to no design. Is there one to follow?
    AC2 says "It exports CSV, PDF, etc.", and no criterion covers a failure or bad input. What should happen then?
    "#);
}

#[test]
fn error_cases_are_asked_for_only_where_something_can_fail() {
    let raises = |title: &str, criterion: &str| {
        let mut ticket = crate::ticket(&format!("Done when:\n- {criterion}"));
        ticket.title = title.to_owned();
        crate::readiness(&ticket).flags.contains(&Flag::NoErrorCases)
    };
    assert!(raises("Profile pictures", "A user can upload a PNG"));
    assert!(raises("Count orders", "`GET /orders/count` gives the number of orders"));
    assert!(raises("Import customers from a file", "Each row becomes a customer"));
    for title in ["Document upload", "Release a held payment", "Upgrade a plan", "Pin a message"] {
        assert!(raises(title, "The request is sent to the API"), "{title}");
    }
    assert!(!raises("Profile pictures", "An upload of over 2 MB is rejected"));
    for (title, criterion) in [
        ("Bump the payments API client to 4.2", "The lockfile has 4.2"),
        ("[deps] A newer API client", "The request is sent to the API"),
        ("Version bump to 2.1", "The request is sent to the API"),
        ("Update axios to 1.7.0", "Requests are sent with axios 1.7.0"),
        ("Rename the export button", "The button says Download"),
        ("docs: describe the webhook", "The README has an example"),
        ("Round totals", "A total of 1.005 becomes 1.01"),
        ("Sort the tags", "Tags are in alphabetical order"),
    ] {
        assert!(!raises(title, criterion), "{title}");
    }
}

#[test]
fn a_measure_pins_a_loose_word_down() {
    assert!(raises(Flag::Vague, "Done when:\n- Search is fast"));
    assert!(!raises(Flag::Vague, "Done when:\n- Search is fast: under 200 ms at p95"));
    assert!(!raises(Flag::Vague, "Search should be fast.\n\nDone when:\n- It uses the index"));
}

#[test]
fn borrowed_and_answered_questions_are_not_open() {
    assert!(raises(Flag::OpenQuestion, "Should guests see it?"));
    for settled in [
        "The dialog asks \"Delete this file?\"",
        "Call `a?.b` on https://example.com/?q=1",
        "## Open questions\nNone",
    ] {
        assert!(!raises(Flag::OpenQuestion, settled), "{settled}");
    }
}
