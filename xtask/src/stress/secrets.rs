//! Tokens that are planted all around a ticket show up in nothing that pitcrew writes or starts.

use std::fs;

use anyhow::{Result, anyhow, ensure};
use pitcrew_testkit::services::{Services, TOKEN};
use pitcrew_testkit::{Client, files_under};
use serde_json::json;

use super::Trial;
use super::shop::{Said, Shop, Stage, write};

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let core: String = (0..30).map(|_| trial.rng.alphanumeric()).collect();
    let planted = format!("ghp_{core}123456");
    let source = format!("pub fn total() -> u64 {{\n    sign(\"{planted}\")\n}}\n");
    let makefile = "test:\n\t@sh tests/run.sh; status=$$?; cat src/cart.rs; exit $$status\n";
    let rules = format!("Log in with {planted}.\n");
    let shop = Shop::new(
        trial,
        &[("src/cart.rs", &source), ("AGENTS.md", &rules), ("Makefile", makefile)],
    )?;
    let services = Services::start(&shop.project);
    let description =
        format!("Beside src/cart.rs. Use {planted}, or https://ci:{core}@example.com/.");
    services.jira.put(
        "SHOP-1",
        &format!("Count for {planted}"),
        &description,
        &[&format!("The total is 1 for {planted}")],
    );
    services.jira.comment("SHOP-1", &format!("password={core}7"));
    let command = |arguments: &[&str]| {
        let mut command = shop.command(arguments);
        services
            .configure(&mut command)
            .env("PITCREW_LOG", "trace")
            .env("AWS_SECRET_ACCESS_KEY", &core);
        command
            .env("DATABASE_URL", format!("postgres://shop:{core}@localhost/shop"))
            .env("HARMLESS", &planted);
        command
    };

    let (logs, mut seen) = (shop.home().join("messages"), Vec::new());
    write(&logs.join("stderr"), "")?;
    let mut server = command(&["serve", "--logDir", &logs.to_string_lossy()]);
    let mut client = Client::legacy(server.stderr(fs::File::create(logs.join("stderr"))?));
    for (tool, mut arguments) in [
        ("capture_behavior_feedback", json!({"rule": format!("Never show {planted}")})),
        ("do", json!({})),
        ("get_context", json!({"symbol": "total"})),
        ("run_command", json!({"command": format!("cat src/cart.rs; echo {planted}")})),
        ("matrix_check", json!({})),
        ("matrix_commit", json!({"message": format!("Count, with {planted}")})),
        ("matrix_publish", json!({"target": "pr", "dry_run": false})),
        ("agent_reviewer", json!({"post": true})),
    ] {
        if tool == "matrix_check" {
            Stage::Check.prepare(&shop, "SHOP-1")?;
        }
        if tool != "capture_behavior_feedback" {
            arguments["ticket"] = "SHOP-1".into();
        }
        seen.push((
            tool.to_owned(),
            client.call(tool, arguments).map_err(|said| anyhow!("{tool}: {said}"))?,
        ));
    }
    for name in ["status", "audit", "report", "doctor"] {
        seen.push((name.to_owned(), Said::by(&mut command(&[name]))?.text));
    }
    seen.push(("the commit".to_owned(), shop.git(&shop.sandbox("SHOP-1"), &["log", "-1"])));
    let sent = services.github.site.requests("").into_iter();
    seen.extend(sent.map(|request| ("a request to GitHub".to_owned(), request.body.to_string())));

    // The scratch folder is a copy of the project, and so has what the project has.
    let files = [shop.state(), shop.home()].into_iter().flat_map(|it| files_under(&it));
    for file in files
        .filter(|it| !it.to_string_lossy().contains(".scratch/"))
        .chain([shop.sandbox("SHOP-1").join(".mcp-plan-SHOP-1.md")])
    {
        seen.push((
            file.display().to_string(),
            String::from_utf8_lossy(&fs::read(file)?).into_owned(),
        ));
    }
    ensure!(
        seen.iter().any(|(name, text)| name.ends_with("/environment") && text.contains("PATH=")),
        "no child's environment was seen"
    );
    let leaks = Vec::from_iter(
        seen.iter()
            .filter(|(_, text)| text.contains(&core) || text.contains(TOKEN))
            .map(|(name, _)| name),
    );
    ensure!(leaks.is_empty(), "a token is in {leaks:#?}");
    Ok(format!("no token in {} replies, requests, files and environments", seen.len()))
}
