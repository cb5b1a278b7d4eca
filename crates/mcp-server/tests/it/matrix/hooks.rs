//! The repository's commit hooks.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{EDITED, SCRIPTED, Session};
use crate::assert_has;

/// With no criteria, so that no test has to prove one.
const TICKET: (&str, &str) = (".tickets/SHOP-1.md", "# Count the total\n\nChange `src/cart.rs`.\n");
const FORMAT: &str = "sed 's/  */ /g' src/cart.rs > $TMPDIR/new; cp $TMPDIR/new src/cart.rs";
const FORMATTED: &str = "pub fn total() -> u64 {\n 1\n}";

pub(super) fn project(files: &[(&str, &str)]) -> Project {
    Project::new(&[&[TICKET], SCRIPTED, files].concat())
}

/// A session whose change has passed its check.
pub(super) fn passed(project: Project) -> Session {
    let mut session = Session::on_ticket(project);
    session.write("src/cart.rs", EDITED);
    session.expect(&[], "passed", &[]);
    session
}

pub(super) fn git(session: &Session, arguments: &[&str]) -> String {
    session.project.git(&[&["-C", session.folder.to_str().unwrap()], arguments].concat())
}

fn install(project: &Project, path: &str, script: &str) {
    project.write(path, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path().join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

fn with_hook(name: &str, script: &str) -> Session {
    let project = project(&[]);
    install(&project, &format!(".git/hooks/{name}"), script);
    passed(project)
}

fn warnings(reply: &Value) -> String {
    reply["warnings"].to_string()
}

fn commits(session: &Session) -> usize {
    git(session, &["log", "--oneline", "main.."]).lines().count()
}

#[test]
fn a_hook_may_stash_and_stage_and_still_cannot_write_the_shared_git_folder() {
    let script = r#"set -e
        test "$(git diff --cached --name-only)" = src/cart.rs
        git stash store "$(git stash create)"; git add src/cart.rs; git stash drop
        git config shop.hooked yes; git branch made; git update-ref -d refs/heads/main
        shared=$(dirname "$0")/..
        for file in config hooks/post-commit refs/heads/other; do
            (echo x >> "$shared/$file") 2>/dev/null && exit 1
        done
        git init -q "$TMPDIR/other"; test -z "$(git -C "$TMPDIR/other" ls-files)""#;
    let mut session = with_hook("pre-commit", script);
    let config = session.project.read(".git/config");
    assert_eq!(session.ok("commit", json!({}))["warnings"], Value::Null);
    assert_eq!(git(&session, &["branch", "--format=%(refname:short)"]), "feature/SHOP-1\nmain");
    assert_eq!(session.project.read(".git/config"), config);
    assert_eq!(commits(&session), 1);
}

#[test]
fn what_a_hook_reformats_is_checked_and_committed() {
    let restages = format!("{FORMAT}; git add src/cart.rs; date > .lintcache");
    let fails_once = format!("{FORMAT}; git diff --quiet");
    for script in [restages, fails_once] {
        let mut session = with_hook("pre-commit", &script);
        let reply = session.ok("commit", json!({}));
        assert_has(&warnings(&reply), &["hook changed src/cart.rs, and that passed a new check"]);
        assert_eq!(reply["files_changed"], json!(["src/cart.rs"]));
        assert_eq!(git(&session, &["show", "HEAD:src/cart.rs"]), FORMATTED);
        assert_eq!(commits(&session), 1);
        assert_eq!(session.ok("commit", json!({}))["already_committed"], true);
    }
}

/// lint-staged gives its `git` such a `PATH` where `node` and `git` are in one folder.
#[test]
fn a_hook_may_stage_with_the_systems_programs_early_on_its_path() {
    let project = project(&[("web/package.json", "{}")]);
    let path = "$PWD/node_modules/.bin:$(git --exec-path):$PATH";
    install(&project, ".git/hooks/pre-commit", &format!("{FORMAT}; PATH={path} git add --all"));
    let mut session = passed(project);
    assert_eq!(session.ok("commit", json!({}))["files_changed"], json!(["src/cart.rs"]));
    assert_eq!(git(&session, &["show", "HEAD:src/cart.rs"]), FORMATTED);
    assert!(!session.folder.join("node_modules/.bin/git").exists());
}

#[test]
fn what_a_hook_breaks_is_not_committed() {
    let mut session = with_hook("pre-commit", "echo '// Gone' > src/cart.rs; git add src/cart.rs");
    session.refused("commit", json!({}), "hook changed src/cart.rs, and that does not pass");
    assert_eq!(commits(&session), 0);
}

#[test]
fn a_hook_that_never_settles_is_given_up() {
    let mut session = with_hook("pre-commit", "echo '// More' >> src/cart.rs; exit 1");
    session.refused("commit", json!({}), "The pre-commit hook failed.");
    assert_eq!(commits(&session), 0);
}

#[test]
fn a_later_hook_edits_the_message_and_not_the_content() {
    let script =
        r#"sed s/Count/Add/ "$1" > "$1.new"; mv "$1.new" "$1"; git rm -qf --cached Makefile"#;
    let mut session = with_hook("commit-msg", script);
    session.ok("commit", json!({}));
    let shown = git(&session, &["show", "--name-only", "--format=%s"]);
    assert_eq!(shown, "SHOP-1: Add the total\n\nsrc/cart.rs");
}

#[test]
fn hooks_in_a_folder_that_only_the_checkout_has_are_run() {
    let project = project(&[(".husky/pre-commit", "echo \"No lint in ${PWD##*/}.\"; exit 1\n")]);
    project.write(".husky/_/.gitignore", "*");
    install(&project, ".husky/_/pre-commit", r#"sh -e "$(dirname "$0")/../pre-commit""#);
    project.git(&["config", "core.hooksPath", ".husky/_"]);
    let refusal = "The pre-commit hook failed. No lint in sandbox-SHOP-1.";
    passed(project).refused("commit", json!({}), refusal);
}

#[test]
fn a_hook_that_cannot_run_is_named() {
    with_hook("commit-msg", "no-such-linter").refused(
        "commit",
        json!({}),
        "commit-msg hook failed",
    );

    let project = project(&[]);
    install(&project, ".git/hooks/pre-commit", "echo \"Can't find lefthook in PATH\"");
    install(&project, ".git/hooks/post-commit", "no-such-program");
    project.write(".git/hooks/commit-msg", "exit 1");
    assert_has(
        &warnings(&passed(project).ok("commit", json!({}))),
        &["hooks of lefthook did not run", "post-commit hook failed", "is not executable"],
    );

    let reply = passed(self::project(&[(".pre-commit-config.yaml", "")])).ok("commit", json!({}));
    assert_has(&warnings(&reply), &["are not installed. `pre-commit install`"]);
}

#[test]
fn a_coders_own_commit_is_told_to_stage_what_the_hook_changed() {
    let session = with_hook("pre-commit", &format!("{FORMAT}; git add src/cart.rs"));
    let commit = || crate::run(&session.project, &["exec", "SHOP-1", "--", "git commit -am Count"]);
    assert_has(&commit(), &["`git add` them, and commit again"]);
    assert_has(&commit(), &["Passed"]);
    assert_eq!(git(&session, &["show", "HEAD:src/cart.rs"]), FORMATTED);
}

#[test]
fn a_hook_that_stashes_the_change_and_fails_loses_nothing() {
    let mut session = with_hook("pre-commit", "git stash -q; exit 1");
    session.refused("commit", json!({}), "pre-commit");
    assert_eq!((session.read("src/cart.rs").as_str(), commits(&session)), (EDITED, 0));
}
