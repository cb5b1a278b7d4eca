//! `setup`, the hooks that it installs, and the commands that show the work.

mod hooks;
mod oversight;
mod real;
mod setup;

use std::io::Write;
use std::process::Stdio;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use crate::pitcrew;

/// What `pitcrew hook` answers. It always exits with 0.
fn hook(project: &Project, arguments: &[&str], payload: &str) -> Value {
    let mut command = pitcrew(project, &[&["hook"], arguments].concat());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// One of Claude Code's, which began in the checkout.
pub(crate) struct Chat<'a>(pub(crate) &'a Project, pub(crate) &'a str);

impl Chat<'_> {
    /// The decision and its reason, or nothing for no opinion.
    fn uses(&self, tool: &str, input: Value) -> String {
        let payload = json!({"hook_event_name": "PreToolUse", "session_id": self.1, "cwd": self.0.path(), "tool_name": tool, "tool_input": input});
        let answer = &hook(self.0, &["claude"], &payload.to_string())["hookSpecificOutput"];
        let parts = ["permissionDecision", "permissionDecisionReason"]
            .map(|it| answer[it].as_str().unwrap_or_default());
        self.0.scrub(parts.join(" ").trim())
    }

    pub(crate) fn runs(&self, command: &str) -> String {
        self.uses("Bash", json!({"command": command}))
    }

    fn writes(&self, path: &str) -> String {
        self.uses("Write", json!({"file_path": self.0.path().join(path)}))
    }

    fn starts(&self, ticket: &str) {
        assert_eq!(self.uses("mcp__pitcrew__do", json!({"ticket": ticket})), "");
        assert!(pitcrew(self.0, &["do", ticket]).output().unwrap().status.success());
    }

    fn stops(&self, is_repeat: bool) -> Value {
        let payload = json!({"hook_event_name": "Stop", "session_id": self.1, "cwd": self.0.path(), "stop_hook_active": is_repeat});
        hook(self.0, &["claude"], &payload.to_string())
    }
}
