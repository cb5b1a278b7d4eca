//! GitLab CI. It shows a verdict from the files that a job leaves, so there is nothing to announce.

use super::System;
use super::values::Variables;
use crate::closing::ClosingSyntax;
use crate::error::Error;
use crate::job::CiJob;

pub(super) static SYSTEM: System = System {
    name: "GitLab CI",
    marker: "GITLAB_CI",
    read,
    closing: ClosingSyntax {
        keyword: r"(?:(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?):? +(?:issues? +)?",
        separator: Some(r"(?: *,? +and +| *,? *)(?:issues? +)?"),
    },
    full_history_advice: "Give the job the variable `GIT_DEPTH: 0`.",
    announce: None,
    break_commands,
};

fn read(variables: &Variables) -> Result<CiJob, Error> {
    let mut job = CiJob::new(&SYSTEM);
    job.checked_out = variables.commit("CI_COMMIT_SHA")?;
    job.head_commit = job.checked_out.clone();
    job.pull = variables.number("CI_MERGE_REQUEST_IID")?;
    job.repository =
        variables.text("CI_MERGE_REQUEST_PROJECT_PATH").or(variables.text("CI_PROJECT_PATH"));
    // It takes the role Developer to label a merge request, and that role may push.
    job.labels_need_write_access = true;
    match job.pull {
        Some(_) => merge_request(variables, &mut job)?,
        None => branch(variables, &mut job)?,
    }
    Ok(job)
}

fn merge_request(variables: &Variables, job: &mut CiJob) -> Result<(), Error> {
    // A pipeline on merged results checks out a test merge. A merge train's commit is the one that
    // will be merged, and a detached pipeline checks out the head itself.
    if variables.text("CI_MERGE_REQUEST_EVENT_TYPE").as_deref() != Some("merge_train")
        && let Some(head) = variables.commit("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")?
    {
        job.head_commit = Some(head);
    }
    // A detached pipeline is not told where the target branch is.
    let target = variables.commit("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")?;
    job.base_commit = target.or(variables.commit("CI_MERGE_REQUEST_DIFF_BASE_SHA")?);
    job.base_branch = variables.branch("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")?;
    // A fork chooses this name. One that is unfit for git is left out, and stops nothing.
    job.branch = variables.branch("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME").unwrap_or_default();
    job.title = variables.text("CI_MERGE_REQUEST_TITLE").unwrap_or_default();
    job.description = variables.text("CI_MERGE_REQUEST_DESCRIPTION").unwrap_or_default();
    if variables.text("CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED").as_deref() == Some("true") {
        // The cut may have turned `#123` into `#12`.
        let whole = job.description.trim_end_matches('.').trim_end_matches(char::is_numeric);
        job.description.truncate(whole.len());
    }
    let labels = variables.text("CI_MERGE_REQUEST_LABELS").unwrap_or_default();
    job.labels = labels.split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect();
    Ok(())
}

/// A push to the default branch is compared with what that branch held before, and every other
/// pipeline with the default branch.
fn branch(variables: &Variables, job: &mut CiJob) -> Result<(), Error> {
    job.branch = variables.branch("CI_COMMIT_BRANCH").unwrap_or_default();
    job.base_branch = variables.branch("CI_DEFAULT_BRANCH")?;
    if job.branch.is_some() && job.branch == job.base_branch {
        job.base_commit = variables.commit("CI_COMMIT_BEFORE_SHA")?;
    }
    Ok(())
}

/// These markers fold the lines between them away.
fn break_commands(text: &str) -> String {
    text.replace("section_start:", "section_start :").replace("section_end:", "section_end :")
}
