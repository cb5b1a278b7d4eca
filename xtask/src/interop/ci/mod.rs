//! `pitcrew verify` as CI systems meet it: its files against their schemas, the Action under `act`,
//! the GitLab template under `gitlab-ci-local`, and a release under `cargo-binstall`.

mod act;
mod action;
mod formats;
mod git_server;
mod gitlab;
mod launcher;
mod release;
mod shop;

use std::path::Path;

use anyhow::{Result, ensure};

type Scenario = fn(&Path) -> Result<()>;

const SCENARIOS: &[(&str, Scenario)] = &[
    ("schemas", formats::match_their_schemas),
    ("pull request", action::pull_request),
    ("hostile text", action::hostile_text),
    ("merge queue", action::merge_queue),
    ("shards", action::shards),
    ("token", action::with_token),
    ("inputs", action::inputs),
    ("build and cache", action::build_and_cache),
    ("released program", release::is_used_by_the_action),
    ("cargo-binstall", release::is_found_by_binstall),
    ("GitLab", gitlab::merge_request),
    ("GitLab shards", gitlab::shards),
];

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let mut failed = Vec::new();
    for (name, scenario) in SCENARIOS {
        match scenario(pitcrew) {
            Ok(()) => println!("ok      {name}"),
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    Ok(())
}
