//! What a project's CI runs, on GitHub, Gitea or GitLab. It is only ever a hint, because a job may
//! rely on services, secrets and machines that a sandbox does not have.

use std::sync::LazyLock;

use pitcrew_agent_core::RepoPath;
use regex::{Captures, Regex};
use serde_json::Value;

use super::folders::{self, entries, strings};
use super::shell::{self, ShellCall};
use crate::{Files, regex};

const FOLDERS: &[&str] = &[".github/workflows/", ".gitea/workflows/"];
const MAX_WORKFLOWS: usize = 30;
/// A workflow with one of these in its name does not show how the project is usually tested.
const OTHER_PURPOSES: &[&str] =
    &["bench", "deploy", "docs", "downstream", "fuzz", "nightly", "publish", "release"];

static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| regex(r"\$\{\{\s*(.*?)\s*\}\}"));

/// One job of a workflow.
pub(crate) struct Job {
    /// Its calls, in order. An expression that we cannot work out is left as `$UNKNOWN`.
    pub(crate) calls: Vec<ShellCall>,
    /// All that is written in it, with its variables and its matrix.
    pub(crate) text: String,
}

/// The jobs that could run on an ordinary Linux machine, with those of the main workflow first.
pub(super) fn jobs(files: &Files<'_>) -> Vec<Job> {
    let is_wanted = |file: &&RepoPath| {
        let name = file.file_name().to_lowercase();
        matches!(file.extension(), "yml" | "yaml")
            && !OTHER_PURPOSES.iter().any(|it| name.contains(it))
    };
    let mut workflows: Vec<_> =
        FOLDERS.iter().flat_map(|it| files.below(it)).filter(is_wanted).collect();
    workflows.sort_by_key(|file| {
        let name = file.file_name().to_lowercase();
        !["ci.", "test.", "tests.", "main."].iter().any(|it| name.starts_with(it))
    });
    let mut found = Vec::new();
    for file in workflows.into_iter().take(MAX_WORKFLOWS) {
        let workflow = files.yaml(file.as_str());
        let jobs = entries(&workflow["jobs"]).filter(|(_, job)| is_ordinary(job));
        found.extend(jobs.map(|(_, job)| github_job(&workflow, job)));
    }
    let pipeline = files.yaml(".gitlab-ci.yml");
    found.extend(entries(&pipeline).map(|(_, job)| {
        let lines = [strings(&job["before_script"]), strings(&job["script"])].concat();
        Job { calls: shell::calls("", &lines.join("\n")), text: job.to_string() }
    }));
    found
}

fn is_ordinary(job: &Value) -> bool {
    let machine = job["runs-on"].as_str().unwrap_or_default().to_lowercase();
    let text = job.to_string();
    let needs_nightly =
        text.contains("nightly") && !text.contains("stable") && text.contains("cargo");
    !machine.starts_with("windows") && !machine.starts_with("macos") && !needs_nightly
}

fn github_job(workflow: &Value, job: &Value) -> Job {
    let mut calls = Vec::new();
    for step in job["steps"].as_array().into_iter().flatten() {
        let condition = step["if"].as_str().unwrap_or_default();
        let is_special = condition.contains("nightly") && !condition.contains("!=");
        let Some(script) = step["run"].as_str().filter(|_| !is_special) else { continue };

        let scopes = [step, job, workflow];
        let variable = |name: &str| scopes.iter().find_map(|scope| scope["env"][name].as_str());
        let value = |found: &Captures<'_>| {
            found[1].strip_prefix("env.").and_then(variable).unwrap_or("$UNKNOWN").to_owned()
        };
        let sections = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
        let place = sections.iter().find_map(|it| it["working-directory"].as_str());
        let Some(folder) = folders::enter("", place.unwrap_or_default()) else { continue };

        // Other variables mostly lead to the job's services, or hold its secrets.
        let settings = variable("DJANGO_SETTINGS_MODULE");
        for mut call in shell::calls(&folder, &EXPRESSION.replace_all(script, value)) {
            call.variables
                .retain(|(name, _)| name == "DJANGO_SETTINGS_MODULE" || name == "PYTHONPATH");
            call.variables
                .splice(0..0, settings.map(|it| ("DJANGO_SETTINGS_MODULE".into(), it.into())));
            calls.push(call);
        }
    }
    Job { calls, text: job.to_string() }
}
