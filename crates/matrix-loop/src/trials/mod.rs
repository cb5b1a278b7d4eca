//! Runs a project's commands on its snapshots, for a proof.
//!
//! A ticket's change first runs in its sandbox. Every other run is made in a copy, so that no
//! command ever writes the user's checkout.

pub(crate) mod copy;
pub(crate) mod host;
mod isolated;
mod one_run;
mod trees;

use std::path::PathBuf;

use pitcrew_agent_core::TreeId;
use pitcrew_ecosystems::runners::{Call, Shard, has_nothing_to_test};
use pitcrew_ecosystems::{Files, regex};
use pitcrew_evidence::{Probe, Trial, TrialMode, TrialPurpose, TrialRun, Trials, UnreadableReport};
use pitcrew_sandbox::{Access, Network, RunOutput, Snapshots};

use self::copy::{Copier, GiveInstall, PreparedFolder};
use self::host::TrialHost;
use self::one_run::{access_for, finish, unreadable};
pub(crate) use self::trees::GitTrees;
use crate::error::Error;
use crate::location::LoopLocation;
use crate::verdict::{CommandResult, CommandStatus};

/// What servers and databases say when two runs use them at once.
const PORT_TAKEN: &str = r"(?i)EADDRINUSE|address already in use|port [0-9]+ is (already )?in use";
const DATABASE_TAKEN: &str =
    r"(?i)database is locked|database \S+ (already exists|is being accessed)|deadlock detected";

/// The [`Trials`] of one change, which the host runs confined.
pub(crate) struct HostTrials<'a> {
    copier: Copier<'a>,
    shard: Option<Shard>,
    /// The ignored folder for whose sake the copy borrows from the working tree.
    borrowed_for: Option<String>,
}

impl<'a> HostTrials<'a> {
    /// The trials for the working tree at `location`, which holds the snapshot `head`.
    pub(crate) fn new(
        host: &'a dyn TrialHost,
        location: &'a LoopLocation,
        head: &'a TreeId,
    ) -> Self {
        let snapshots = &location.snapshots;
        let sandbox = location.sandbox();
        let installs = sandbox.is_some().into();
        let copier = Copier { host, snapshots, sandbox, head, installs, is_fresh_clone: false };
        Self { copier, shard: None, borrowed_for: None }
    }

    /// The trials for any branch whose content is `head`. All of them run in a fresh clone.
    pub(crate) fn of_branch(
        host: &'a dyn TrialHost,
        snapshots: &'a Snapshots,
        head: &'a TreeId,
    ) -> Self {
        let installs = true.into();
        let copier =
            Copier { host, snapshots, sandbox: None, head, installs, is_fresh_clone: true };
        Self { copier, shard: None, borrowed_for: None }
    }

    /// The same trials, in a copy that does without the ignored files that it otherwise borrows.
    pub(crate) fn in_fresh_clone(self) -> Self {
        Self { copier: Copier { is_fresh_clone: true, ..self.copier }, ..self }
    }

    /// The same trials, in which a whole command runs only the tests of `shard`.
    pub(crate) fn for_shard(self, shard: Shard) -> Self {
        Self { shard: Some(shard), ..self }
    }

    /// If the failed `run` missed an ignored folder that the working tree has, such as one that was
    /// built by hand, has all later trials borrow that tree's ignored files. Says whether it did so.
    pub(crate) fn borrow_what_is_missed(&mut self, run: &TrialRun) -> Result<bool, Error> {
        let Copier { host, snapshots, .. } = self.copier;
        let missed =
            copy::missed_ignored_folder(snapshots, &copy::folder(&host.scratch()?), &run.log)?;
        let starts_now = missed.is_some() && self.copier.installs.replace(false);
        self.borrowed_for = self.borrowed_for.take().or(missed.filter(|_| starts_now));
        Ok(starts_now)
    }

    /// What a reader must know if the trials of a branch were not made in a fresh clone.
    pub(crate) fn warning(&self) -> Option<String> {
        let cause = match &self.borrowed_for {
            Some(folder) => {
                format!("the tests need `{folder}`, which git ignores and no command makes")
            }
            None if self.copier.installs.get() => return None,
            None => "the dependencies could not be installed in a clean copy".to_owned(),
        };
        Some(format!("{cause}, so all runs had the checkout's own dependencies and builds"))
    }

    /// Runs `line` on the change, as a person would.
    pub(crate) fn run_as_written(&self, line: &str) -> Result<(CommandResult, TrialRun), Error> {
        let head = self.copier.head;
        let (run, ran) = self.execute(&Trial::new(head, line, TrialMode::AsWritten))?;
        let mut result = CommandResult::of_run(line, &run, &ran, false);
        // One package with no tests may have ended the command before the packages that have some.
        if result.status == CommandStatus::Skipped
            && run.has_failed()
            && has_nothing_to_test(&ran.transcript.tail)
        {
            let (whole, _) = self.execute(&Trial::new(head, line, TrialMode::KeepGoing))?;
            result = CommandResult::of_run(line, &run, &ran, whole.results().next().is_some());
        }
        Ok((result, run))
    }

    /// Runs `trial`, and also gives what the host says about the process.
    ///
    /// Another ticket's run may have had the port or the database that this one needs. Then it is
    /// made once more, while no other runs. A pass is no exception, since the tests may have been
    /// answered by the other ticket's server.
    pub(crate) fn execute(&self, trial: &Trial<'_>) -> Result<(TrialRun, RunOutput), Error> {
        let (run, ran) = self.execute_once(trial, false)?;
        let says = |pattern| {
            pitcrew_storage::read_output(&run.log, copy::MAX_LOG_BYTES)
                .is_ok_and(|log| regex(pattern).is_match(&log))
        };
        let shares_ports = ran.network == Network::Open || !cfg!(target_os = "linux");
        let has_collided =
            ran.has_overlapped && (shares_ports && says(PORT_TAKEN) || says(DATABASE_TAKEN));
        if has_collided { self.execute_once(trial, true) } else { Ok((run, ran)) }
    }

    fn execute_once(
        &self,
        trial: &Trial<'_>,
        is_alone: bool,
    ) -> Result<(TrialRun, RunOutput), Error> {
        let Copier { host, snapshots, sandbox, head, .. } = self.copier;
        let paths = snapshots.files(trial.tree)?;
        let read = |path: &str| snapshots.read(trial.tree, path);
        let files = Files::new(&paths, &read);

        let is_first_run = matches!(trial.mode, TrialMode::AsWritten) && trial.tree == head;
        let failed_set_up = host.set_up()?;
        let PreparedFolder { folder, access, obstacle } = match sandbox {
            Some(sandbox) if is_first_run || trial.purpose == TrialPurpose::Retry => {
                PreparedFolder {
                    folder: sandbox.clone(),
                    access: Access::default(),
                    obstacle: failed_set_up,
                }
            }
            _ => self.copier.prepare(trial, &files, failed_set_up.is_none())?,
        };

        let mut probe = Probe::new(self.probe_folder()?, trial, &folder.path, files)?;
        if let Some(shard) = self.shard {
            probe = probe.for_shard(shard)?;
        }
        let mut access = access_for(trial, &probe, &folder, &paths, access);
        access.is_alone = is_alone;
        let (ran, log) = host.run(&probe.line(), &folder, access)?;

        let (mut run, report) = finish(probe, &ran, &log);
        run.obstacle = obstacle.or(run.obstacle);
        match report {
            None => {}
            // A pass must never rest on a report that may have told of a failure.
            Some(UnreadableReport { path, cause, .. })
                if is_first_run && ran.exit_code == Some(0) =>
            {
                return Err(Error::Report { path, cause });
            }
            // A command that fails may well have been cut short while it wrote the report.
            Some(_) if is_first_run => {}
            Some(report) => run.obstacle = Some(unreadable(&report)),
        }
        if matches!(trial.mode, TrialMode::KeepGoing | TrialMode::Only(..))
            && trial.purpose == TrialPurpose::Base
            && run.has_failed()
        {
            let missed = copy::missed_ignored_folder(snapshots, &folder.path, &run.log)?;
            run.obstacle = run.obstacle.or(missed.map(|it| {
                format!("the run lacks `{it}`, which git ignores and the command does not make")
            }));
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

    /// What an isolated run builds is thrown away, and a build uses all cores as it is.
    fn width(&self, call: &Call) -> usize {
        if call.builds() { 1 } else { self.copier.host.width() }
    }

    fn run_isolated(
        &self,
        trials: &[Trial<'_>],
    ) -> Result<Option<Vec<TrialRun>>, pitcrew_evidence::Error> {
        Ok(isolated::run(&self.copier, self.probe_folder()?, trials)?)
    }
}

/// Makes a ticket's clean copy and installs the base's dependencies in it, so that the first check
/// need not. It takes no lock of the loop's, so the ticket can be worked on meanwhile.
///
/// `give_install` may save the install. It gets the base, the top of the copy, and the folder for what
/// an install keeps outside the tree. It says whether it has put all of the base's dependencies there.
pub fn prepare_copy(
    host: &dyn TrialHost,
    location: &LoopLocation,
    give_install: GiveInstall<'_>,
) -> Result<(), Error> {
    let Some(sandbox) = location.sandbox() else { return Ok(()) };
    let base = TreeId::new(location.snapshots.fork(sandbox)?);
    HostTrials::new(host, location, &base).copier.install_ahead(give_install)
}
