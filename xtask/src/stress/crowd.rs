//! Servers that share a project lose nothing and double nothing.

use std::collections::BTreeSet;
use std::{fs, thread};

use anyhow::{Result, anyhow, bail, ensure};
use fastrand::Rng;
use pitcrew_testkit::Client;
use serde_json::{Value, json};

use super::Trial;
use super::shop::{Shop, write};

const SERVERS: usize = 8;
const TICKETS: usize = 6;
/// With one more each that comes and goes, that stays within the 50 that are kept.
const RULES_EACH: usize = 5;

/// What one server has said that it did.
#[derive(Default)]
struct Claims {
    calls: usize,
    lessons: usize,
    rules: BTreeSet<String>,
    commands: Vec<String>,
    /// The record's path, and its id.
    commits: BTreeSet<(String, String)>,
}

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let (shop, each) = (&Shop::new(trial, &[])?, trial.count(2000, 240) / SERVERS);
    for number in 0..TICKETS {
        write(
            &shop.checkout.join(format!(".tickets/SHOP-{number}.md")),
            "# Count\n\nBeside `src/cart.rs`.\n",
        )?;
    }
    let all: Vec<Claims> = thread::scope(|scope| {
        let start = |me| {
            let rng = trial.rng.fork();
            scope.spawn(move || make_calls(shop, me, each, rng))
        };
        let servers = Vec::from_iter((0..SERVERS).map(start));
        servers
            .into_iter()
            .map(|it| it.join().map_err(|_| anyhow!("a server has stopped"))?)
            .collect::<Result<_>>()
    })?;

    shop.ensure_whole()?;
    let learned = shop.json(&["rules", "--learned"])?;
    let kept =
        learned["rules"].as_array().into_iter().flatten().filter_map(|it| it["rule"].as_str());
    let taught: BTreeSet<&str> = all.iter().flat_map(|it| &it.rules).map(String::as_str).collect();
    ensure!(BTreeSet::from_iter(kept) == taught, "the rules are {learned}");

    let log = fs::read_to_string(shop.state().join("audit.jsonl"))?;
    let events = log.lines().map(serde_json::from_str::<Value>).collect::<Result<Vec<_>, _>>()?;
    for command in all.iter().flat_map(|it| &it.commands) {
        ensure!(
            log.matches(&format!("{command}\"")).count() == 1,
            "{command} is not in the log once"
        );
    }

    let lessons = events.iter().filter(|event| event["name"] == "teach").count();
    ensure!(
        lessons == all.iter().map(|it| it.lessons).sum::<usize>(),
        "the log has {lessons} lessons"
    );

    let commits: BTreeSet<_> = all.iter().flat_map(|it| &it.commits).collect();
    let worktrees = shop.git(&shop.checkout, &["worktree", "list"]);
    for key in (0..TICKETS).map(|number| format!("SHOP-{number}")) {
        ensure!(worktrees.matches(&format!("/{key}]")).count() == 1, "{worktrees}");
        let own =
            Vec::from_iter(commits.iter().filter(|(path, _)| path.contains(&format!("/{key}/"))));
        for (number, (path, id)) in (1..).zip(&own) {
            ensure!(
                path.ends_with(&format!("/{number:03}.json"))
                    && fs::read_to_string(path)?.contains(id),
                "{own:?}"
            );
        }
        let in_git = shop.git(&shop.sandbox(&key), &["rev-list", "main.."]);
        ensure!(in_git.lines().count() == own.len(), "git has {in_git} for {own:?}");
    }
    ensure!(!commits.is_empty(), "nothing was committed");
    let calls: usize = all.iter().map(|it| it.calls).sum();
    Ok(format!(
        "{calls} calls by {SERVERS} servers kept {} rules, {} commits and {} events",
        taught.len(),
        commits.len(),
        events.len()
    ))
}

fn make_calls(shop: &Shop, me: usize, count: usize, mut rng: Rng) -> Result<Claims> {
    let (mut client, mut claims) =
        (Client::legacy(&mut shop.command(&["serve"])), Claims::default());
    while claims.calls < count {
        let (key, mark) =
            (format!("SHOP-{}", rng.usize(..TICKETS)), format!("{me}x{}", claims.calls));
        let mut call = |tool: &str, arguments: Value| {
            claims.calls += 1;
            client.call(tool, arguments).map_err(|said| anyhow!("{tool}: {said}"))
        };
        match rng.usize(..10) {
            0..=2 => {
                call("agent_developer", json!({"ticket": key}))?;
                write(
                    &shop.sandbox(&key).join(format!("src/m{mark}.rs")),
                    "pub const ONE: u8 = 1;\n",
                )?;
                call("matrix_check", json!({"ticket": key}))?;
                match call("matrix_commit", json!({"ticket": key})) {
                    Ok(reply) => {
                        let reply: Value = reply.parse()?;
                        let text = |name: &str| reply[name].as_str().unwrap_or_default().to_owned();
                        claims.commits.insert((text("commit_path"), text("matrix_commit_id")));
                    }
                    // Another has written since the check.
                    Err(refusal) if refusal.to_string().contains("nothing was committed") => {}
                    Err(error) => bail!(error),
                }
            }
            3 | 4 => {
                let rule = format!("Rule {} of server {me}.", rng.usize(..RULES_EACH));
                call("capture_behavior_feedback", json!({"rule": rule}))?;
                claims.rules.insert(rule);
                claims.lessons += 1;
            }
            5 => {
                let taught =
                    call("capture_behavior_feedback", json!({"rule": format!("Only {mark}.")}))?;
                let mut words = taught.split(|c: char| !c.is_alphanumeric());
                let id = words
                    .find(|it| it.strip_prefix('R').is_some_and(|it| it.parse::<u32>().is_ok()));
                call("remove_behavior_rule", json!({"id": id}))?;
                claims.lessons += 1;
            }
            6 => drop(call("parse_audit_log", json!({}))?),
            _ => {
                let command = format!("echo {mark}");
                call("check_command", json!({"command": command}))?;
                claims.commands.push(command);
            }
        }
    }
    Ok(claims)
}
