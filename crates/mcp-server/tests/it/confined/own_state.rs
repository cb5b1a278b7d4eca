//! What keeps the runs of two tickets apart: a name, a port, a database and turns.

use std::process::Stdio;
use std::thread;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{eventually, exec, printed, sandboxed, with_toolchain};
use crate::{READY, assert_has, pitcrew, run};

/// A project whose runs each make a folder in `databases`, and remove it afterwards.
fn with_databases(script: &str) -> Project {
    let sandbox = json!({
        "env": {"DATABASE": "databases/${PITCREW_RUN}"},
        "beforeRun": "test ! -e broken || exit 0; mkdir -p $DATABASE; cd databases",
        "afterRun": "rmdir $DATABASE && echo $PITCREW_RUN >> dropped",
    });
    let project =
        sandboxed(script, &[(".mcp-agent.json", &json!({"sandbox": sandbox}).to_string())]);
    assert_has(&run(&project, &["trust", "--yes"]), &["starts with", "ends with"]);
    project
}

#[test]
fn each_run_has_its_own_name_and_database_which_is_dropped_after_a_failure() {
    let project =
        with_databases("echo $PITCREW_TICKET $(ls databases) $((PITCREW_PORT > 1024)); exit 1");
    let first_lines = [(); 2]
        .map(|()| printed(&exec(&project, &[], "make test")).lines().next().unwrap().to_owned());
    let dropped = project.read("../sandbox-SHOP-1/dropped");
    assert_eq!(Vec::from_iter(dropped.lines().map(|run| format!("SHOP-1 {run} 1"))), first_lines);
    assert!(first_lines[0] != first_lines[1] && dropped.starts_with("shop_1_"));

    project.write("../sandbox-SHOP-1/broken", "");
    assert_eq!(exec(&project, &[], "true")["status"], "failed");
    assert!(!printed(&exec(&project, &[], "make test")).contains("SHOP-1"));
    assert_has(&run(&project, &["check", "SHOP-1"]), &["`sandbox.beforeRun` failed"]);
}

#[test]
fn the_database_is_dropped_even_if_pitcrew_is_killed() {
    let project = with_databases("touch started; sleep 600");
    let mut command = with_toolchain(&project, &["exec", "SHOP-1", "--", "make test"]);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    eventually(|| project.beside("sandbox-SHOP-1/started").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    eventually(|| project.beside("sandbox-SHOP-1/dropped").exists());
}

/// A folder stands for the port. Whoever has it keeps it until the other ticket has failed to get it.
#[test]
fn two_tickets_that_need_one_port_take_turns() {
    let project = Project::new(&[(".tickets/SHOP-1.md", READY), (".tickets/SHOP-2.md", READY)]);
    let shared = project.beside("shared").display().to_string();
    let script = format!(
        "cd '{shared}'; mkdir port || {{ touch refused; echo 'Address already in use'; exit 1; }}
         until test -e refused; do sleep 0.05; done; rmdir port"
    );
    let settings = json!({"sandbox": {"writable": [shared]}}).to_string();
    project.commit(&[
        ("Makefile", "test:\n\t@bash test.sh\n"),
        ("test.sh", &script),
        (".mcp-agent.json", &settings),
    ]);
    run(&project, &["trust", "--yes"]);
    for key in ["SHOP-1", "SHOP-2"] {
        run(&project, &["do", key]);
        project.write(&format!("../sandbox-{key}/README.md"), "# Shop\n");
    }
    let check = |key| {
        let output = pitcrew(&project, &["check", key, "--json"]).output().unwrap();
        let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(verdict["commands"][0]["status"], "passed", "{verdict:#}");
    };
    thread::scope(|scope| {
        scope.spawn(|| check("SHOP-1"));
        check("SHOP-2");
    });
}
