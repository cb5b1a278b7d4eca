//! Command lines in, verdicts out. Nothing that is judged here is ever run, but for `printf`.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod bash;
mod cases;
mod context;
mod project;
mod properties;
mod released;

use std::fs;
use std::os::unix::fs::symlink;

use pitcrew_policy::{CommandPolicy, Context, Decision, Policy, Verdict};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// The sandbox that `fixtures/README.md` describes.
struct Sandbox {
    context: Context,
    policy: Policy,
    _folder: TempDir,
}

impl Sandbox {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let sandbox = top.join("sandbox-PROJ-142");
        for name in ["src", "tests", "../project", "../elsewhere", "../home"] {
            fs::create_dir_all(sandbox.join(name)).unwrap();
        }
        for name in
            [".git", "README.md", "package.json", "Makefile", "src/a.ts", "../elsewhere/notes.txt"]
        {
            fs::write(sandbox.join(name), "x").unwrap();
        }
        symlink(top.join("elsewhere"), sandbox.join("outside")).unwrap();

        let mut context = Context::new(sandbox);
        context.home = Some(top.join("home"));
        context.dependencies =
            ["typescript", "eslint", "prettier", "vitest", "jest"].map(Into::into).into();
        context.scripts = ["test", "build", "lint"].map(Into::into).into();
        context.git.branch = Some("feature/PROJ-142".into());
        context.git.remotes = vec!["origin".into()];
        Self { context, policy: Policy::default(), _folder: folder }
    }

    fn judge(&self, line: &str) -> Verdict {
        self.policy.command(line, &self.context)
    }

    /// Checks lines of the form `deny: rm x`, in which `⏎` is a line break.
    #[track_caller]
    fn check<'a>(&self, cases: impl IntoIterator<Item = &'a str>) {
        let wrong = cases.into_iter().filter_map(|case| {
            let (wanted, line) = case.split_once(": ").unwrap();
            let verdict = self.judge(&line.replace('⏎', "\n"));
            let is_right = verdict.decision.to_string() == wanted
                || wanted == "not-allow" && verdict.decision != Decision::Allow;
            (!is_right).then(|| format!("{case}\n    {}: {}\n", verdict.decision, verdict.reason))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "{wrong}");
    }
}

/// Each labelled command, as `expect: command`.
fn corpus() -> Vec<String> {
    let case = |line| {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{}: {}", case["expect"].as_str().unwrap(), case["command"].as_str().unwrap())
    };
    include_str!("../../../../fixtures/commands.jsonl").lines().map(case).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
