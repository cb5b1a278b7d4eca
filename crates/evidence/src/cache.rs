//! What one proof leaves for the next, so that nothing which is known runs again.

use std::collections::BTreeMap;
use std::rc::Rc;

use pitcrew_agent_core::TreeId;
use pitcrew_ecosystems::reports::{Outcome, TestResult};
use serde::{Deserialize, Serialize};

use crate::links::ReportedTest;
use crate::strength::Strength;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode, TrialPurpose, Trials};

/// The runs and results that are known. The caller stores what it wants to keep.
#[derive(Debug, Default)]
pub struct ProofCache {
    /// The results of control runs.
    pub controls: KnownControls,
    /// What the runs of edited code showed.
    pub strength: KnownStrength,
    /// The runs of whole commands, by their tree and their command.
    runs: BTreeMap<(TreeId, String), Rc<TrialRun>>,
    /// The runs on the base in which tests failed during an earlier proof, by the same keys.
    earlier_runs: BTreeMap<(TreeId, String), TrialRun>,
}

/// How single tests ended in earlier control runs, by tree, command and test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KnownControls {
    /// What the runner said of the tests that did not pass, by the same keys.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    messages: BTreeMap<String, String>,
    #[serde(flatten)]
    outcomes: BTreeMap<String, Outcome>,
}

/// How much the linked tests of the last proof noticed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct KnownStrength(pub(crate) Strength);

impl ProofCache {
    /// Adds a run of `command` that the caller has made. A run on the head must have been made in
    /// [`TrialMode::AsWritten`], and one on the base in [`TrialMode::KeepGoing`].
    pub fn add_run(&mut self, tree: &TreeId, command: &str, run: TrialRun) {
        self.runs.insert((tree.clone(), command.to_owned()), Rc::new(run));
    }

    /// The run of `command` on `tree`, if that passed. A failure may have come from something
    /// outside the tree, such as a service that was down, and so is never to be kept.
    pub fn passed_run(&self, tree: &TreeId, command: &str) -> Option<&TrialRun> {
        let run = self.runs.get(&(tree.clone(), command.to_owned()))?;
        (!run.has_failed() && run.obstacle.is_none()).then_some(run)
    }

    /// Adds a run of `command` on `base` from an earlier proof. If it failed, it counts only for tests
    /// that are seen to fail there again.
    #[doc(hidden)]
    pub fn add_earlier_run(&mut self, base: &TreeId, command: &str, run: TrialRun) {
        match run.has_failed() {
            true => _ = self.earlier_runs.insert((base.clone(), command.to_owned()), run),
            false => self.add_run(base, command, run),
        }
    }

    /// The run of `command` on `base` that is worth giving to [`add_earlier_run`](Self::add_earlier_run).
    #[doc(hidden)]
    pub fn run_to_keep(&self, base: &TreeId, command: &str) -> Option<&TrialRun> {
        let run = self.runs.get(&(base.clone(), command.to_owned()))?;
        run.why_unusable().is_none().then_some(run)
    }

    pub(crate) fn earlier_run(&self, base: &TreeId, command: &str) -> Option<&TrialRun> {
        self.earlier_runs.get(&(base.clone(), command.to_owned()))
    }

    pub(crate) fn has_run(&self, tree: &TreeId, command: &str) -> bool {
        self.runs.contains_key(&(tree.clone(), command.to_owned()))
    }

    /// The known run of `command` on `tree`, or else a new one.
    pub(crate) fn run(
        &mut self,
        trials: &dyn Trials,
        tree: &TreeId,
        command: &str,
        mode: TrialMode<'_>,
    ) -> Result<Rc<TrialRun>, Error> {
        let key = (tree.clone(), command.to_owned());
        if !self.runs.contains_key(&key) {
            // Only the base is ever run as a whole without having been run as written.
            let purpose = if matches!(mode, TrialMode::AsWritten) {
                TrialPurpose::Change
            } else {
                TrialPurpose::Base
            };
            self.add_run(
                tree,
                command,
                trials.run(&Trial { purpose, ..Trial::new(tree, command, mode) })?,
            );
        }
        Ok(Rc::clone(&self.runs[&key]))
    }
}

impl KnownControls {
    pub(crate) fn get(&self, tree: &TreeId, command: &str, test: &TestResult) -> Option<Outcome> {
        self.outcomes.get(&key(tree, command, test)).copied()
    }

    pub(crate) fn set(
        &mut self,
        tree: &TreeId,
        command: &str,
        test: &TestResult,
        outcome: Outcome,
    ) {
        self.outcomes.insert(key(tree, command, test), outcome);
    }

    pub(crate) fn message(&self, tree: &TreeId, test: &ReportedTest<'_>) -> Option<String> {
        self.messages.get(&key(tree, test.command, test.result)).cloned()
    }

    pub(crate) fn set_message(&mut self, tree: &TreeId, test: &ReportedTest<'_>, message: String) {
        self.messages.insert(key(tree, test.command, test.result), message);
    }

    /// Forgets all that is about other trees than these.
    pub(crate) fn keep_only(&mut self, trees: [&TreeId; 2]) {
        let trees = trees.map(TreeId::as_str);
        let is_kept = |key: &str| key.split(' ').next().is_some_and(|tree| trees.contains(&tree));
        self.outcomes.retain(|key, _| is_kept(key));
        self.messages.retain(|key, _| is_kept(key));
    }
}

fn key(tree: &TreeId, command: &str, test: &TestResult) -> String {
    format!("{tree} {command} {}", test.identity())
}
