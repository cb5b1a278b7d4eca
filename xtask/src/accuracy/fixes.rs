//! Real bug fixes that came with tests, each as a ticket on its parent.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use crate::repositories::Repository;
use crate::{peers, workspace};

const KEY: &str = "BUG-1";

/// One checkout and one sandbox, which serve all of a repository's fixes so that it is set up once.
pub(crate) struct Bench {
    pub(crate) project: Project,
    repository: Repository,
    pitcrew: PathBuf,
}

/// A fix that has been applied in the sandbox.
pub(crate) struct Fix {
    pub(crate) test_files: Vec<String>,
    code_files: Vec<String>,
    /// The arguments that link the tests which it adds or changes.
    evidence: Vec<String>,
}

pub(crate) fn fixes(repository: Repository) -> Result<()> {
    let (bench, mut is_right) = (Bench::new(repository, &workspace::release()?)?, true);
    ensure!(!commits(repository).is_empty(), "no fixes are listed for it");
    for commit in commits(repository) {
        let fix = bench.apply(commit, false)?;
        let with = bench.check(&fix)?;
        let code = fix.code_files.iter().map(String::as_str);
        bench.in_sandbox(
            &["restore", "--source=HEAD", "--"].into_iter().chain(code).collect::<Vec<_>>(),
        );
        let without = bench.check(&fix)?;

        let [state, unfixed] = [&with, &without]
            .map(|verdict| verdict["evidence"][0]["state"].as_str().unwrap_or_default());
        println!(
            "{commit} {state} ({}), and {unfixed} without the fix: {}",
            with["status"], with["evidence"][0]["tests"][0]["name"]
        );
        with["issues"]
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|issue| println!("    {}", issue["message"]));
        is_right &= ["proven", "new"].contains(&state) && unfixed == "failing";
    }
    ensure!(is_right, "a fix was misjudged");
    Ok(())
}

pub(crate) fn commits(repository: Repository) -> &'static [&'static str] {
    match repository {
        Repository::Sympy => &[],
        Repository::Hono => &["28a9c128", "1096d66e", "c4a44071", "2059584f", "f8b7847d"],
        Repository::Tokio => &["af937630", "83e9c57c", "ed256361", "7f86b2ac", "a5b2d1ff"],
        Repository::Pytest => &["e739014f", "f31caab7", "0d6fbdef", "224e9ef8", "36704f9b"],
    }
}

impl Bench {
    pub(crate) fn new(repository: Repository, pitcrew: &Path) -> Result<Self> {
        Ok(Self { project: repository.checkout()?, repository, pitcrew: pitcrew.to_owned() })
    }

    /// Plans `commit` as a ticket, to be checked by the whole suite or by its own test files.
    pub(crate) fn apply(&self, commit: &str, is_whole: bool) -> Result<Fix> {
        let (project, parent) = (&self.project, format!("{commit}^"));
        let changed = project.git(&["diff", "--name-only", &parent, commit]);
        let is_test = |file: &String| {
            file.contains(".test.") || file.contains("/tests/") || file.starts_with("testing/")
        };
        let (test_files, code_files): (Vec<_>, Vec<_>) =
            changed.lines().map(str::to_owned).partition(is_test);

        project.git(&["reset", "--hard", &parent]);
        let title = project.git(&["log", "-1", "--format=%s", commit]);
        project.write(
            &format!(".tickets/{KEY}.md"),
            &format!("# {title}\n\nDone when:\n- The fault is gone\n"),
        );
        project.write(".mcp-agent.json", &self.settings(&test_files, is_whole).to_string());
        if self.sandbox().exists() {
            self.in_sandbox(&["reset", "--hard", &parent]);
        }
        for arguments in [&["trust", "--yes"][..], &["do", KEY, "--developer"], &["prepare", KEY]] {
            workspace::read(peers::command(project, &self.pitcrew).args(arguments))?;
        }
        self.in_sandbox(&["read-tree", "--reset", "-u", commit]);

        let names = test_files.iter().flat_map(|file| self.touched_tests(file, &parent));
        Ok(Fix {
            evidence: names.map(|name| format!("--evidence=AC1={name}")).collect(),
            test_files,
            code_files,
        })
    }

    pub(crate) fn check(&self, fix: &Fix) -> Result<Value> {
        let output = peers::command(&self.project, &self.pitcrew)
            .args(["check", KEY, "--json"])
            .args(&fix.evidence)
            .output()?;
        serde_json::from_slice(&output.stdout).with_context(|| format!("{output:?}"))
    }

    pub(crate) fn sandbox(&self) -> PathBuf {
        self.project.beside(&format!("sandbox-{KEY}"))
    }

    fn in_sandbox(&self, arguments: &[&str]) -> String {
        self.project.git(&[&["-C", &self.sandbox().to_string_lossy()], arguments].concat())
    }

    /// The innermost tests of `file` that have an added line which can fail.
    fn touched_tests(&self, file: &str, parent: &str) -> Vec<String> {
        let Some(path) = RepoPath::new(file) else { return Vec::new() };
        let shown =
            self.project.command("git").args(["show", &format!("{parent}:{file}")]).output();
        let before = shown.ok().map(|it| String::from_utf8_lossy(&it.stdout).into_owned());
        let change =
            FileChange::new(path, before, Some(self.project.read(self.sandbox().join(file))));
        let declared = pitcrew_checks::declarations(&change.path, change.new_text());
        let asserting = change.added().filter(|(_, line)| {
            ["assert", "expect(", "fnmatch", "raises(", "unwrap("]
                .iter()
                .any(|it| line.contains(it))
        });
        let mut names = Vec::from_iter(asserting.filter_map(|(line, _)| {
            declared.iter().rfind(|it| it.line <= line)?.path.last().cloned()
        }));
        names.dedup();
        names
    }

    fn settings(&self, test_files: &[String], is_whole: bool) -> Value {
        let files = test_files.join(" ");
        let (setup, check) = match self.repository {
            Repository::Hono => (
                "npm install --no-audit --no-package-lock --force --ignore-scripts",
                if is_whole { "npm test".to_owned() } else { format!("npx vitest --run {files}") },
            ),
            Repository::Tokio => {
                let (package, test) =
                    files.trim_end_matches(".rs").split_once("/tests/").unwrap_or_default();
                (
                    "cargo fetch",
                    format!(
                        "cargo test --manifest-path {package}/Cargo.toml --features full --test {test}"
                    ),
                )
            }
            Repository::Pytest | Repository::Sympy => (
                "python3 -m venv .venv && SETUPTOOLS_SCM_PRETEND_VERSION=9.1.0 .venv/bin/pip install -e '.[dev]'",
                format!("pytest -q {files}"),
            ),
        };
        json!({"sandbox": {"setup": setup, "timeout": 1800}, "checks": check, "contract": {"allowed": ["**"]}})
    }
}
