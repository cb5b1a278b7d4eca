//! Runs a workflow with `act` on this machine, with the real `actions/checkout` and `actions/cache`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use pitcrew_testkit::services::{GitHub, TOKEN};
use serde_json::{Value, json};

use super::git_server;
use super::shop::{BRANCH, Change, PULL, Shop};
use crate::{peers, repositories, workspace};

/// The actions that the workflows use, each with its major version and the commit that is taken for it.
const ACTIONS: [(&str, &str, &str); 2] = [
    ("actions/checkout", "v5", "08c6903cd8c0fde910a37f88322edcfb5dd907a8"),
    ("actions/cache", "v4", "0057852bfaa89a56745cba8c7296529d2fc39830"),
];
const OWN_FILES: [&str; 5] =
    ["action.yml", "action/build.sh", "action/download.sh", "action/source.sh", "action/verify.sh"];
const PUBLIC: &str = "public";
const OPTIONS: [&str; 7] = [
    "--platform=ubuntu-latest=-self-hosted",
    "--container-daemon-socket=-",
    "--cache-server-addr=127.0.0.1",
    "--artifact-server-addr=127.0.0.1",
    "--no-skip-checkout",
    "--concurrent-jobs=1",
    "--json",
];

/// A pull request on a private repository, and the workflow that is about to run for it.
pub(super) struct Act {
    pub(super) shop: Shop,
    pub(super) github: GitHub,
    /// The name of a file in `xtask/scripts/ci`.
    pub(super) workflow: &'static str,
    pub(super) event_name: &'static str,
    pub(super) event: Value,
    /// The ref that points at the test merge.
    pub(super) merge_ref: String,
    /// The workflow's `vars`. Of two with one name, the later one counts.
    pub(super) variables: Vec<(&'static str, String)>,
    pub(super) git_url: String,
}

/// What one run of a workflow came to.
pub(super) struct WorkflowRun {
    pub(super) is_passed: bool,
    /// The lines of `act`'s log.
    lines: Vec<Value>,
    /// The folder that the workflow copies its files to.
    kept: PathBuf,
}

impl Act {
    pub(super) fn new(pitcrew: &Path, change: Change) -> Result<Self> {
        let shop = Shop::new(change);
        let origin = shop.project.beside("origin.git");
        let github = GitHub::start(origin.clone());
        github.hub().is_workflow_token = true;
        let event = json!({
            "number": PULL,
            "repository": {"default_branch": "main", "owner": {"login": "acme", "type": "Organization"}},
            "pull_request": {
                "number": PULL, "title": "Add tax", "body": null, "labels": [],
                "head": {"sha": shop.head, "ref": BRANCH}, "base": {"sha": shop.base, "ref": "main"},
            },
        });
        let git_url = git_server::serve(origin, shop.project.beside(PUBLIC))?;
        let act = Self {
            shop,
            github,
            workflow: "one_job.yml",
            event_name: "pull_request",
            event,
            merge_ref: format!("refs/pull/{PULL}/merge"),
            variables: vec![("BINARY", pitcrew.display().to_string())],
            git_url,
        };
        fs::create_dir_all(act.action_folder().join("action"))?;
        for file in OWN_FILES {
            fs::copy(workspace::root().join(file), act.action_folder().join(file))?;
        }
        Ok(act)
    }

    /// The copy of this repository's action that the workflow uses.
    pub(super) fn action_folder(&self) -> PathBuf {
        self.shop.project.beside("action")
    }

    /// The folder whose files the server gives to anyone, as a forge does those of a release.
    pub(super) fn public_folder(&self) -> PathBuf {
        self.shop.project.beside(PUBLIC)
    }

    pub(super) fn run(&self) -> Result<WorkflowRun> {
        let project = &self.shop.project;
        let kept = tempfile::tempdir_in(project.beside(""))?.keep();
        let event = project.beside("event.json");
        fs::write(&event, self.event.to_string())?;

        let mut act = peers::command(project, &peers::conda(&["act=0.2.87"])?.join("act"));
        act.env_remove("GITHUB_TOKEN").env("ACT_DISABLE_VERSION_CHECK", "1");
        act.arg(self.event_name).args(OPTIONS).arg("--eventpath").arg(event);
        act.arg("--workflows").arg(workspace::root().join("xtask/scripts/ci").join(self.workflow));
        act.arg(format!("--secret=GITHUB_TOKEN=github-{TOKEN}"));
        self.add_actions(&mut act)?;
        for (name, value) in [
            ("GITHUB_API_URL", &format!("{}/api/v3", self.github.site.url)),
            ("GITHUB_SERVER_URL", &self.git_url),
            ("GITHUB_REPOSITORY", &"acme/shop".to_owned()),
            ("GITHUB_REF", &self.merge_ref),
            ("SHA_REF", &self.shop.merge),
        ] {
            act.arg(format!("--env={name}={value}"));
        }
        act.arg(format!("--var=KEPT={}", kept.display()));
        act.args(self.variables.iter().map(|(name, value)| format!("--var={name}={value}")));

        let output = act.output()?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let parse =
            |line: &str| serde_json::from_str(line).unwrap_or_else(|_| json!({"msg": line}));
        let lines = log.lines().map(parse).collect();
        Ok(WorkflowRun { is_passed: output.status.success(), lines, kept })
    }

    /// Has `act` take every action from a folder, so that it asks no server for one.
    fn add_actions(&self, act: &mut Command) -> Result<()> {
        let mut folders = vec![("local/pitcrew@v0".to_owned(), self.action_folder())];
        for (name, version, commit) in ACTIONS {
            let files = repositories::files(name, commit, &["*action.yml", "dist"])?;
            folders.push((format!("{name}@{version}"), files));
        }
        for (name, folder) in folders {
            act.arg(format!("--local-repository={name}={}", folder.display()));
        }
        Ok(())
    }
}

impl WorkflowRun {
    /// Fails with `claim` and the whole log, unless the claim `holds`.
    pub(super) fn expect(&self, holds: bool, claim: &str) -> Result<()> {
        ensure!(holds, "it is not true that {claim}. The log:\n{}", self.log());
        Ok(())
    }

    pub(super) fn log(&self) -> String {
        let texts = self.lines.iter().filter_map(|line| line["msg"].as_str());
        Vec::from_iter(texts.map(str::trim_end)).join("\n")
    }

    /// The lines that `act` took for the workflow command `name`.
    pub(super) fn commands(&self, name: &str) -> Vec<&Value> {
        self.lines.iter().filter(|line| line["command"] == name).collect()
    }

    /// The Markdown that the steps left for the job's page.
    pub(super) fn summary(&self) -> String {
        self.commands("summary").iter().filter_map(|line| line["content"].as_str()).collect()
    }

    /// A file that the workflow kept, or nothing if it did not.
    pub(super) fn kept(&self, name: &str) -> String {
        fs::read_to_string(self.kept.join(name)).unwrap_or_default()
    }

    pub(super) fn statement(&self) -> Value {
        serde_json::from_str(&self.kept("attestation.json")).unwrap_or_default()
    }

    /// Fails unless the job and its attestation both have `result` for `commit`.
    pub(super) fn expect_verdict(&self, result: &str, commit: &str) -> Result<()> {
        let statement = self.statement();
        self.expect(
            statement["predicate"]["result"] == result,
            &format!("the result is {result}"),
        )?;
        self.expect(self.is_passed == (result != "FAILED"), "the job ends as the verdict does")?;
        let judged = &statement["subject"][0]["digest"]["gitCommit"];
        self.expect(judged == commit, &format!("{commit} was judged"))
    }
}
