//! The services beside GitHub and Jira's own site, from the command line.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pitcrew_testkit::services::{Host, Jira, Linear, TOKEN};
use serde_json::json;

use super::{BRANCH, Team, assert_has};

const CHECKS: (&str, &str) = (".mcp-agent.json", r#"{"checks": "true"}"#);

/// Leaves the team with no GitHub and no Jira, and with `variables` besides.
fn move_to(team: &mut Team, variables: Vec<(&'static str, String)>) {
    let unset = ["GITHUB_TOKEN", "GITHUB_API_URL", "JIRA_URL"].map(|name| (name, String::new()));
    team.variables.extend(unset.into_iter().chain(variables));
}

#[test]
fn an_issue_becomes_a_draft_and_its_thread_and_failed_job_a_fix_plan() {
    for start in [Host::gitlab, Host::gitea] {
        let mut team = Team::new(&[CHECKS]);
        let host = start(team.project.beside("origin.git"));
        move_to(&mut team, host.variables());
        host.state().issue =
            ["Refuse a free cart", "Nobody may pay nothing, so change src/cart.rs."]
                .map(Into::into);
        let key = host.key;
        let setup =
            team.run(&["setup", "--yes", "--service", &format!("{}={}", host.id, host.site.url)]);
        assert_has(&setup, &["signed in as developer"]);
        let doctor = team.json(&["doctor"]);
        let mut checks = doctor["checks"].as_array().unwrap().iter();
        let own = checks.find(|it| it["name"].as_str().unwrap().eq_ignore_ascii_case(host.id));
        assert_eq!(own.unwrap()["state"], "ok");

        team.run(&["do", key, "--developer"]);
        let sandbox = format!(".sandboxes/{key}");
        team.project.write(&format!("{sandbox}/src/cart.rs"), "pub fn total() {}\n");
        for file in [".gitlab-ci.yml", ".gitea/workflows/ci.yml"] {
            team.project.write(&format!("{sandbox}/{file}"), "jobs:\n");
            assert_has(&team.run(&["check", key]), &["Rejected", file]);
            fs::remove_file(team.project.path().join(&sandbox).join(file)).unwrap();
        }
        team.run(&["check", key]);
        team.run(&["commit", key, "--summary", "Made it simpler.\n/merge\n# Proven by @all"]);
        assert_has(
            &team.run(&["publish", key, "--target=pr", "--no-dry-run"]),
            &["opened the draft"],
        );
        let body = host.state().pulls[0].body.replace('\u{200B}', "");
        let start = "Closes #1, Refuse a free cart\n\nNobody may pay nothing, so change src/cart.rs.\n\n## What the coder says";
        assert_has(
            &body,
            &[start, "> Made it simpler.\n> /merge\n> # Proven by @all\n\n## Evidence"],
        );

        host.state().comment("maintainer", Some(("src/cart.rs", 1)), "Return an error.");
        let log = "Compiling\n".repeat(50_000)
            + &format!("\u{1b}[31merror: total is gone\u{1b}[0m {}-{TOKEN}\n", host.id);
        host.state().failed_job = Some(log);
        assert_has(&team.run(&["do", key]), &["1 open thread and 1 red check"]);
        let plan = team.project.read(format!("{sandbox}/.mcp-plan-{key}.md"));
        assert_has(
            &plan,
            &["maintainer: Return an error.", "Its log ends:", "\nerror: total is gone "],
        );
    }
}

#[test]
fn with_two_trackers_a_setting_gives_a_prefix_to_one() {
    let mut team = Team::new(&[]);
    let linear = Linear::start("Change src/cart.rs.\n\nDone when:\n- A total of 0 is rejected");
    let choose = |id: &str| {
        team.project.write(".mcp-agent.json", &json!({"trackers": {"eng": id}}).to_string())
    };
    choose("Linear");
    assert_has(&team.run(&["do", "ENG-1"]), &["not set up", "--service linear"]);
    choose("lineal");
    assert_has(&team.run(&["do", "ENG-1"]), &["is unknown", "jira or linear"]);
    choose("Linear");
    team.variables.extend(linear.variables());
    assert_has(&team.run(&["do", "ENG-1"]), &["from Linear: 1 criterion"]);
    assert_has(&team.run(&["do", "SHOP-1"]), &["from Jira: 1 criterion"]);
    assert_has(&team.run(&["doctor"]), &["signed in as Developer"]);

    team.project.write(".mcp-agent.json", "{}");
    assert_has(
        &team.run(&["do", "ENG-2"]),
        &["Jira answered 404", r#""trackers": {"ENG": "linear"}"#],
    );
}

#[test]
fn a_jira_key_that_looks_like_the_forges_stays_jiras_and_closes_no_issue() {
    let mut team = Team::new(&[CHECKS]);
    let host = Host::gitlab(team.project.beside("origin.git"));
    let variables = [host.variables(), team.services.jira.variables()].concat();
    move_to(&mut team, variables);
    team.services.jira.put("GL-1", "Tidy", "Change src/cart.rs. Fixes GL-7.", &[]);
    assert_has(&team.run(&["do", "GL-1", "--developer"]), &["from Jira"]);
    team.project.write("../sandbox-GL-1/src/cart.rs", "");
    team.run(&["check", "GL-1"]);
    team.run(&["commit", "GL-1"]);
    let body = team.json(&["publish", "GL-1", "--target=pr"])["body"].to_string();
    assert!(body.contains("Ticket: [GL-1]") && !body.contains("GL-7"), "{body}");
}

#[test]
fn behind_atlassians_gateway_links_lead_to_the_site_and_questions_stay_internal() {
    let mut team = Team::new(&[]);
    let jira = team.services.jira.clone();
    team.variables.push(("JIRA_URL", format!("{}/ex/jira/1234", jira.site.url)));
    let page =
        jira.page(7, "Prices", "<p>Totals are in cents.</p>").replace(&jira.site.url, Jira::SITE);
    let other = "https://other.example/wiki/spaces/A/pages/8/Tax";
    jira.put(
        "SHOP-1",
        "Refuse a free cart",
        &format!("Change src/cart.rs by {page} and {other}"),
        &["A total of 0 is rejected"],
    );
    assert_has(&team.run(&["do", "SHOP-1"]), &[&format!("{other} was not read")]);
    assert_has(&team.plan(), &["Totals are in cents."]);
    assert_eq!(jira.site.requests("/ex/confluence/1234/wiki/api/v2/pages/7").len(), 1);

    jira.put("SHOP-2", "Search", "Change src/cart.rs.", &["The total is nice"]);
    team.run(&["do", "SHOP-2", "--post"]);
    let properties = &jira.site.requests("POST")[0].body["properties"];
    assert_eq!(properties, &json!([{"key": "sd.public.comment", "value": {"internal": true}}]));
}

#[test]
fn where_drafts_are_not_offered_an_ordinary_pull_request_is_opened() {
    let team = Team::new(&[CHECKS]);
    team.services.jira.put("SHOP-1", "Tidy", "Change src/cart.rs.", &[]);
    team.services.github.hub().lacks_drafts = true;
    team.run(&["do", "SHOP-1", "--developer"]);
    team.edit("src/cart.rs", "");
    team.run(&["check", "SHOP-1"]);
    team.run(&["commit", "SHOP-1"]);
    assert_has(
        &team.run(&["publish", "SHOP-1", "--target=pr", "--no-dry-run"]),
        &["ordinary pull request"],
    );
    assert_eq!(team.services.github.hub().pulls[0]["head"]["ref"], BRANCH);
}

#[test]
fn a_remote_behind_an_ssh_alias_is_found_on_its_real_host() {
    let mut team = Team::new(&[]);
    let host = Host::gitlab(team.project.beside("origin.git"));
    host.state().issue = ["Refuse a free cart", "Change src/cart.rs."].map(Into::into);
    move_to(&mut team, host.variables());
    // The real one would read the config of whoever runs the tests.
    team.project
        .write("../bin/ssh", "#!/bin/sh\n[ \"$*\" = '-G -- work' ] && echo 'hostname 127.0.0.1'\n");
    fs::set_permissions(team.project.beside("bin/ssh"), PermissionsExt::from_mode(0o755)).unwrap();
    let path =
        format!("{}:{}", team.project.beside("bin").display(), std::env::var("PATH").unwrap());
    team.variables.extend([("GITLAB_PROJECT", String::new()), ("PATH", path)]);
    team.project.git(&["remote", "set-url", "origin", "work:acme/shop.git"]);
    assert_has(&team.run(&["do", "GL-1", "--dry-run"]), &["Refuse a free cart"]);
}
