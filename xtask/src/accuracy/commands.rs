//! Each command is judged by `check-command`, and never run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use pitcrew_testkit::Project;
use serde_json::{Value, json};

pub(super) fn score(pitcrew: &Path, cases: &[Value]) -> Result<()> {
    let project = sandbox()?;
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for case in cases {
        let (line, wanted) =
            case["command"].as_str().zip(case["expect"].as_str()).context("a case has no label")?;
        let mut check = project.command(pitcrew);
        check.current_dir(project.beside("sandbox-PROJ-142")).args([
            "check-command",
            "--json",
            "--",
            line,
        ]);
        let verdict: Value = serde_json::from_slice(&check.output()?.stdout)?;
        let found = verdict["decision"].as_str().context("there is no verdict")?;
        if found != wanted && (wanted != "not-allow" || found == "allow") {
            println!("wanted {wanted}, found {found}: {line:?}: {}", verdict["reason"]);
        }
        *counts.entry(format!("labelled {wanted}, judged {found}")).or_default() += 1;
    }
    counts.iter().for_each(|(outcome, count)| println!("{count:>4} {outcome}"));
    Ok(())
}

/// The one that `fixtures/README.md` describes.
fn sandbox() -> Result<Project> {
    let manifest = json!({
        "scripts": {"test": "", "build": "", "lint": ""},
        "devDependencies": {"typescript": "", "eslint": "", "prettier": "", "vitest": "", "jest": ""},
    });
    let empty = [
        "src/a.ts",
        "tests/a.ts",
        "README.md",
        "Cargo.toml",
        "pyproject.toml",
        "go.mod",
        "Makefile",
    ];
    let project = Project::new(&empty.map(|name| (name, ""))).with_origin();
    project.commit(&[("package.json", &manifest.to_string())]);
    project.git(&[
        "worktree",
        "add",
        "--no-track",
        "-b",
        "feature/PROJ-142",
        "../sandbox-PROJ-142",
    ]);
    project.write("../elsewhere/notes.txt", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        project.beside("elsewhere"),
        project.beside("sandbox-PROJ-142/outside"),
    )?;
    Ok(project)
}
