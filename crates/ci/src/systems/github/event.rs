//! Reads the event that started a workflow.

use std::fs::File;
use std::io::Read;

use serde_json::Value;

use super::SYSTEM;
use crate::error::Error;
use crate::job::CiJob;
use crate::systems::values::{self, Variables};

const EVENT_FILE: &str = "GITHUB_EVENT_PATH";
/// GitHub itself sends no larger event.
const MAX_EVENT_MIB: u64 = 25;

pub(super) fn read(variables: &Variables) -> Result<CiJob, Error> {
    let name = variables.text("GITHUB_EVENT_NAME").unwrap_or_default();
    if name == "pull_request_target" {
        return Err(Error::PrivilegedEvent);
    }
    let event = Event::read(variables).map_err(unreadable)?;

    let mut job = CiJob::new(&SYSTEM);
    job.checked_out = variables.commit("GITHUB_SHA")?;
    job.repository = variables.text("GITHUB_REPOSITORY");
    job.summary_file = variables.text("GITHUB_STEP_SUMMARY").map(Into::into);
    // An organisation has the role "triage", which may set labels and may not push. A person's
    // repository has only collaborators, who may all push.
    job.labels_need_write_access = event.text("repository.owner.type") == Some("User");
    match name.as_str() {
        "pull_request" | "pull_request_review" | "pull_request_review_comment" => {
            pull_request(&event, &mut job)?;
        }
        "merge_group" => merge_group(&event, &mut job)?,
        _ => branch(&event, variables, &mut job)?,
    }
    Ok(job)
}

fn pull_request(event: &Event, job: &mut CiJob) -> Result<(), Error> {
    job.head_commit = Some(event.required_commit("pull_request.head.sha")?);
    job.base_commit = event.commit("pull_request.base.sha")?;
    job.base_branch = event.branch("pull_request.base.ref")?;
    // A fork chooses this name. One that is unfit for git is left out, and stops nothing.
    job.branch = event.branch("pull_request.head.ref").unwrap_or_default();
    job.pull = event.field("pull_request.number").as_u64().or(event.field("number").as_u64());
    job.title = event.text("pull_request.title").unwrap_or_default().to_owned();
    job.description = event.text("pull_request.body").unwrap_or_default().to_owned();
    let labels = event.field("pull_request.labels").as_array().into_iter().flatten();
    job.labels = labels.filter_map(|label| label["name"].as_str()).map(str::to_owned).collect();
    Ok(())
}

fn merge_group(event: &Event, job: &mut CiJob) -> Result<(), Error> {
    job.head_commit = Some(event.required_commit("merge_group.head_sha")?);
    job.base_commit = event.commit("merge_group.base_sha")?;
    job.base_branch = event.branch("merge_group.base_ref")?;
    // The queue's branch is `gh-readonly-queue/BASE/pr-NUMBER-COMMIT`.
    let last_part = event.text("merge_group.head_ref").and_then(|it| it.rsplit('/').next());
    job.pull = last_part.and_then(|it| it.strip_prefix("pr-")?.split('-').next()?.parse().ok());
    Ok(())
}

/// A push, a schedule or a run by hand. A push to the default branch is compared with what that
/// branch held before, and everything else with the default branch.
fn branch(event: &Event, variables: &Variables, job: &mut CiJob) -> Result<(), Error> {
    job.head_commit = job.checked_out.clone();
    job.base_branch = event.branch("repository.default_branch")?;
    if variables.text("GITHUB_REF").is_some_and(|it| it.starts_with("refs/heads/")) {
        job.branch = variables.branch("GITHUB_REF").unwrap_or_default();
    }
    if job.branch.is_some() && job.branch == job.base_branch {
        job.base_commit = event.commit("before")?;
    }
    Ok(())
}

/// The event's JSON. A field is named by its path, with dots between the parts.
struct Event(Value);

impl Event {
    fn read(variables: &Variables) -> Result<Self, String> {
        let path = variables.text(EVENT_FILE).ok_or("the variable is not set")?;
        let limit = MAX_EVENT_MIB << 20;
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|cause| format!("{path}: {cause}"))?;
        if bytes.len() as u64 > limit {
            return Err(format!("{path} has more than {MAX_EVENT_MIB} MiB"));
        }
        serde_json::from_slice(&bytes).map(Self).map_err(|cause| format!("{path}: {cause}"))
    }

    fn field(&self, path: &str) -> &Value {
        path.split('.').fold(&self.0, |value, part| &value[part])
    }

    fn text(&self, path: &str) -> Option<&str> {
        self.field(path).as_str()
    }

    fn commit(&self, path: &str) -> Result<Option<String>, Error> {
        values::commit(&format!("The event's `{path}`"), self.text(path))
    }

    fn required_commit(&self, path: &str) -> Result<String, Error> {
        self.commit(path)?.ok_or_else(|| unreadable(format!("it has no `{path}`")))
    }

    fn branch(&self, path: &str) -> Result<Option<String>, Error> {
        values::branch(&format!("The event's `{path}`"), self.text(path))
    }
}

fn unreadable(cause: String) -> Error {
    Error::Event { variable: EVENT_FILE, marker: SYSTEM.marker, cause }
}
