//! Real commits as a coder's work. Each was accepted by its maintainers, so a finding is suspect.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use crate::repositories::Repository;
use crate::workspace;

pub(crate) fn replay(repository: Repository, skip: usize, count: usize) -> Result<()> {
    let (pitcrew, project) = (workspace::release()?, repository.checkout()?);
    let run = |arguments: &[&str]| -> Result<Value> {
        let output = project.command(&pitcrew).arg("--json").args(arguments).output()?;
        serde_json::from_slice(&output.stdout)
            .map_err(|_| anyhow::anyhow!("{arguments:?}: {output:?}"))
    };
    let commits = project.git(&[
        "rev-list",
        "--no-merges",
        &format!("--skip={skip}"),
        &format!("-{count}"),
        "HEAD",
    ]);
    let mut passed = 0;
    for commit in commits.lines() {
        project.git(&["reset", "--hard", &format!("{commit}^")]);
        project.git(&["clean", "-ffdx"]);
        // The first time there is none.
        let _ = fs::remove_dir_all(project.path().join(".git/pitcrew"));
        project.write(".mcp-agent.json", r#"{"checks": []}"#);
        let goal = project.git(&["log", "-1", "--format=%B", commit]);
        let title = run(&["matrix", "next", "--", &format!("{goal:<5}.")])?["title"].take();

        project.git(&["read-tree", "--reset", "-u", commit]);
        let verdict = run(&["check"])?;
        passed += usize::from(verdict["status"] == "passed");
        println!("{} {} {title}", &commit[..8], verdict["status"]);
        for issue in verdict["issues"].as_array().into_iter().flatten() {
            println!("    {} {} {}", issue["rule"], issue["path"], issue["message"]);
        }
    }
    println!("{passed} of {count} passed at the first try");
    Ok(())
}
