use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::guard::{LINE, PEER};
use super::{Target, compare, whole_process};
use crate::{peers, workspace};

const TICKET: &str = "# Round totals\n\nDone when:\n- `total` rejects a negative price\n";

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let peer = peers::node(&[PEER])?.join("cc-safety-net");
    let project = Project::new(&[("package.json", "{}"), ("src/a.ts", "")]).with_origin();
    let payload = |conversation: &str, tool: &str, input: Value| {
        json!({"hook_event_name": "PreToolUse", "session_id": conversation, "tool_name": tool, "tool_input": input, "cwd": project.path()}).to_string()
    };
    let hook = |payload: &str, wanted: &str| {
        whole_process(project.command(pitcrew).args(["hook", "claude"]), payload, wanted)
    };

    let mut is_met = true;
    for (tickets, cases) in
        [(1..=1, &[("1", "deny")][..]), (2..=100, &[("1", "deny"), ("ordinary", "{}")])]
    {
        for number in tickets.clone() {
            let key = format!("SHOP-{number}");
            project.write(&format!(".tickets/{key}.md"), TICKET);
            hook(&payload(&number.to_string(), "mcp__pitcrew__do", json!({"ticket": key})), "{}")?;
            workspace::read(project.command(pitcrew).args(["do", &key]))?;
        }
        for (conversation, wanted) in cases {
            let payload = payload(conversation, "Bash", json!({"command": LINE}));
            let place = if *wanted == "deny" { "in" } else { "outside" };
            let title = format!(
                "the hook {place} a ticket, with {} on disk, beside cc-safety-net's",
                tickets.end()
            );
            is_met &= compare(&title, Target { times_faster: Some(10.0), peak_mib: 15.0 }, || {
                Ok([
                    hook(&payload, wanted)?,
                    whole_process(
                        project.command(&peer).args(["hook", "--claude-code"]),
                        &payload,
                        "deny",
                    )?,
                ])
            })?;
        }
    }
    Ok(is_met)
}
