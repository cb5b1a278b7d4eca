//! Pseudo-terminals. `script` opens one here, as pexpect and node-pty do.

use std::process::Stdio;

use super::{exec, printed, sandboxed};

#[test]
fn a_test_opens_a_terminal_of_its_own() {
    let script = "script -qec 'test -t 0 && echo \"on $(tty)\" > /dev/tty' /dev/null";
    let report = exec(&sandboxed(script, &[]), &[], "make test");
    assert_eq!(printed(&report), "on /dev/pts/0", "{report:#}");
}

/// pitcrew is started on a terminal that this test has opened, which stands for the user's.
#[test]
fn a_test_cannot_reach_the_terminal_that_pitcrew_runs_on() {
    let script = r#"
        for terminal in "$USERS_TERMINAL" /dev/tty; do
            (: > "$terminal") 2>/dev/null && echo "can write $terminal"
            (: < "$terminal") 2>/dev/null && echo "can read $terminal"
        done
        echo "tried $USERS_TERMINAL"
    "#;
    let project = sandboxed(script, &[]);
    let on_a_terminal = |line: &str| {
        let line = format!("export USERS_TERMINAL=$(tty); {line}");
        let mut command = project.command("script");
        command.args(["-qec", &line, "/dev/null"]).env("PITCREW", env!("CARGO_BIN_EXE_pitcrew"));
        String::from_utf8(command.stdin(Stdio::null()).output().unwrap().stdout).unwrap()
    };
    assert_eq!(on_a_terminal("make test").matches("can ").count(), 4);
    for variables in ["", "PITCREW_LANDLOCK_ABI=1"] {
        let shown = on_a_terminal(&format!("{variables} \"$PITCREW\" exec SHOP-1 -- make test"));
        assert!(shown.contains("tried /dev/pts/") && !shown.contains("can "), "{shown}");
    }
}
