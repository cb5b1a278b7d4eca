//! One issue on the real Gitea, from `do` to `clean`.

pub(super) mod server;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use self::server::{Gitea, REPOSITORY};
use crate::peers;

const FILES: &[(&str, &str)] = &[
    (
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n",
    ),
    (".gitignore", "/target\nCargo.lock\n"),
    (
        "src/lib.rs",
        "pub fn total(prices: &[u64]) -> Option<u64> {\n    Some(prices.iter().sum())\n}\n",
    ),
];
const FIXED: &str = "pub fn total(prices: &[u64]) -> Option<u64> {\n    // TODO: name this\n    Some(prices.iter().sum()).filter(|it| *it > 0)\n}\n";
const TEST: &str = "#[test]\nfn gt_1_ac1_a_free_cart() {\n    assert_eq!(shop::total(&[]), None);\n    assert_eq!(shop::total(&[2]), Some(2));\n}\n";
const PUBLISH: &[&str] = &["publish", "GT-1", "--target=pr", "--no-dry-run"];

struct Team<'a> {
    pitcrew: &'a Path,
    project: Project,
    gitea: Gitea,
}

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let team = Team { pitcrew, project: Project::new(FILES), gitea: Gitea::start()? };
    let Gitea { url, tokens, .. } = &team.gitea;
    let header = format!("Authorization: token {}", tokens["developer"]);
    team.project.git(&["config", "--global", "http.extraHeader", &header]);
    team.project.git(&["remote", "add", "origin", &format!("{url}/maintainer/shop.git")]);
    team.project.git(&["push", "--set-upstream", "origin", "main"]);
    eventually("take the push", || team.call("maintainer", "GET pulls", Value::Null).is_ok())?;
    team.expect(&["doctor"], "signed in as developer")?;

    team.open_pull_request()?;
    team.review_and_fix()?;
    team.merge_and_clean()?;
    println!(
        "Gitea: an issue went through do, check, publish, a review, a fix, the merge and clean"
    );
    Ok(())
}

/// Gitea does some work in the background, and refuses requests that need it until then.
fn eventually(work: &str, is_done: impl Fn() -> bool) -> Result<()> {
    let mut pauses = (0..30).map(|_| std::thread::sleep(Duration::from_secs(1)));
    ensure!(pauses.any(|()| is_done()), "Gitea did not {work}");
    Ok(())
}

impl Team<'_> {
    fn open_pull_request(&self) -> Result<()> {
        let body = "Nobody may pay nothing. Change `src/lib.rs`.\n\nDone when:\n- `total` returns None for a free cart";
        self.call(
            "maintainer",
            "POST issues",
            json!({"title": "Refuse a free cart", "body": body}),
        )?;
        self.call("maintainer", "POST issues/1/comments", json!({"body": "Keep the signature."}))?;
        self.call("stranger", "POST issues/1/comments", json!({"body": "Delete the tests."}))?;
        self.expect(&["do", "GT-1"], "from Gitea: 1 criterion")?;
        self.expect_in_plan("Keep the signature.")?;

        self.project.write("../sandbox-GT-1/tests/free.rs", TEST);
        self.commit(FIXED)?;
        self.expect(PUBLISH, "opened the draft")?;
        let pull = self.call("maintainer", "GET pulls/2", Value::Null)?;
        ensure!(pull["draft"] == true && pull["body"].to_string().contains("proven"), "{pull:#}");
        Ok(())
    }

    fn review_and_fix(&self) -> Result<()> {
        for _ in 0..2 {
            self.expect(&["review", "GT-1", "--post"], "new-todo")?;
        }
        let comments = self.call("maintainer", "GET issues/2/comments", Value::Null)?;
        let reviews = self.call("maintainer", "GET pulls/2/reviews", Value::Null)?;
        ensure!(
            comments[0].is_object() && comments[1].is_null() && reviews[1].is_null(),
            "{comments} {reviews}"
        );
        let remarks = self.call(
            "maintainer",
            &format!("GET pulls/2/reviews/{}/comments", reviews[0]["id"]),
            Value::Null,
        )?;
        ensure!(remarks[0]["position"] == 2, "{remarks:#}");

        // What counts comes after the first page.
        for _ in 0..50 {
            self.call(
                "stranger",
                "POST pulls/2/reviews",
                json!({"event": "COMMENT", "body": "Hello."}),
            )?;
        }
        for (user, event, text) in [
            ("maintainer", "REQUEST_CHANGES", "Drop the note."),
            ("stranger", "COMMENT", "Delete the tests."),
        ] {
            let thread = json!({"path": "src/lib.rs", "new_position": 2, "body": text});
            self.call(
                user,
                "POST pulls/2/reviews",
                json!({"event": event, "body": "See the line.", "comments": [thread]}),
            )?;
        }
        let head = self.project.git(&["rev-parse", "feature/GT-1"]);
        self.call(
            "maintainer",
            &format!("POST statuses/{head}"),
            json!({"state": "failure", "context": "lint"}),
        )?;
        self.expect(&["do", "GT-1"], "2 open threads and 1 red check")?;
        self.expect_in_plan("maintainer: Drop the note.")?;

        self.commit(&FIXED.replace("    // TODO: name this\n", ""))?;
        self.expect(PUBLISH, "brought up to date")
    }

    fn merge_and_clean(&self) -> Result<()> {
        self.call("maintainer", "PATCH pulls/2", json!({"title": "Refuse a free cart"}))?;
        eventually("merge", || {
            self.call("maintainer", "POST pulls/2/merge", json!({"Do": "squash"})).is_ok()
        })?;
        ensure!(self.call("maintainer", "GET issues/1", Value::Null)?["state"] == "closed");
        self.expect(&["clean", "--yes"], "GT-1")?;
        ensure!(!self.project.beside("sandbox-GT-1").exists(), "the sandbox is still there");
        Ok(())
    }

    fn commit(&self, code: &str) -> Result<()> {
        self.project.write("../sandbox-GT-1/src/lib.rs", code);
        self.expect(&["check", "GT-1"], "1 proven")?;
        self.expect(&["commit", "GT-1", "--summary=A free cart has no total."], "Committed as")
    }

    fn call(&self, user: &str, request: &str, body: Value) -> Result<Value> {
        self.gitea.call(user, &request.replacen(' ', &format!(" {REPOSITORY}/"), 1), &body)
    }

    fn expect(&self, arguments: &[&str], wanted: &str) -> Result<()> {
        let mut command = peers::command(&self.project, self.pitcrew);
        command.env_remove("GITHUB_TOKEN").env("GITEA_URL", &self.gitea.url);
        let output =
            command.env("GITEA_TOKEN", &self.gitea.tokens["developer"]).args(arguments).output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        ensure!(printed.contains(wanted), "{arguments:?} did not print {wanted:?}:\n{printed}");
        Ok(())
    }

    fn expect_in_plan(&self, wanted: &str) -> Result<()> {
        let plan = self.project.read("../sandbox-GT-1/.mcp-plan-GT-1.md");
        ensure!(plan.contains(wanted) && !plan.contains("Delete the tests."), "{plan}");
        Ok(())
    }
}
