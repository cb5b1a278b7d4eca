//! The runs of the last check, failed ones too, and when the next check may use them.
//!
//! A failure may have come from outside the code, so a plain second check runs it again. But if the
//! files are the same and somebody has since waived a finding, linked a test or answered a doubt, the
//! second check is only about that, and repeats no run.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::TreeId;
use pitcrew_ecosystems::runners::{Call, PROBE_VERSION};
use pitcrew_evidence::{Trial, TrialRun, Trials};
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::ids;
use crate::ledger::Ledger;
use crate::verdict::CommandResult;

/// The record of the last check, and that of the present one as it grows.
pub(super) struct LastCheck {
    store: Store<Record>,
    earlier: RefCell<Record>,
    present: RefCell<Record>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// The snapshot that the runs were made on.
    tree: TreeId,
    /// A digest of the waivers, the named evidence and the answers.
    statements: String,
    probe_version: u32,
    /// The commands that failed as they are written.
    failed: Vec<(CommandResult, TrialRun)>,
    /// Those of them whose failed tests can be tried by themselves.
    retried_first: Vec<String>,
    /// Every other run, in order, by a digest of its trial.
    trials: Vec<(String, TrialRun)>,
}

impl Format for Record {
    const VERSION: u32 = 1;
}

/// [`Trials`] that go into a [`LastCheck`], and come from it where they may.
pub(super) struct RecordedTrials<'a> {
    pub(super) last: &'a LastCheck,
    pub(super) head: &'a TreeId,
    pub(super) inner: &'a dyn Trials,
}

impl LastCheck {
    /// The `ledger` must already have what was said for the present check. The last check
    /// `is_outdated` if runs now have other surroundings.
    pub(super) fn open(state: &Path, ledger: &Ledger, is_outdated: bool) -> Self {
        let store = Store::<Record>::at(state.join("results/last-check.json"));
        let earlier =
            store.load().ok().filter(|it| it.probe_version == PROBE_VERSION && !is_outdated);
        let said = serde_json::json!([ledger.exceptions, ledger.claims, ledger.answers]);
        let statements = ids::sha256(said.to_string());
        let present = Record { statements, probe_version: PROBE_VERSION, ..Record::default() };
        Self { store, earlier: earlier.unwrap_or_default().into(), present: present.into() }
    }

    /// The failed run of `command`, if it may stand for a new one on `tree`.
    pub(super) fn known_failure(
        &self,
        tree: &TreeId,
        command: &str,
    ) -> Option<(CommandResult, TrialRun)> {
        self.failure_of(command).filter(|(_, run)| self.holds_for(tree) && run.obstacle.is_none())
    }

    /// The last whole run of `command` and its snapshot, if its failed tests can be tried by themselves.
    pub(super) fn run_to_retry(&self, command: &str) -> Option<(TreeId, TrialRun)> {
        let earlier = self.earlier.borrow();
        let (_, run) = self
            .failure_of(command)
            .filter(|_| earlier.retried_first.iter().any(|it| it == command))?;
        Some((earlier.tree.clone(), run))
    }

    pub(super) fn allow_retry(&self, command: &str) {
        self.present.borrow_mut().retried_first.push(command.to_owned());
    }

    fn failure_of(&self, command: &str) -> Option<(CommandResult, TrialRun)> {
        self.earlier.borrow().failed.iter().find(|(it, _)| it.command == command).cloned()
    }

    pub(super) fn add_failure(&self, result: &CommandResult, run: &TrialRun) {
        let failed = &mut self.present.borrow_mut().failed;
        failed.retain(|(it, _)| it.command != result.command);
        failed.push((result.clone(), run.clone()));
    }

    pub(super) fn save(&self, tree: &TreeId) -> Result<(), Error> {
        let mut record = Record { tree: tree.clone(), ..self.present.take() };
        // What other caches have answered this time may be asked for by the next check.
        if self.earlier.borrow().tree == *tree
            && self.earlier.borrow().statements != record.statements
        {
            record.trials.append(&mut self.earlier.borrow_mut().trials);
        }
        Ok(self.store.save(&record)?)
    }

    fn holds_for(&self, tree: &TreeId) -> bool {
        let earlier = self.earlier.borrow();
        earlier.tree == *tree && earlier.statements != self.present.borrow().statements
    }

    /// A trial that was made twice, to rule out chance, gets each of its results once.
    fn take_trial(&self, tree: &TreeId, key: &str) -> Option<TrialRun> {
        let at = self.earlier.borrow().trials.iter().position(|(it, _)| it == key);
        let at = at.filter(|_| self.holds_for(tree))?;
        Some(self.earlier.borrow_mut().trials.remove(at).1)
    }
}

impl RecordedTrials<'_> {
    fn record(&self, key: String, run: &TrialRun) {
        if run.obstacle.is_none() && run.exit_code.is_some() {
            self.last.present.borrow_mut().trials.push((key, run.clone()));
        }
    }
}

impl Trials for RecordedTrials<'_> {
    fn run(&self, trial: &Trial<'_>) -> Result<TrialRun, pitcrew_evidence::Error> {
        let key = key_of(trial, false);
        let run =
            self.last.take_trial(self.head, &key).map_or_else(|| self.inner.run(trial), Ok)?;
        self.record(key, &run);
        Ok(run)
    }

    fn trace_folder(&self) -> Result<PathBuf, pitcrew_evidence::Error> {
        self.inner.trace_folder()
    }

    fn width(&self, call: &Call) -> usize {
        self.inner.width(call)
    }

    fn run_isolated(
        &self,
        trials: &[Trial<'_>],
    ) -> Result<Option<Vec<TrialRun>>, pitcrew_evidence::Error> {
        let keys = Vec::from_iter(trials.iter().map(|trial| key_of(trial, true)));
        let known = keys.iter().map(|key| self.last.take_trial(self.head, key)).collect();
        let runs = match known {
            Some(known) => Some(known),
            None => self.inner.run_isolated(trials)?,
        };
        keys.into_iter().zip(runs.iter().flatten()).for_each(|(key, run)| self.record(key, run));
        Ok(runs)
    }
}

fn key_of(Trial { tree, command, mode, switches, .. }: &Trial<'_>, is_isolated: bool) -> String {
    ids::sha256(format!("{tree} {command} {mode:?} {switches:?} {is_isolated}"))
}
