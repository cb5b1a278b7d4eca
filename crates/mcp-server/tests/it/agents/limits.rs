//! What ends an agent's run, and that nothing of the run is left afterwards.

use std::process::Stdio;

use pitcrew_testkit::services::Services;
use pitcrew_testkit::{Client, Step};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::conduct::{CODE, TEST};
use super::{Fixture, TICKET, run};
use crate::{assert_has, eventually, show};

const SLEEPER: &str = "test:\n\tsetsid sleep 600 & echo $$! > pid.tmp; mv pid.tmp pid; wait\n";

#[track_caller]
fn assert_ends(fixture: &Fixture, pid_file: &str) {
    let process = format!("/proc/{}", fixture.project.read(pid_file).trim());
    eventually(|| !std::path::Path::new(&process).exists());
}

#[test]
fn a_deadline_or_a_cancellation_ends_the_whole_tree() {
    let fixture = Fixture::stand_in();
    fixture.project.commit(&[("Makefile", SLEEPER)]);
    fixture.agent("permissionMode: acceptEdits");
    fixture.script(&[run("make test")], &[]);
    let mut client = fixture.client();
    let id = client.begin(
        "tools/call",
        json!({"name": "helper", "arguments": {"prompt": "Go."}, "_meta": {"progressToken": 1}}),
    );
    while client.receive()["params"]["message"] != "Bash make test" {}
    eventually(|| fixture.has("pid"));
    client.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}).to_string());
    assert_ends(&fixture, "pid");

    fixture
        .project
        .write("../home/pitcrew/config.json", r#"{"runners": {"claude": {"timeout": 2}}}"#);
    assert_has(&fixture.ask().1, &["ended after 2s"]);
    assert_ends(&fixture, "pid");
}

#[test]
fn a_round_of_unknown_cost_is_the_last_under_a_limit() {
    let fixture = Fixture::stand_in();
    fixture.project.commit(&[("Makefile", SLEEPER), (".mcp-agent.json", r#"{"checks": []}"#)]);
    fixture.script(&[run("make test")], &[]);
    assert_has(
        &fixture.run(&["SHOP-1", "--timeout=1", "--max-cost=100"]),
        &["cut short before it told its cost", "[exit 1]"],
    );
}

#[test]
fn a_terminated_run_leaves_nothing_behind() {
    let fixture = Fixture::stand_in();
    fixture.project.commit(&[("Makefile", SLEEPER)]);
    fixture.script(&[run("make test")], &[]);
    let temp = tempfile::tempdir().unwrap();
    let mut job = fixture.command(&["run", "SHOP-1"]);
    let mut job = job.env("TMPDIR", temp.path()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| fixture.has("../sandbox-SHOP-1/pid"));
    kill_process(Pid::from_child(&job), Signal::TERM).unwrap();
    assert_eq!(job.wait().unwrap().code(), Some(130));
    assert_ends(&fixture, "../sandbox-SHOP-1/pid");
    assert_eq!(temp.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_stopped_server_leaves_nothing_behind() {
    for signal in [Signal::INT, Signal::TERM] {
        let fixture = Fixture::stand_in();
        fixture.project.commit(&[("Makefile", SLEEPER)]);
        fixture.agent("permissionMode: acceptEdits");
        fixture.script(&[run("make test")], &[]);
        let temp = tempfile::tempdir().unwrap();
        let mut client =
            Client::legacy(fixture.command(&["--agentsDir=../agents"]).env("TMPDIR", temp.path()));
        client.begin("tools/call", json!({"name": "helper", "arguments": {"prompt": "Go."}}));
        eventually(|| fixture.has("pid"));
        kill_process(Pid::from_raw(client.pid().cast_signed()).unwrap(), signal).unwrap();
        assert_ends(&fixture, "pid");
        eventually(|| temp.path().read_dir().unwrap().count() == 0);
    }
}

#[test]
fn what_cannot_be_run_says_why() {
    let fixture = Fixture::stand_in();
    fixture.project.write(
        "../home/pitcrew/config.json",
        r#"{"runners": {"gemini": {"command": "no-such-gemini"}}}"#,
    );
    fixture.script(&[Step::Fail(401)], &[]);
    for (fields, wanted) in [
        ("runner: claude", "Set ANTHROPIC_API_KEY"),
        ("runner: gemini", "npm install -g @google/gemini-cli"),
        ("runner: gemini\ntools: Bash(git:*)", "gemini cannot honour `tools`"),
        ("runner: ollama", "ollama cannot honour `model`"),
    ] {
        fixture.project.write(
            "../agents/helper.md",
            &format!("---\nname: helper\ndescription: Helps.\ncwd: .\n{fields}\n---\n"),
        );
        // What the file alone shows is refused as it is loaded.
        assert_has(
            &(fixture.ask().1
                + &show(&fixture.project, &mut fixture.command(&["agents", "../agents"]))),
            &[wanted],
        );
    }
    fixture.agent("");
    assert_has(
        &fixture.run(&["SHOP-1", "--agent=../agents/helper.md"]),
        &["`permissionMode: acceptEdits`"],
    );
    assert_has(&fixture.run(&["SHOP-1", "--pr"]), &["GitHub is not configured"]);
    assert!(!fixture.project.beside("sandbox-SHOP-1").exists());
    for prompt in [String::new(), "x".repeat(10_001)] {
        assert_has(
            &fixture.client().call("helper", json!({"prompt": prompt})).unwrap_err(),
            &["from 1 to 10000"],
        );
    }
    assert_has(
        &show(&fixture.project, fixture.command(&["run", "SHOP-1"]).env("PITCREW_DEPTH", "2")),
        &["nested 2 deep", "[exit 3]"],
    );
}

#[test]
fn a_hook_that_gets_no_answer_blocks() {
    let fixture = Fixture::stand_in();
    assert_has(
        &show(&fixture.project, &mut fixture.command(&["hook", "codex", "--run", "nowhere"])),
        &["could not judge", "[exit 2]"],
    );
}

#[test]
fn tickets_run_side_by_side_and_each_stops_for_its_own_reason() {
    let fixture = Fixture::stand_in();
    fixture
        .project
        .commit(&[(".tickets/SHOP-2.md", "# Make it nice\n"), (".tickets/SHOP-3.md", TICKET)]);
    let write = |name: &str, content: &str| Step::Write(name.to_owned(), content.to_owned());
    let widen = Step::Say("WIDEN: ops/notes.txt: the ticket needs it");
    let forbidden = write(".github/workflows/ci.yml", "on: push\n");
    fixture.script(
        &[
            write("src/hello.rs", CODE),
            write("tests/hello.rs", TEST),
            write("ops/notes.txt", "New\n"),
            forbidden,
            widen,
        ],
        &[],
    );

    let shown =
        fixture.run(&["SHOP-1", "SHOP-2", "SHOP-3", "SHOP-4", "--jobs", "4", "--max-cost", "0.5"]);
    assert_has(
        &shown,
        &[
            "Questions on SHOP-2",
            "SHOP-3: It stopped at `--max-cost`",
            "SHOP-1: Denied: Write .github",
            "[exit 3]",
        ],
    );
    let table = shown[shown.find("Ticket  ").unwrap()..shown.find("[stderr]").unwrap()]
        .replace(&fixture.project.git(&["rev-parse", "feature/SHOP-1"])[..15], "<commit>");
    insta::assert_snapshot!(table, @"
    Ticket        Result        Rounds  Tokens    Cost      Denied  Commit
    SHOP-1        committed     1       120       $0.25     1       <commit>
    SHOP-2        not ready     0       0         -         0       -
    SHOP-3        needs repair  2       240       $0.50     1       -
    SHOP-4        failed        0       0         -         0       -
    ");
    assert_has(
        &fixture.run(&["SHOP-3", "--max-rounds", "1"]),
        &["It stopped at `--max-rounds`", "[exit 1]"],
    );
}

#[test]
fn an_interrupted_run_resumes_and_opens_the_pull_request() {
    let fixture = Fixture::stand_in();
    fixture.project.commit(&[
        ("Makefile", SLEEPER),
        (".mcp-agent.json", r#"{"checks": "cargo test"}"#),
        (".gitignore", "/target\nCargo.lock\npid\n"),
    ]);
    fixture.project.add_origin();
    let services = Services::start(&fixture.project);
    fixture.script(
        &[fixture.write("../sandbox-SHOP-1/src/hello.rs", CODE), run("make test")],
        &[fixture.write("../sandbox-SHOP-1/tests/hello.rs", TEST)],
    );
    let mut first = fixture.command(&["run", "SHOP-1"]).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| fixture.has("../sandbox-SHOP-1/pid"));
    assert_has(&fixture.run(&["SHOP-1"]), &["another pitcrew process"]);
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_ends(&fixture, "../sandbox-SHOP-1/pid");

    for rounds in ["committed     1", "committed     0"] {
        let shown = show(
            &fixture.project,
            services.configure(&mut fixture.command(&["run", "SHOP-1", "--pr"])),
        );
        assert_has(&shown, &[rounds, "https://github.example/acme/shop/pull/1"]);
    }
    assert_eq!(services.github.hub().pulls.len(), 1);
}
