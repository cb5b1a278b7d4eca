//! A small project, and the stages that take a ticket through it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use pitcrew_testkit::{Project, files_under};
use serde_json::Value;

use super::Trial;

/// Each `tests/*.case` has a test's name, and a file that must be there.
const RUNNER: &str = r#"status=0
env >"$HOME/environment"
{
    echo '<testsuite><testcase name="the shop opens"/>'
    for case in tests/*.case; do
        test -f "$case" && IFS=: read -r name file <"$case" || continue
        end=; test -f "$file" || end='<failure/>' status=1
        echo "<testcase name='$name'>$end</testcase>"
    done
    echo '</testsuite>'
} >"$PITCREW_REPORTS/all.xml"
exit $status
"#;

pub(super) const FILES: &[(&str, &str)] = &[
    (".gitignore", "/.tickets\n/modules\n"),
    (".mcp-agent.json", r#"{"sandbox": {"dir": "../sandbox-{key}"}}"#),
    ("AGENTS.md", "No floats.\n"),
    ("Makefile", "test:\n\t@sh tests/run.sh\n"),
    ("src/cart.rs", "pub fn total() -> u64 {\n    0\n}\n"),
    ("tests/run.sh", RUNNER),
];

/// What the user's editors hold already, which nothing may lose.
const USERS_OWN: &[(&str, &str)] = &[
    ("../home/.claude.json", r#"{"mcpServers": {"notes": {"command": "their-notes"}}}"#),
    ("../home/.codex/config.toml", "[mcp_servers.notes]\ncommand = 'their-notes'\n"),
    ("../home/.cursor/mcp.json", r#"{"mcpServers": {"notes": {"command": "their-notes"}}}"#),
];

pub(super) struct Shop {
    pub(super) project: Project,
    /// Where the user works: the project, or a clone of it.
    pub(super) checkout: PathBuf,
    pitcrew: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Setup,
    Do,
    Check,
    Commit,
    Clean,
}

/// How a call ended, and all that it printed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Said {
    pub(super) code: Option<i32>,
    pub(super) text: String,
}

pub(super) const STAGES: [Stage; 5] =
    [Stage::Setup, Stage::Do, Stage::Check, Stage::Commit, Stage::Clean];

impl Shop {
    pub(super) fn new(trial: &Trial, more: &[(&str, &str)]) -> Result<Self> {
        let project = Project::new(&[FILES, USERS_OWN, more].concat()).with_origin();
        fs::create_dir(project.beside("tmp"))?;
        Ok(Self { checkout: project.path(), project, pitcrew: trial.pitcrew.clone() })
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command(&self.pitcrew);
        command.args(arguments).current_dir(&self.checkout).stdin(Stdio::null());
        command.env("TMPDIR", self.project.beside("tmp")).env("PITCREW_HOME", self.home());
        command
    }

    pub(super) fn say(&self, arguments: &[&str]) -> Result<Said> {
        Said::by(&mut self.command(arguments))
    }

    pub(super) fn json(&self, arguments: &[&str]) -> Result<Value> {
        let output = self.command(arguments).arg("--json").output()?;
        ensure!(output.status.success(), "{arguments:?}: {output:?}");
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub(super) fn git(&self, folder: &Path, arguments: &[&str]) -> String {
        self.project.git(&[&["-C", &*folder.to_string_lossy()], arguments].concat())
    }

    pub(super) fn home(&self) -> PathBuf {
        self.checkout.with_file_name("home").join("pitcrew")
    }

    pub(super) fn state(&self) -> PathBuf {
        self.checkout.join(".git/pitcrew")
    }

    pub(super) fn sandbox(&self, key: &str) -> PathBuf {
        self.checkout.with_file_name(format!("sandbox-{key}"))
    }

    /// The branch that work is merged into.
    pub(super) fn base(&self) -> String {
        let head = self.git(&self.checkout, &["ls-remote", "--symref", "origin", "HEAD"]);
        head.trim_start_matches("ref: refs/heads/")
            .split('\t')
            .next()
            .unwrap_or_default()
            .to_owned()
    }

    /// Takes a ticket through `stages`, undisturbed.
    pub(super) fn work(&self, key: &str, stages: &[Stage]) -> Result<()> {
        stages.iter().try_for_each(|stage| {
            stage.prepare(self, key)?;
            stage.finish(self, key, self.say(&stage.arguments(key))?)
        })
    }

    pub(super) fn ensure_whole(&self) -> Result<()> {
        let files = [self.state(), self.home()].into_iter().flat_map(|it| files_under(&it));
        // The caches hold copies of the project's own files, which the next check writes again.
        let stores = files.filter(|it| !it.starts_with(self.home().join("caches")));
        for file in stores.filter(|it| it.extension().is_some_and(|it| it == "json")) {
            serde_json::from_slice::<Value>(&fs::read(&file)?)
                .with_context(|| file.display().to_string())?;
        }
        for (name, _) in USERS_OWN {
            let text = self.project.read(name);
            let parses = name.ends_with(".toml") || text.parse::<Value>().is_ok();
            ensure!(parses && text.contains("their-notes"), "{name} holds {text}");
        }
        self.json(&["status"]).and(self.json(&["audit"])).map(drop)
    }
}

impl Said {
    pub(super) fn by(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ok(Self { code: output.status.code(), text })
    }
}

impl Stage {
    pub(super) fn arguments(self, key: &str) -> Vec<&str> {
        match self {
            Self::Setup => {
                vec!["setup", "--editor=claude", "--editor=codex", "--editor=cursor", "--yes"]
            }
            Self::Do => vec!["do", key],
            Self::Check => vec!["check", key],
            Self::Commit => vec!["commit", key],
            Self::Clean => vec!["clean", "--yes"],
        }
    }

    /// What a person or a coder does before it.
    pub(super) fn prepare(self, shop: &Shop, key: &str) -> Result<()> {
        let (sandbox, source) = (shop.sandbox(key), format!("src/prix réduit {key}.rs"));
        match self {
            Self::Setup => drop(shop.json(&["setup", "--remove", "--yes"])?),
            Self::Do => {
                let ticket =
                    "# Count the total\n\nBeside `src/cart.rs`.\n\nDone when:\n- The total is 1\n";
                write(&shop.checkout.join(format!(".tickets/{key}.md")), ticket)?;
            }
            Self::Check => {
                write(&sandbox.join(&source), "pub const TOTAL: u64 = 1;\n")?;
                write(
                    &sandbox.join(format!("tests/{key}.case")),
                    format!("{key} AC1 is one:{source}\n"),
                )?;
            }
            Self::Commit => {}
            Self::Clean => {
                shop.git(&sandbox, &["push", "origin", &format!("HEAD:{}", shop.base())]);
                write(&sandbox.join("modules/go.mod"), "")?;
                fs::set_permissions(sandbox.join("modules"), fs::Permissions::from_mode(0o555))?;
            }
        }
        Ok(())
    }

    /// Insists that the call which `said` this has done the whole job, once.
    pub(super) fn finish(self, shop: &Shop, key: &str, said: Said) -> Result<()> {
        let sandbox = shop.sandbox(key);
        let worktrees = || shop.git(&shop.checkout, &["worktree", "list", "--porcelain"]);
        let changes = || shop.git(&sandbox, &["status", "--porcelain"]);
        let is_done = || -> Result<()> {
            ensure!(said.code == Some(0), "it failed");
            match self {
                Self::Setup => {
                    let home = shop.project.beside("home");
                    let files = [
                        ".claude.json",
                        ".claude/settings.json",
                        ".codex/config.toml",
                        ".cursor/mcp.json",
                        ".cursor/hooks.json",
                    ]
                    .map(|it| fs::read_to_string(home.join(it)));
                    ensure!(
                        files.iter().all(|it| it.as_ref().is_ok_and(|it| it.contains("pitcrew"))),
                        "{files:?}"
                    );
                    let left = files_under(&home)
                        .into_iter()
                        .find(|it| it.to_string_lossy().contains(".pitcrew-"));
                    ensure!(left.is_none(), "it left {left:?}");
                }
                Self::Do => {
                    ensure!(
                        sandbox.join(format!(".mcp-plan-{key}.md")).is_file(),
                        "there is no plan"
                    );
                    ensure!(changes().is_empty(), "the sandbox is not the base: {}", changes());
                    ensure!(worktrees().matches("\nworktree ").count() == 1, "{}", worktrees());
                }
                Self::Check => {
                    ensure!(said.text.contains("1 proven") && said.text.contains("2 files"))
                }
                Self::Commit => {
                    let commits = shop.git(&sandbox, &["rev-list", "HEAD", "--not", "--remotes"]);
                    let records =
                        shop.state().join(format!("tickets/{key}/.matrix/commits")).read_dir()?;
                    ensure!(
                        (commits.lines().count(), records.count()) == (1, 1)
                            && changes().is_empty()
                    );
                }
                Self::Clean => {
                    let beside = sandbox.with_file_name("").read_dir()?.flatten();
                    let left = Vec::from_iter(
                        beside.filter(|it| it.file_name().to_string_lossy().contains(key)),
                    );
                    ensure!(
                        left.is_empty() && !worktrees().contains(key),
                        "{left:?} {}",
                        worktrees()
                    );
                }
            }
            Ok(())
        };
        is_done().with_context(|| format!("{self:?} of {key} said: {}", said.text))
    }
}

pub(super) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    Ok(fs::write(path, content)?)
}
