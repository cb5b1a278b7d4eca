//! A pull request as GitHub Actions checks it out: a test merge, detached and one commit deep.

use std::process::Command;

use pitcrew_testkit::Project;
use pitcrew_testkit::services::GitHub;
use serde_json::json;

use super::{LOWER_RATE, each, json_of, shop};
use crate::{assert_has, pitcrew, show};

struct PullRequest {
    project: Project,
    head: String,
    merge: String,
}

impl PullRequest {
    /// The pull request 7, which adds `files` to a base that has `on_base` and has moved on since.
    fn new(on_base: &[(&str, &str)], files: &[(&str, &str)], labels: &[&str]) -> Self {
        let project = shop(on_base);
        let base = project.git(&["rev-parse", "HEAD"]);
        let head = project.commit(files);
        project.git(&["switch", "main"]);
        project.commit(&[("other.txt", "Not the branch's.\n")]);
        project.add_origin();
        project.git(&["switch", "--detach"]);
        project.git(&["merge", "--no-ff", "work"]);
        project.git(&["push", "origin", "HEAD:refs/pull/7/merge", "work:refs/pull/7/head"]);

        let origin = format!("file://{}", project.beside("origin.git").display());
        project.git(&["init", "../job"]);
        for step in [
            &["remote", "add", "origin", &origin][..],
            &["fetch", "--depth=1", "origin", "refs/pull/7/merge"],
            &["switch", "--detach", "FETCH_HEAD"],
        ] {
            project.git(&[&["-C", "../job"], step].concat());
        }
        let labels = Vec::from_iter(labels.iter().map(|name| json!({"name": name})));
        let pull = json!({
            "number": 7, "labels": labels,
            "head": {"sha": head, "ref": "work"}, "base": {"sha": base, "ref": "main"},
        });
        project.write("../event.json", &json!({"pull_request": pull}).to_string());
        Self { merge: project.git(&["rev-parse", "HEAD"]), project, head }
    }

    fn verify(&self) -> Command {
        let mut command = pitcrew(&self.project, &["verify"]);
        command.current_dir(self.project.beside("job"));
        command.envs([("GITHUB_ACTIONS", "true"), ("GITHUB_EVENT_NAME", "pull_request")]);
        command.env("GITHUB_SHA", &self.merge);
        command.env("GITHUB_EVENT_PATH", self.project.beside("event.json"));
        command.env("GITHUB_STEP_SUMMARY", self.project.beside("summary.md"));
        command
    }
}

#[test]
fn the_head_is_judged_and_announced_with_no_token() {
    let name = "tests/x\n::error::made up.case";
    let pull = PullRequest::new(&[], &[LOWER_RATE[0], (name, "fails:src/prices.sh:none\n")], &[]);
    pull.project.write("../job/left-by-a-step.txt", "");
    let verdict = json_of(&mut pull.verify());
    assert_eq!(verdict["commit"], pull.head);
    assert_eq!(verdict["files_checked"].as_array().unwrap().len(), 2);

    let log = show(&pull.project, &mut pull.verify());
    assert_has(&log, &["\n::error ", "[exit 1]"]);
    assert!(!log.contains("\n::error::made up"), "{log}");
    assert_has(&pull.project.read("../summary.md"), &["## pitcrew: needs repair", &pull.head]);
}

#[test]
fn history_that_cannot_be_fetched_is_named_with_its_fix() {
    let pull = PullRequest::new(&[], &LOWER_RATE, &[]);
    pull.project.git(&["-C", "../job", "remote", "set-url", "origin", "../gone.git"]);
    assert_has(&show(&pull.project, &mut pull.verify()), &["fetch-depth: 0", "[exit 3]"]);
}

#[test]
fn only_a_label_from_someone_who_may_push_waives_and_one_comment_shows_it() {
    let label = "pitcrew-waive:check-failed";
    let pull = PullRequest::new(&[], &[("src/prices.sh", "rate=10\n")], &[label]);
    let tokenless = json_of(&mut pull.verify());
    assert_eq!(tokenless["status"], "needs_repair");
    assert_has(&tokenless["warnings"].to_string(), &["takes a token"]);

    let github = GitHub::start(pull.project.beside("origin.git"));
    let verify = || json_of(pull.verify().arg("--comment").envs(github.variables()));
    github.hub().label("stranger", "labeled", label);
    let refused = verify();
    assert_eq!(each(&refused, "issues", "rule"), ["check-failed"]);
    assert_has(&refused["warnings"].to_string(), &["stranger may not push"]);

    github.hub().label("maintainer", "labeled", label);
    let waived = verify();
    assert_eq!(waived["status"], "passed");
    assert_eq!(
        each(&waived, "waived", "reason"),
        [format!("by maintainer with the label {label}")]
    );
    let comments = github.hub().comments.clone();
    assert_eq!(comments.len(), 1);
    assert_has(&comments[0].to_string(), &["pitcrew: passed", "Waived by maintainer"]);
}

#[test]
fn the_checked_code_finds_the_token_neither_in_its_variables_nor_in_gits_config() {
    let token = "madeup4thejob";
    let settings = r#"{"checks": "sh look.sh", "sandbox": {"env": ["GITHUB_TOKEN", "JOB"]}}"#;
    let look = r#"set -e
test -f "$JOB/look.sh"
git log -1 --format=%H
git ls-files | grep -q look.sh
{ env; git config --list; cat "$JOB/.git/config"; } 2>&1 | grep -q madeup4the && exit 1
exit 0
"#;
    let pull = PullRequest::new(&[(".mcp-agent.json", settings)], &[("look.sh", look)], &[]);
    let header = format!("AUTHORIZATION: basic {token}");
    pull.project.git(&["-C", "../job", "config", "http.https://example.com/.extraheader", &header]);

    let github = GitHub::start(pull.project.beside("origin.git"));
    let mut verify = pull.verify();
    verify
        .envs(github.variables())
        .env("GITHUB_TOKEN", token)
        .env("JOB", pull.project.beside("job"));
    let verdict = json_of(&mut verify);
    assert_eq!(each(&verdict, "commands", "status"), ["passed"], "{verdict:#}");
}
