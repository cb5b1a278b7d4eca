//! Real runs under the kernel's confinement. All that they try to reach is set up here.

mod databases;
mod first_landlock;
mod home;
mod network;
mod own_state;
mod reach;
mod shared_install;
mod terminals;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use pitcrew_testkit::{Client, Project};
use serde_json::{Value, json};

use crate::{READY, pitcrew, run, with_rust};

/// A project with a sandbox, whose `make test` is `script`.
fn sandboxed(script: &str, files: &[(&str, &str)]) -> Project {
    let own = [
        (".tickets/SHOP-1.md", READY),
        ("Makefile", "test:\n\t@bash test.sh\n"),
        ("test.sh", script),
    ];
    let project = Project::new(&[&own, files].concat()).with_origin();
    assert!(with_toolchain(&project, &["do", "SHOP-1"]).output().unwrap().status.success());
    project
}

fn with_toolchain(project: &Project, arguments: &[&str]) -> Command {
    let mut command = with_rust(project, arguments);
    command
        .env("GITHUB_TOKEN", "made-up")
        .env("DB", "postgres://ci:made-up@localhost/shop")
        .env("PLAIN", "kept");
    command
}

fn exec(project: &Project, options: &[&str], line: &str) -> Value {
    let output =
        with_toolchain(project, &[&["exec", "SHOP-1", "--json"], options, &["--", line]].concat())
            .output()
            .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn printed(report: &Value) -> &str {
    report["output"]["tail"].as_str().unwrap_or_else(|| panic!("{report:#}"))
}

fn eventually(holds: impl Fn() -> bool) {
    assert!((0..3000).any(|_| holds() || (thread::sleep(Duration::from_millis(20)), false).1));
}

/// Starts a daemon that leaves its process group, and then waits.
const DAEMON: &str =
    "setsid bash -c 'echo $$ > new.pid; mv new.pid daemon.pid; sleep 600' &\nsleep 600\n";

fn daemon_is_gone(project: &Project) -> bool {
    !Path::new("/proc").join(project.read("../sandbox-SHOP-1/daemon.pid").trim()).exists()
}

#[test]
fn a_test_writes_only_where_it_may_and_sees_no_token() {
    let script = r#"
        for file in mine "$TMPDIR/a" "$HOME/a" ../project/new ../project/Makefile ../project/.git/config ../home/new; do
            (echo x >> "$file") 2>/dev/null && echo "wrote ${file##*/}"
        done
        parent() { cut -d' ' -f4 /proc/$1/stat; }
        supervisor=$$; until grep -q pitcrew /proc/$supervisor/comm; do supervisor=$(parent $supervisor); done
        cat ../home/.ssh/id ../home/pitcrew/config.json /proc/$(parent $supervisor)/environ 2>/dev/null | grep -ac made-up
        git commit --allow-empty -qm sneaked 2>/dev/null && echo committed
        echo "gitdir: ." > .git
        echo "[$GITHUB_TOKEN$DB$PLAIN]"; cat ~/.npmrc
    "#;
    let project = sandboxed(script, &[]);
    project.write("../home/.ssh/id", "made-up");
    project.write("../home/pitcrew/config.json", r#"{"note": "made-up"}"#);
    project.write("../home/.npmrc", "fund=false\n//example.com/:_authToken=made-up\n");
    let report = exec(&project, &[], "git status --short && make test");
    assert_eq!(report["confinement"], "landlock");
    assert_eq!(printed(&report), "wrote mine\nwrote a\nwrote a\n0\n[kept]\nfund=false");
    assert_eq!(project.git(&["-C", "../sandbox-SHOP-1", "status", "--short"]), "?? mine");
}

#[test]
fn cargo_builds_and_tests_confined() {
    let manifest =
        |name| format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    let project = sandboxed(
        "",
        &[
            ("Cargo.toml", &(manifest("shop") + "[dependencies]\ntax.path = \"tax\"\n")),
            ("src/lib.rs", "#[test] fn adds() { assert_eq!(tax::RATE, 20) }"),
            ("tax/Cargo.toml", &manifest("tax")),
            ("tax/src/lib.rs", "pub const RATE: u8 = 20;"),
        ],
    );
    let report = exec(&project, &[], "cargo test --offline");
    assert!(report["status"] == "passed" && printed(&report).contains("adds ... ok"), "{report:#}");
}

#[test]
fn a_refused_command_is_not_run() {
    let project = sandboxed("", &[]);
    assert!(
        run(&project, &["exec", "SHOP-1", "--", "touch ran; frobnicate"]).ends_with("[exit 1]")
    );
    assert!(!project.beside("sandbox-SHOP-1/ran").exists());
}

#[test]
fn a_flood_of_output_gives_the_failure_first_and_the_log() {
    let project = sandboxed("seq 400000; echo 'test cart ... FAILED'; seq 400000; exit 7", &[]);
    let mut client = Client::legacy(&mut pitcrew(&project, &["serve"]));
    let reply =
        client.call("run_command", json!({"ticket": "SHOP-1", "command": "make test"})).unwrap();
    assert!(
        reply.len() <= 8000 && reply[..600].contains("400001: test cart ... FAILED"),
        "{reply}"
    );
    let log =
        reply.lines().find_map(|line| line.strip_prefix("Log: ")?.split(" (").next()).unwrap();
    assert!(fs::metadata(log).unwrap().len() > 5_000_000);
}

#[test]
fn the_deadline_ends_the_whole_tree() {
    let project = sandboxed(DAEMON, &[]);
    assert_eq!(exec(&project, &["--timeout", "3"], "make test")["status"], "timed_out");
    assert!(daemon_is_gone(&project));
}

#[test]
fn a_long_run_reports_progress_and_cancelling_ends_the_whole_tree() {
    let project = sandboxed(DAEMON, &[]);
    let mut client = Client::legacy(&mut pitcrew(&project, &["serve"]));
    let arguments = json!({"ticket": "SHOP-1", "command": "make test"});
    let id = client.begin(
        "tools/call",
        json!({"name": "run_command", "arguments": arguments, "_meta": {"progressToken": 7}}),
    );
    assert_eq!(client.receive()["params"]["progressToken"], 7);
    eventually(|| project.beside("sandbox-SHOP-1/daemon.pid").exists());
    client.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}).to_string());
    eventually(|| daemon_is_gone(&project));
}

#[test]
fn git_writes_go_through_the_gateway_and_hooks_are_confined() {
    let project = sandboxed("", &[]);
    let hook = "#!/bin/sh\necho \"Hooked [$GITHUB_TOKEN]\" >> \"$1\"\ntouch ../project/escaped\n! grep -q wip \"$1\"\n";
    project.write(".git/hooks/commit-msg", hook);
    fs::set_permissions(
        project.path().join(".git/hooks/commit-msg"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();

    let line = "mkdir src && cd src && touch a.rs && git add a.rs && git commit -F - <<'EOF' 2>&1 | tail -1\nIt's done\nEOF\ngit push -u origin HEAD";
    let report = exec(&project, &[], line);
    assert_eq!(report["status"], "passed", "{report:#}");
    let pushed = project.git(&[
        "-C",
        "../origin.git",
        "show",
        "--name-only",
        "--format=%B",
        "feature/SHOP-1",
    ]);
    assert_eq!(pushed, "It's done\nHooked []\n\n\nsrc/a.rs");
    assert!(!project.path().join("escaped").exists());
    assert_eq!(exec(&project, &[], "git commit --allow-empty -m wip")["status"], "failed");
    assert!(project.read(".git/pitcrew/audit.jsonl").contains(r#""kind":"git","name":"push""#));
}

#[test]
fn the_set_up_runs_once_after_trust_and_fails_as_itself() {
    let settings = r#"{"sandbox": {"setup": "bash setup.sh"}}"#;
    let project = sandboxed(
        "test -f ready",
        &[
            (".mcp-agent.json", settings),
            ("setup.sh", "echo x >> tries; test -f fixed && touch ready"),
        ],
    );
    let tries = || {
        fs::read_to_string(project.beside("sandbox-SHOP-1/tries"))
            .unwrap_or_default()
            .lines()
            .count()
    };
    let status = || exec(&project, &[], "make test")["status"].take();
    assert_eq!((status(), tries()), (json!("setup_failed"), 0));

    run(&project, &["trust"]);
    assert_eq!((status(), status(), tries()), (json!("setup_failed"), json!("setup_failed"), 1));

    project.write("../sandbox-SHOP-1/fixed", "");
    assert!(run(&project, &["do", "SHOP-1"]).contains("the last set-up failed"));
    eventually(|| tries() == 2);
    assert_eq!(status(), "passed");
    assert!(!run(&project, &["do", "SHOP-1"]).contains("Set-up"));
    assert_eq!(tries(), 2);
}

#[test]
fn the_gateway_leaves_the_users_stash_and_runs_no_filter_of_the_coders() {
    let project = sandboxed("", &[]);
    project.write("test.sh", "The user's own work");
    project.git(&["stash"]);
    assert!(printed(&exec(&project, &[], "git stash; git stash pop")).contains("another branch"));
    assert_eq!(
        exec(&project, &[], "echo x >> test.sh; git stash && git stash pop")["status"],
        "passed"
    );
    assert_eq!(project.git(&["stash", "list"]).lines().count(), 1);

    project.git(&["config", "filter.own.clean", "sh test.sh"]);
    assert!(printed(&exec(&project, &[], "git add .")).contains("unconfined"));
}
