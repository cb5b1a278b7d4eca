//! Real issues that their maintainers went on to fix. Each is saved with no type or label, and
//! given a dry run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use pitcrew_testkit::Project;
use serde_json::Value;

use crate::workspace;

/// Each case has an `id`, and the title and description as its `query`.
pub(super) fn score(pitcrew: &Path, cases: &[Value]) -> Result<()> {
    let project = Project::new(&[]);
    let mut held_back: BTreeMap<String, usize> = BTreeMap::new();
    for case in cases {
        let text = case["query"].as_str().context("a case has no `query`")?;
        let (title, body) = text.split_once('\n').unwrap_or((text, ""));
        let title = Value::from(title.trim());
        project.write(".tickets/CASE-1.md", &format!("---\ntitle: {title}\n---\n{body}"));
        let mut dry_run = project.command(pitcrew);
        dry_run.args(["do", "CASE-1", "--dry-run", "--json"]);
        let found: Value = workspace::read(&mut dry_run)?.parse()?;
        if found["agent"] != "developer" {
            println!("{}: {}", case["id"], found["readiness"]["questions"][0]);
            *held_back.entry(found["readiness"]["flags"][0].to_string()).or_default() += 1;
        }
    }
    held_back.iter().for_each(|(flag, count)| println!("{count:>5} held back by {flag}"));
    let ready = cases.len() - held_back.values().sum::<usize>();
    println!("Of {} issues: {ready} reach the developer", cases.len());
    Ok(())
}
