//! What `verify` does in a CI job, beyond judging: waivers by label, and the comment.

use std::env;

use pitcrew_ci::CiJob;
use pitcrew_matrix_loop::{Verification, Waiver};
use pitcrew_sandbox::Snapshots;

use super::request::VerifyRequest;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::services::Services;
use crate::runtime::workspace::Workspace;

/// The label that waives every finding. After a colon it may name one rule or one finding.
const WAIVE: &str = "pitcrew-waive";
pub(super) const HOW_TO_WAIVE: &str = "In CI, someone who may push can waive a finding with the label `pitcrew-waive:ID` or `pitcrew-waive:RULE`.";
pub(super) const OTHER_COMMIT: &str =
    "the commit that is checked out is not the CI job's, so the job's base and labels are not used";
/// Tells the comment of `verify` from all others.
const MARKER: &str = "verify";

/// The CI job that this process runs in.
pub(super) fn running_job(request: &VerifyRequest) -> Result<Option<CiJob>, Error> {
    Ok(pitcrew_ci::detect(&|name| env::var(name).ok().filter(|_| request.follows_ci))?)
}

/// Gives `job` back if it is about what is checked out. A job may also run `verify` in another
/// repository, or after making a commit of its own.
pub(super) fn if_about_here(
    workspace: &Workspace,
    job: Option<CiJob>,
) -> Result<Option<CiJob>, Error> {
    let Some(job) = job else { return Ok(None) };
    let snapshots = Snapshots::new(workspace.git(), workspace.repo.here().clone())?;
    let here = snapshots.commit();
    let is_about_here = [&job.checked_out, &job.head_commit].contains(&&here)
        || job.head_commit.as_ref().is_none_or(|head| snapshots.parents().get(1) == Some(head));
    Ok(is_about_here.then_some(job))
}

/// Waives the findings that the pull request's labels cover.
pub(super) async fn waive(
    workspace: &Workspace,
    backends: &Backends,
    job: &CiJob,
    verification: &mut Verification,
) {
    let Some(pull) = job.pull.filter(|_| verification.exit_code != 0) else { return };
    match waivers(workspace, backends, job, pull, &mut verification.warnings).await {
        Ok(waivers) => verification.waive(&waivers),
        Err(error) => verification.warnings.push(format!("no label waives anything: {error}")),
    }
}

/// The forge knows the labels as they are now, and who has set each. With no token the job's own
/// list counts only where nobody else can set a label.
async fn waivers(
    workspace: &Workspace,
    backends: &Backends,
    job: &CiJob,
    pull: u64,
    warnings: &mut Vec<String>,
) -> Result<Vec<Waiver>, Error> {
    let Some(forge) = Services::of(workspace, backends)?.forge()? else {
        let by_label = |name: &String| waiver(name, format!("by the label {name}"));
        let waivers: Vec<_> = job.labels.iter().filter_map(by_label).collect();
        return match waivers.is_empty() || job.labels_need_write_access {
            true => Ok(waivers),
            false => Err(Error::LabelsNeedToken),
        };
    };
    let mut waivers = Vec::new();
    for label in forge.labels(pull).await? {
        match waiver(&label.name, format!("by {} with the label {}", label.by, label.name)) {
            Some(waiver) if label.may_push => waivers.push(waiver),
            Some(_) => warnings.push(format!(
                "the label {} waives nothing, since {} may not push here",
                label.name, label.by
            )),
            None => {}
        }
    }
    Ok(waivers)
}

/// The waiver that the label `name` stands for, if it is one of ours.
fn waiver(name: &str, origin: String) -> Option<Waiver> {
    let (start, covered) =
        name.split_once(':').map_or((name, None), |(start, rest)| (start, Some(rest)));
    let covered = covered.map(|it| it.trim_matches([':', ' ']));
    start.trim().eq_ignore_ascii_case(WAIVE).then(|| Waiver::new(covered, origin))
}

/// Keeps the verdict in one comment on the pull request. A fork's job cannot, and only warns.
pub(super) async fn comment(
    workspace: &Workspace,
    backends: &Backends,
    job: Option<&CiJob>,
    verification: &mut Verification,
) {
    let markdown = verification.markdown();
    let posted = async {
        let forge = Services::of(workspace, backends)?.forge()?.ok_or(Error::NoForge)?;
        let pull = match (job, workspace.repo.here().facts()?.branch) {
            (Some(job), _) => job.pull,
            (None, Some(branch)) => forge.pull_of(&branch).await?.map(|pull| pull.number),
            (None, None) => None,
        };
        Ok::<_, Error>(forge.keep_comment(pull.ok_or(Error::NoPull)?, MARKER, &markdown).await?)
    };
    if let Err(error) = posted.await {
        verification.warnings.push(format!("no comment was written: {error}"));
    }
}
