//! A server that lives long holds on to nothing.

use std::fs;

use anyhow::{Context, Result, anyhow, ensure};
use pitcrew_testkit::Client;
use serde_json::json;

use super::shop::{Shop, Stage};
use super::{Trial, processes};

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let (shop, count) = (Shop::new(trial, &[])?, trial.count(10_000, 500));
    shop.work("SHOP-1", &[Stage::Do, Stage::Check])?;
    let mut client = Client::legacy(&mut shop.command(&["serve"]));
    let mut early = [0; 2];
    for number in 1..=count {
        // No two are the same, so that nothing can be kept by its arguments unseen.
        let word = format!("total {}", trial.rng.u64(..));
        let (tool, arguments) = match number % 25 {
            0 => ("do", json!({"ticket": "SHOP-1"})),
            1 => (
                "run_command",
                json!({"ticket": "SHOP-1", "command": format!("echo {word}; sleep 60 &")}),
            ),
            2 => ("matrix_check", json!({"ticket": "SHOP-1"})),
            3 => ("parse_audit_log", json!({})),
            4 => ("capture_behavior_feedback", json!({"rule": word})),
            5..=7 => ("get_context", json!({"query": word})),
            8..=12 => ("do", json!({"text": format!("# {word}"), "dry_run": true})),
            13..=15 => ("show_rules", json!({"paths": [word]})),
            _ => ("check_command", json!({"command": format!("grep {word}")})),
        };
        client.call(tool, arguments).map_err(|said| anyhow!("{tool}: {said}"))?;
        if number == 100 {
            early = held(client.pid())?;
        }
    }
    let (late, children) = (held(client.pid())?, processes::children(client.pid()));
    let seen = format!(
        "KiB and open files were {early:?} after 100 calls and {late:?} after {count}, with the children {children:?}"
    );
    ensure!(late[0] <= 2 * early[0] && late[1] <= 2 * early[1] && children.is_empty(), "{seen}");
    Ok(seen)
}

/// Its own memory, without the mapped binary that would hide a leak, and its open files.
fn held(pid: u32) -> Result<[usize; 2]> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let own = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"));
    let own = own.context("the system reports no memory")?.trim().parse()?;
    Ok([own, fs::read_dir(format!("/proc/{pid}/fd"))?.count()])
}
