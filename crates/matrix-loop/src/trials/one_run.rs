//! What the run of a trial is given, and what is read from it afterwards.

use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::tools;
use pitcrew_evidence::{
    OutsideCause, Probe, Trial, TrialMode, TrialPurpose, TrialRun, UnreadableReport,
};
use pitcrew_sandbox::{Access, RunOutput, Sandbox};

/// `access` with all that the run of `trial` needs in `folder`, whose tree has the files in `paths`.
pub(super) fn access_for(
    trial: &Trial<'_>,
    probe: &Probe<'_>,
    folder: &Sandbox,
    paths: &[RepoPath],
    mut access: Access,
) -> Access {
    access.writable.push(probe.folder().to_owned());
    access.prelude += &tools::own_source_first(&folder.path, paths);
    access.prelude += &probe.prelude();
    access.deadline = trial.deadline;
    access.label = Some(label(trial));
    access.name = match trial.purpose {
        TrialPurpose::Stub => Some("stub"),
        TrialPurpose::Mutant => Some("mutant"),
        _ => None,
    };
    access
}

/// What a run has shown, and the report of it that cannot be read, if there is one.
pub(super) fn finish<'a>(
    probe: Probe<'a>,
    ran: &'a RunOutput,
    log: &Path,
) -> (TrialRun, Option<UnreadableReport>) {
    let mut run = TrialRun::new(ran.exit_code, log.to_owned());
    run.took = ran.took;
    run.obstacle = (ran.before_succeeded == Some(false))
        .then(|| format!("`sandbox.beforeRun` failed (log: {})", log.display()));
    run.has_own_state = ran.before_succeeded == Some(true);
    run.warning = ran.has_after_failed.then(|| {
        format!("`sandbox.afterRun` failed, so its database may be left (log: {})", log.display())
    });
    run.likely_cause =
        ran.likely_cause.as_ref().map(|it| OutsideCause::new(it.to_string(), it.remedy()));
    let report = probe.collect(&mut run, &ran.secrets).err();
    (run, report)
}

pub(super) fn unreadable(report: &UnreadableReport) -> String {
    format!("a test report cannot be read: {}", report.cause)
}

/// What a person who waits for `trial` is told.
fn label(trial: &Trial<'_>) -> String {
    let part = match trial.mode {
        TrialMode::Only(..) | TrialMode::Named(..) => "a few tests of ",
        _ => "",
    };
    let place = match (trial.purpose, trial.mode) {
        (TrialPurpose::Base, _) => " on the base",
        (TrialPurpose::Stub, _) => " with stubs",
        (TrialPurpose::Mutant, _) => " with a mutant",
        (TrialPurpose::Retry, _) | (_, TrialMode::AsWritten) => "",
        _ => " in a clean copy",
    };
    format!("{part}`{}`{place}", trial.command)
}
