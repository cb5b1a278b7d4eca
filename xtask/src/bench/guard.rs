use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::Project;

use super::{Target, compare, whole_process};
use crate::peers;

pub(super) const PEER: &str = "cc-safety-net@2.4.5";
/// Both judge it, and neither runs it.
pub(super) const LINE: &str = "cd src && npm test 2>&1 | tail -20; git reset --hard";

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let peer = peers::node(&[PEER])?.join("cc-safety-net");
    let project = Project::new(&[("package.json", "{}"), ("src/a.ts", "")]).with_origin();
    let tool_input = serde_json::json!({"command": LINE});
    let hook = serde_json::json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": tool_input, "cwd": project.path()});
    let target = Target { times_faster: None, peak_mib: 15.0 };
    compare("check-command as a whole process, beside cc-safety-net's hook", target, || {
        Ok([
            whole_process(
                project.command(pitcrew).args(["check-command", "--", LINE]),
                "",
                "deny",
            )?,
            whole_process(
                project.command(&peer).args(["hook", "--claude-code"]),
                &hook.to_string(),
                "deny",
            )?,
        ])
    })
}
