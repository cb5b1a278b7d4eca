//! Public collections of Claude Code's agents, as Claude Code and as pitcrew load them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pitcrew_testkit::{Project, Site, model_variables};
use serde_json::Value;

use super::coders;
use crate::{repositories, workspace};

/// Each repository, its commit, and its agents' files.
const COLLECTIONS: &[(&str, &str, &str)] = &[
    ("wshobson/agents", "367cb6a4a182cf7e9b0a17c9429f7411ddd9cf35", "plugins/*/agents/*.md"),
    (
        "VoltAgent/awesome-claude-code-subagents",
        "c9e51ec0b3d43f5dcdd0b558a6cd28ba6ada97c1",
        "categories/*.md",
    ),
    ("contains-studio/agents", "a5a480c324cac64b9c569bca0b2f297d517240cb", "*.md"),
];
pub(crate) const FOLDER: &str = ".claude/agents";

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let (claude, model) = (coders::programs()?.join("claude"), Site::model(|_| Vec::new()));
    let loaded_by_claude = |project: &Project| -> Result<BTreeSet<String>> {
        let mut command = project.command(&claude);
        let events = workspace::read(
            command
                .args(["-p", "Hello", "--output-format=stream-json", "--verbose"])
                .envs(model_variables(&model)),
        )?;
        let start = events
            .lines()
            .filter_map(|line| line.parse::<Value>().ok())
            .find(|event| event["subtype"] == "init");
        Ok(serde_json::from_value(start.context("Claude Code did not start")?["agents"].take())?)
    };
    let built_in = loaded_by_claude(&Project::new(&[]))?;
    for collection in COLLECTIONS {
        let project = Project::new(&[]);
        install(&project, collection)?;
        let listing: Value = serde_json::from_slice(
            &project.command(pitcrew).args(["agents", FOLDER, "--json"]).output()?.stdout,
        )?;
        let ours: BTreeSet<_> = listing["agents"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it["name"].as_str())
            .collect();
        let theirs = &loaded_by_claude(&project)? - &built_in;
        let missing: Vec<_> = theirs.iter().filter(|name| !ours.contains(name.as_str())).collect();
        println!(
            "{}: Claude Code loads {}, and pitcrew {}",
            collection.0,
            theirs.len(),
            ours.len()
        );
        ensure!(!theirs.is_empty() && missing.is_empty(), "pitcrew lacks {missing:?}");
    }
    Ok(())
}

/// All three, which are 392 agents.
pub(crate) fn install_all(project: &Project) -> Result<()> {
    COLLECTIONS.iter().try_for_each(|collection| install(project, collection))
}

fn install(project: &Project, (name, commit, files): &(&str, &str, &str)) -> Result<()> {
    let (source, folder) =
        (repositories::fetch(name, commit)?, project.path().join(FOLDER).join(name));
    std::fs::create_dir_all(&folder)?;
    let [source, folder] = [source, folder].map(|it| it.to_string_lossy().into_owned());
    project.git(&[
        "-C",
        &folder,
        "--git-dir",
        &source,
        "--work-tree=.",
        "restore",
        "--source=pinned",
        "--",
        files,
    ]);
    Ok(())
}
