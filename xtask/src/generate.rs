//! The files of the manual that the binary dictates.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pitcrew_testkit::{Client, Project, help_pages};
use serde_json::{Value, json};

use crate::workspace;

const NOTICE: &str = "This page is written by `cargo xtask generate`. [Replies and JSON](interface.md) describes the results.";
const TOOLS: &str =
    "You want to know which MCP tools your editor's model gets. A ticket usually takes three calls:

```text
do             {\"ticket\": \"SHOP-2\"}
matrix_check   {\"ticket\": \"SHOP-2\", \"brief\": true}
matrix_commit  {\"ticket\": \"SHOP-2\", \"summary\": \"Takes the percentage off.\"}
```

`pitcrew serve --tools core` lists only the tools that are marked as core.";
const COMMANDS: &str = "You want a command's flags. `pitcrew --help` prints the list below, and `pitcrew verify --help` the part for one command.";

pub(crate) fn run(check: bool) -> Result<()> {
    let (binary, project) = (workspace::debug()?, Project::new(&[]));
    let files = [
        ("docs/mcp-agent.schema.json", format!("{:#}\n", pitcrew_crew::settings_schema())),
        ("docs/tools.md", tools(&project, &binary)?),
        ("docs/commands.md", commands(&project, &binary)?),
    ];
    for (name, text) in files {
        let path = workspace::root().join(name);
        if check {
            let is_current = fs::read_to_string(path).is_ok_and(|old| old == text);
            ensure!(is_current, "{name} is out of date. Run `cargo xtask generate`.");
        } else {
            fs::write(path, text)?;
        }
    }
    Ok(())
}

fn tools(project: &Project, binary: &Path) -> Result<String> {
    let list = |set: &str| {
        let mut client = Client::legacy(project.command(binary).args(["serve", "--tools", set]));
        let reply = client.request("tools/list", json!({}));
        reply["result"]["tools"].as_array().cloned().context("the server lists no tools")
    };
    let (mut page, core) = (format!("# Tools\n\n{TOOLS} {NOTICE}\n"), list("core")?);
    for tool in list("built-in")? {
        let mark = if core.iter().any(|it| it["name"] == tool["name"]) { " (core)" } else { "" };
        writeln!(page, "\n## `{}`{mark}\n\n{}\n", text(&tool["name"]), text(&tool["description"]))?;
        let schema = &tool["inputSchema"];
        for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
            let is_required =
                schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
            let need = if is_required { ", required" } else { "" };
            let line = format!(
                "- `{name}` ({}{need}) {}",
                text(&argument["type"]),
                text(&argument["description"])
            );
            writeln!(page, "{}", line.trim_end())?;
        }
    }
    Ok(page)
}

fn commands(project: &Project, binary: &Path) -> Result<String> {
    let pages = help_pages(project, binary, &[]);
    let mut page = format!("# Commands\n\n{COMMANDS}\n{NOTICE}\n\n```text\n{}```\n", pages[0].text);
    for help in &pages[1..] {
        let own = help.text.split("\n\n").filter(|part| !part.starts_with("Global options:"));
        let own =
            own.flat_map(|part| part.lines().filter(|line| !line.contains("--help")).chain([""]));
        let own = own.map(str::trim_end).collect::<Vec<_>>().join("\n").replace("Options:\n\n", "");
        writeln!(page, "\n## `{}`\n\n```text\n{own}```", help.words.join(" "))?;
    }
    Ok(page)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace('\n', " ")
}
