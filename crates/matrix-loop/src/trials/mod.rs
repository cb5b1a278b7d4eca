//! Runs a project's commands on its snapshots, for a proof.
//!
//! A ticket's change first runs in its sandbox. Every other run is made in a copy, so that no
//! command ever writes the user's checkout.

pub(crate) mod copy;
mod trees;

use std::path::PathBuf;

use pitcrew_agent_core::TreeId;
use pitcrew_ecosystems::{Files, tools};
use pitcrew_evidence::{
    OutsideCause, Probe, Trial, TrialMode, TrialPurpose, TrialRun, Trials, UnreadableReport,
};
use pitcrew_sandbox::{Access, RunOutput};

use self::copy::{Copier, PreparedFolder};
pub(crate) use self::trees::GitTrees;
use crate::error::Error;
use crate::host::Host;
use crate::location::LoopLocation;

/// The [`Trials`] of one change, which the host runs confined.
pub(crate) struct HostTrials<'a> {
    copier: Copier<'a>,
}

impl<'a> HostTrials<'a> {
    /// The trials for the working tree at `location`, which holds the snapshot `head`.
    pub(crate) fn new(host: &'a dyn Host, location: &'a LoopLocation, head: &'a TreeId) -> Self {
        let snapshots = &location.snapshots;
        let sandbox = location.sandbox();
        Self { copier: Copier { host, snapshots, sandbox, head, is_fresh_clone: false } }
    }

    /// The same trials, in a copy that does without the ignored files that it otherwise borrows.
    pub(crate) fn in_fresh_clone(self) -> Self {
        Self { copier: Copier { is_fresh_clone: true, ..self.copier } }
    }

    /// Runs `trial`, and also gives what the host says about the process.
    pub(crate) fn execute(&self, trial: &Trial<'_>) -> Result<(TrialRun, RunOutput), Error> {
        let Copier { host, snapshots, sandbox, head, .. } = self.copier;
        let paths = snapshots.files(trial.tree)?;
        let read = |path: &str| snapshots.read(trial.tree, path);
        let files = Files::new(&paths, &read);

        let is_first_run = matches!(trial.mode, TrialMode::AsWritten) && trial.tree == head;
        let failed_set_up = host.set_up()?;
        let PreparedFolder { folder, mut access, obstacle } = match sandbox {
            Some(sandbox) if is_first_run => PreparedFolder {
                folder: sandbox.clone(),
                access: Access::default(),
                obstacle: failed_set_up,
            },
            _ => self.copier.prepare(trial, &files, failed_set_up.is_none())?,
        };

        let probe = Probe::new(self.probe_folder()?, trial, &folder.path, files)?;
        access.writable.push(probe.folder().to_owned());
        access.prelude += &tools::own_source_first(&folder.path, &paths);
        access.prelude += &probe.prelude();
        access.deadline = trial.deadline;
        access.name = match trial.purpose {
            TrialPurpose::Stub => Some("stub"),
            TrialPurpose::Mutant => Some("mutant"),
            _ => None,
        };
        let (ran, log) = host.run(&probe.line(), &folder, access)?;

        let mut run = TrialRun::new(ran.exit_code, log);
        run.took = ran.took;
        run.obstacle = obstacle;
        run.likely_cause =
            ran.likely_cause.as_ref().map(|it| OutsideCause::new(it.to_string(), it.remedy()));
        match probe.collect(&mut run, &ran.secrets) {
            Ok(()) => {}
            // A pass must never rest on a report that may have told of a failure.
            Err(UnreadableReport { path, cause, .. })
                if is_first_run && ran.exit_code == Some(0) =>
            {
                return Err(Error::Report { path, cause });
            }
            // A command that fails may well have been cut short while it wrote the report.
            Err(_) if is_first_run => {}
            Err(report) => {
                run.obstacle = Some(format!("a test report cannot be read: {}", report.cause));
            }
        }
        if matches!(trial.mode, TrialMode::KeepGoing)
            && trial.purpose == TrialPurpose::Base
            && run.has_failed()
        {
            run.obstacle =
                run.obstacle.or(copy::missed_ignored_folder(snapshots, &folder.path, &run.log)?);
        }
        Ok((run, ran))
    }

    fn probe_folder(&self) -> Result<PathBuf, Error> {
        Ok(self.copier.host.scratch()?.join("reports"))
    }
}

impl Trials for HostTrials<'_> {
    fn run(&self, trial: &Trial<'_>) -> Result<TrialRun, pitcrew_evidence::Error> {
        Ok(self.execute(trial)?.0)
    }

    fn trace_folder(&self) -> Result<PathBuf, pitcrew_evidence::Error> {
        Ok(self.probe_folder()?)
    }
}
