//! Runs a project's commands on its snapshots, for a proof.
//!
//! A ticket's change first runs in its sandbox. Every other run is made in a copy, so that no
//! command ever writes the user's checkout.

mod copy;
mod trees;

use std::path::PathBuf;

use pitcrew_ecosystems::{Files, tools};
use pitcrew_evidence::{Cause, Mode, Probe, Purpose, Run, Trial, Trials, UnreadableReport};
use pitcrew_sandbox::{Access, Ran, Sandbox, Snapshots};

pub(crate) use self::trees::GitTrees;
use crate::{Error, Host};

/// The [`Trials`] of one change, which are run confined by the host.
pub(crate) struct HostTrials<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) snapshots: &'a Snapshots,
    /// The ticket's sandbox, if the change has one.
    pub(crate) sandbox: Option<&'a Sandbox>,
    /// The snapshot that the working tree holds.
    pub(crate) head: &'a str,
    /// Whether a copy must do without the ignored files that it otherwise borrows from the sandbox.
    pub(crate) is_fresh_clone: bool,
}

/// A folder that is ready for a run.
struct Workplace {
    folder: Sandbox,
    access: Access,
    /// Why a failure here says nothing about the code.
    obstacle: Option<String>,
}

impl HostTrials<'_> {
    /// Runs `trial`, and also gives what the host says about the process.
    pub(crate) fn execute(&self, trial: &Trial<'_>) -> Result<(Run, Ran), Error> {
        let paths = self.snapshots.files(trial.tree)?;
        let read = |path: &str| self.snapshots.read(trial.tree, path);
        let files = Files::new(&paths, &read);

        let is_first_run = matches!(trial.mode, Mode::AsWritten) && trial.tree == self.head;
        let failed_set_up = self.host.set_up()?;
        let Workplace { folder, mut access, obstacle } = match self.sandbox {
            Some(sandbox) if is_first_run => Workplace {
                folder: sandbox.clone(),
                access: Access::default(),
                obstacle: failed_set_up,
            },
            _ => self.copy_for(trial, &files, failed_set_up.is_none())?,
        };

        let probe = Probe::new(self.probe_folder()?, trial, &folder.path, files)?;
        access.writable.push(probe.folder().to_owned());
        access.prelude += &tools::own_source_first(&folder.path, &paths);
        access.prelude += &probe.prelude();
        access.deadline = trial.deadline;
        access.name = match trial.purpose {
            Purpose::Stub => Some("stub"),
            Purpose::Mutant => Some("mutant"),
            Purpose::Base | Purpose::Change => None,
        };
        let (ran, log) = self.host.run(&probe.line(), &folder, access)?;

        let mut run = Run::new(ran.exit_code, log);
        run.took = ran.took;
        run.obstacle = obstacle;
        run.likely_cause = ran
            .likely_cause
            .as_ref()
            .map(|it| Cause { cause: it.to_string(), remedy: it.remedy().to_owned() });
        match probe.collect(&mut run, &ran.secrets) {
            Ok(()) => {}
            // A pass must never rest on a report that may have told of a failure.
            Err(UnreadableReport { path, cause }) if is_first_run && ran.exit_code == Some(0) => {
                return Err(Error::Report { path, cause });
            }
            // A command that fails may well have been cut short while it wrote the report.
            Err(_) if is_first_run => {}
            Err(report) => {
                run.obstacle = Some(format!("a test report cannot be read: {}", report.cause));
            }
        }
        if matches!(trial.mode, Mode::KeepGoing)
            && trial.purpose == Purpose::Base
            && run.has_failed()
        {
            run.obstacle = run.obstacle.or(self.missed_ignored_folder(&folder.path, &run.log)?);
        }
        Ok((run, ran))
    }

    fn probe_folder(&self) -> Result<PathBuf, Error> {
        Ok(self.host.scratch()?.join("reports"))
    }
}

impl Trials for HostTrials<'_> {
    fn run(&self, trial: &Trial<'_>) -> Result<Run, pitcrew_evidence::Error> {
        Ok(self.execute(trial)?.0)
    }

    fn trace_folder(&self) -> Result<PathBuf, pitcrew_evidence::Error> {
        Ok(self.probe_folder()?)
    }
}
