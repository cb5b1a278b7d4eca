//! Runs the GitLab template with `gitlab-ci-local`, which also holds it against GitLab's schema.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use pitcrew_testkit::Project;
use pitcrew_testkit::services::TOKEN;
use serde_json::Value;

use super::launcher;
use super::shop::{BRANCH, Change, PULL, Shop};
use crate::{peers, workspace};

const TEMPLATE: &str = "pitcrew.gitlab-ci.yml";
const ONE_JOB: &str = "pitcrew:\n  extends: .pitcrew\n";
const SHARDED: &str = "pitcrew-shard:\n  extends: .pitcrew-shard\n  parallel: 2\n\
    pitcrew:\n  extends: .pitcrew\n  needs: [pitcrew-shard, {job: pitcrew-build, optional: true}]\n";

pub(super) fn merge_request(pitcrew: &Path) -> Result<()> {
    pipeline(pitcrew, Change::SearchingForToken, ONE_JOB, "", "PASSED")?;
    pipeline(pitcrew, Change::Blocked, ONE_JOB, "bug,pitcrew-waive", "WARNED")?;
    let log = pipeline(pitcrew, Change::Hostile, ONE_JOB, "", "FAILED")?;
    ensure!(log.contains("forged") && !log.contains("section_start:"), "the log is folded:\n{log}");
    Ok(())
}

pub(super) fn shards(pitcrew: &Path) -> Result<()> {
    pipeline(pitcrew, Change::Passing, SHARDED, "", "PASSED")?;
    pipeline(pitcrew, Change::Blocked, SHARDED, "", "FAILED").map(drop)
}

/// Runs `jobs` for a merge request with `labels`, checks that it has `result`, and gives the log.
fn pipeline(
    pitcrew: &Path,
    change: Change,
    jobs: &str,
    labels: &str,
    result: &str,
) -> Result<String> {
    let shop = Shop::new(change);
    let project = &shop.project;
    let template = fs::read_to_string(workspace::root().join(TEMPLATE))?;
    let config = format!("include:\n  - local: {TEMPLATE}\n{jobs}");
    let head = project.commit(&[(TEMPLATE, &template), (".gitlab-ci.yml", &config)]);
    // GitLab's runner leaves its token in the remote's address. Nothing listens on port 1.
    let remote = format!("http://gitlab-ci-token:{TOKEN}@127.0.0.1:1/acme/shop.git");
    project.git(&["remote", "set-url", "origin", &remote]);

    let source = Project::new(&[]);
    launcher::write(&source.path(), pitcrew, "1.0.0")?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let programs = [peers::conda(&["rsync=3.4.4"])?, peers::conda(&["nodejs=24.16.0"])?];
    let program = peers::node(&["gitlab-ci-local@4.75.1"])?.join("gitlab-ci-local");
    let mut local = peers::command(project, &program);
    local.env("PATH", env::join_paths(programs.into_iter().chain(env::split_paths(&inherited)))?);
    // The template makes a temporary folder, which a real runner throws away with the machine.
    local.env("TMPDIR", project.beside("home"));
    local.args(["--force-shell-executor", "--shell-isolation", "--concurrency=1"]);
    for (name, value) in [
        ("PITCREW_SOURCE", format!("file://{}", source.path().display()).as_str()),
        ("PITCREW_REVISION", &source.commit(&[])),
        ("GITLAB_CI", "true"),
        ("CI_JOB_TOKEN", TOKEN),
        ("CI_PIPELINE_SOURCE", "merge_request_event"),
        ("CI_MERGE_REQUEST_IID", &PULL.to_string()),
        ("CI_MERGE_REQUEST_EVENT_TYPE", "detached"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &project.git(&["merge-base", "main", BRANCH])),
        ("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", BRANCH),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
        ("CI_MERGE_REQUEST_LABELS", labels),
    ] {
        local.arg(format!("--variable={name}={value}"));
    }
    let output = local.output()?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();

    let artifact = |name: &str| {
        let path = project.path().join(".gitlab-ci-local/artifacts/pitcrew/.pitcrew-ci").join(name);
        fs::read_to_string(path).with_context(|| format!("the job left no {name}:\n{log}"))
    };
    let statement: Value = serde_json::from_str(&artifact("attestation.json")?)?;
    let is_right = statement["predicate"]["result"] == result
        && statement["subject"][0]["digest"]["gitCommit"] == head
        && output.status.success() == (result != "FAILED");
    ensure!(is_right, "{change:?} is not {result} at {head}:\n{log}");
    Ok(log)
}
