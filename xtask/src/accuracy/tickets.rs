//! Each ticket is saved as a user would save it, and given a dry run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use crate::workspace;

pub(super) fn score(pitcrew: &Path, cases: &[Value]) -> Result<()> {
    let project = Project::new(&[]);

    let mut right = [0; 3];
    for (number, case) in cases.iter().enumerate() {
        let key = format!("CASE-{number}");
        save(&project, &key, case);
        let found =
            workspace::read(project.command(pitcrew).args(["do", &key, "--dry-run", "--json"]))?;
        let found: Value = serde_json::from_str(&found)?;

        let (wanted, flags) = (&case["expect"], &found["readiness"]["flags"]);
        let count = found["readiness"]["criteria"].as_array().map_or(0, Vec::len);
        let marks = [
            found["agent"] == wanted["route"],
            wanted["criteria"] == count,
            set(flags) == set(&wanted["flags"]),
        ];
        if marks.contains(&false) {
            println!("{}: wanted {wanted}, found {} {count} {flags}", case["id"], found["agent"]);
        }
        right.iter_mut().zip(marks).for_each(|(right, mark)| *right += usize::from(mark));
    }
    let ([route, count, flags], all) = (right, cases.len());
    println!(
        "Of {all} tickets: {route} routed right, {count} counted right, {flags} flagged right"
    );
    Ok(())
}

fn save(project: &Project, key: &str, case: &Value) {
    let (title, kind, labels, body) =
        (&case["title"], &case["type"], &case["labels"], &case["body"]);
    if let Some(body) = body.as_str().filter(|_| case["format"] == "markdown") {
        let text = format!("---\ntitle: {title}\ntype: {kind}\nlabels: {labels}\n---\n{body}");
        project.write(&format!(".tickets/{key}.md"), &text);
    } else {
        let fields = json!({"summary": title, "issuetype": {"name": kind}, "labels": labels, "description": body});
        project.write(&format!(".tickets/{key}.json"), &json!({"fields": fields}).to_string());
    }
}

fn set(flags: &Value) -> BTreeSet<&str> {
    flags.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
