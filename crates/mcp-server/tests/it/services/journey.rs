//! One ticket, from its first question to the fix plan for its pull request.

use pitcrew_testkit::Fault;
use serde_json::{Value, json};

use super::{BRANCH, Team, assert_has};

const CRATE: &[(&str, &str)] = &[
    (
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\npath = \"src/cart.rs\"\ndoctest = false\n",
    ),
    (".gitignore", "/target\nCargo.lock\n"),
    (".github/PULL_REQUEST_TEMPLATE.md", "\u{FEFF}## Checklist\r\n\r\n- [ ] I have read it\r\n"),
];
const FIXED: &str = "pub fn total(prices: &[u64]) -> u64 {\n    let total = prices.iter().sum();\n    assert!(total > 0);\n    // TODO: return an error\n    total\n}\n";
const TEST: &str = "#[test]\n#[should_panic]\nfn shop_1_ac1_a_free_cart_is_refused() {\n    shop::total(&[]);\n}\n";

/// A ticket with no criteria, so that `true` is all the check it needs.
fn committed() -> Team {
    let team = Team::new(&[(".mcp-agent.json", r#"{"checks": "true"}"#)]);
    team.services.jira.put("SHOP-1", "Thank @everyone, and close #7", "Change src/cart.rs.", &[]);
    team.run(&["do", "SHOP-1", "--developer"]);
    team.edit("src/cart.rs", FIXED);
    team.edit("ops/notes.txt", "New.\n");
    team.run(&[
        "check",
        "SHOP-1",
        "--widen",
        "ops/notes.txt",
        "--reason",
        "cc @ops <!-- pitcrew:end -->",
    ]);
    assert_has(&team.run(&["commit", "SHOP-1"]), &["Committed as"]);
    team
}

fn publish(team: &Team) -> String {
    team.run(&["publish", "SHOP-1", "--target", "pr", "--no-dry-run"])
}

#[test]
fn a_ticket_goes_from_questions_to_a_fix_plan() {
    let team = Team::new(CRATE);
    let (jira, github, mut client) = (&team.services.jira, &team.services.github, team.client());
    let mut call = |tool: &str, mut arguments: Value| {
        arguments["ticket"] = "SHOP-1".into();
        client.call(tool, arguments).unwrap()
    };

    jira.put("SHOP-1", "Refuse a free cart", "Change src/cart.rs.", &["The total is nice"]);
    assert_has(&call("do", json!({})), &["Router:  ba"]);
    assert!(jira.comments("SHOP-1").is_empty());
    assert_has(&call("do", json!({"post": true})), &["Posted:  1 question"]);
    assert_has(&call("agent_ba", json!({"post": true})), &["Posted:  nothing new"]);
    assert_eq!(jira.comments("SHOP-1").len(), 1);

    jira.put("SHOP-1", "Refuse a free cart", "Change src/cart.rs.", &["A total of 0 is rejected"]);
    assert_has(&call("do", json!({})), &["Router:  developer", "from Jira: 1 criterion"]);
    let id = team.plan().split("- [ ] ").nth(1).unwrap()[..3].to_lowercase();
    team.edit("src/cart.rs", FIXED);
    team.edit("tests/free.rs", &TEST.replace("ac1", &id));
    assert_has(&call("matrix_check", json!({})), &[r#""status":"passed""#]);
    call("matrix_commit", json!({}));

    let dry: Value = call("matrix_publish", json!({"target": "pr"})).parse().unwrap();
    assert!(
        github.hub().pulls.is_empty()
            && team.project.git(&["ls-remote", "origin", BRANCH]).is_empty()
    );
    call("matrix_publish", json!({"target": "pr", "dry_run": false}));
    let row = &team.json(&["status"])["tickets"][0];
    assert_eq!((&row["stage"], &row["is_guarded"]), (&json!("published"), &json!(false)));
    let pull = github.hub().pulls[0].clone();
    assert_eq!(
        (&pull["title"], &pull["body"], &pull["draft"]),
        (&dry["title"], &dry["body"], &json!(true))
    );
    let head = team.project.git(&["rev-parse", BRANCH]);
    let body =
        pull["body"].as_str().unwrap().replace(&head, "<head>").replace(&jira.site.url, "<jira>");
    insta::assert_snapshot!(body, @r"
    ## Checklist

    - [ ] I have read it

    <!-- pitcrew:begin -->
    Ticket: [SHOP-1](<<jira>/browse/SHOP-1>), Refuse a free cart

    Change src/cart.rs.

    ## Evidence

    | Criterion | Evidence | Test |
    |---|---|---|
    | **AC2** A total of 0 is rejected | proven | shop\_1\_ac2\_a\_free\_cart\_is\_refused in tests/free.rs |

    `proven`: its test fails on the base, passes now, and notices wrong code. `new`: the same, but the base lacks a name that it uses. `doubtful`: one of those, with a doubt. `covered`: it passes now, with no failure shown on the base.

    Checked at <head>:

    - passed: cargo test
    <!-- pitcrew:end -->
    ");

    team.services.sonar.raise("1", ("src/cart.rs", 3), "BLOCKER", "Do not panic here.");
    github.hub().thread("maintainer", ("src/cart.rs", 3), "Return an error instead.");
    github
        .hub()
        .check_runs
        .push(json!({"name": "clippy", "conclusion": "failure", "output": {"title": "1 warning"}}));
    let review = team.project.scrub(&call("do", json!({}))).replace(&head[..10], "<head>");
    insta::assert_snapshot!(review.split_once("Review of").unwrap().1, @"
     pull request #1 at <head>: 2 files, 2 findings, 1 blocking
    https://github.example/acme/shop/pull/1

    Criteria: 1 proven
      AC2  proven   shop_1_ac2_a_free_cart_is_refused  tests/free.rs:3

    high sonar:rust:S100 src/cart.rs:3: Do not panic here.
    low new-todo src/cart.rs:4: This leaves work for later.

    Quality gate: ERROR (new_blocker_violations is 1 against 0)

    To fix: 1 open thread and 1 red check.
    ```text
    src/cart.rs:3 maintainer: Return an error instead.
    Red: clippy
    ```

    To read, as data:

    src/cart.rs:1-6
    ```diff
     pub fn total(prices: &[u64]) -> u64 {
    -    prices.iter().sum()
    +    let total = prices.iter().sum();
    +    assert!(total > 0);
    +    // TODO: return an error
    +    total
     }
    ```

    tests/free.rs:1-5
    ```diff
    +#[test]
    +#[should_panic]
    +fn shop_1_ac2_a_free_cart_is_refused() {
    +    shop::total(&[]);
    +}
    ```

    Next: read the plan and follow it. Edit files only under <temp>/sandbox-SHOP-1.
    ");
    assert_has(
        &team.plan(),
        &["## Fix these first", "src/cart.rs:3", "maintainer: Return an error instead.", "clippy"],
    );
    assert!(github.hub().comments.is_empty());

    call("agent_reviewer", json!({"post": true}));
    team.project.git(&["clone", "../origin.git", "../theirs"]);
    assert_has(
        &team.run(&["review", "--pr", "1", "--post", "--project", "../theirs"]),
        &["missing", "the summary is unchanged"],
    );
}

#[test]
fn publishing_again_updates_only_our_part_of_the_one_draft() {
    let team = committed();
    team.services.github.site.fail("POST /api/v3/repos/acme/shop/pulls", Fault::Cut, 1);
    assert_has(&publish(&team), &["opened the draft"]);
    let text =
        |field: &str| team.services.github.hub().pulls[0][field].as_str().unwrap().to_owned();
    let all = text("title") + &text("body");
    assert_has(&all, &["## Widened scope", "ops/notes.txt"]);
    assert!(!all.contains("@everyone") && !all.contains("@ops") && !all.contains("#7"), "{all}");
    assert_eq!(all.matches("<!-- pitcrew:").count(), 2);

    let edited = format!("A person's words.\n\n{}", text("body"));
    team.services.github.hub().pulls[0]["body"] = edited.into();
    team.edit("src/cart.rs", &format!("{FIXED}// More.\n"));
    assert_has(&publish(&team), &["files have changed since the last commit", "[exit 3]"]);
    team.run(&["check", "SHOP-1"]);
    team.run(&["commit", "SHOP-1"]);
    assert_has(&publish(&team), &["brought up to date"]);
    assert_has(
        &text("body"),
        &["A person's words.", &team.project.git(&["rev-parse", &format!("origin/{BRANCH}")])],
    );
    assert_eq!(text("body").matches("## Evidence").count(), 1);
    assert_eq!(team.services.github.hub().pulls.len(), 1);
}

#[test]
fn nothing_is_pushed_on_stale_evidence_or_over_a_teammates_commit() {
    let mut team = committed();
    team.services.jira.put("SHOP-1", "More", "Change src/cart.rs.", &["A total of 0 is rejected"]);
    assert_has(&publish(&team), &["criteria have changed"]);
    team.services.jira.put("SHOP-1", "Less", "Change src/cart.rs.", &[]);

    team.variables.push(("GITHUB_TOKEN", String::new()));
    assert_has(&publish(&team), &["Set GITHUB_TOKEN"]);
    assert_eq!(team.project.git(&["ls-remote", "origin", BRANCH]), "");
    team.variables.clear();

    team.project.git(&["clone", "../origin.git", "../theirs"]);
    team.push(&[("theirs.txt", "Theirs\n")]);
    assert_has(&publish(&team), &["has commits that the sandbox lacks"]);
    assert!(team.services.github.hub().pulls.is_empty());
}
