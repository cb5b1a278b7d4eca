//! What one proof leaves for the next, so that nothing which is known runs again.

use std::collections::BTreeMap;
use std::rc::Rc;

use pitcrew_ecosystems::reports::{Outcome, TestResult};
use serde::{Deserialize, Serialize};

use crate::strength::Strength;
use crate::{Error, Mode, Purpose, Run, Trial, Trials};

/// The runs and results that are known. The caller stores what it wants to keep.
#[derive(Debug, Default)]
pub struct Cache {
    /// The results of control runs.
    pub controls: Controls,
    /// What the runs of edited code showed.
    pub strength: KnownStrength,
    /// By tree and command.
    runs: BTreeMap<(String, String), Rc<Run>>,
}

/// How single tests ended on a tree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Controls(BTreeMap<String, Outcome>);

/// How much the linked tests of the last proof noticed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct KnownStrength(pub(crate) Strength);

impl Cache {
    /// Adds a run of `command`: as written on the head, or keeping going on the base.
    pub fn add_run(&mut self, tree: &str, command: &str, run: Run) {
        self.runs.insert((tree.to_owned(), command.to_owned()), Rc::new(run));
    }

    /// The run of `command` on `tree`, if that passed. A failure may have come from something
    /// outside the tree, such as a service that was down, and so is never to be kept.
    pub fn passed_run(&self, tree: &str, command: &str) -> Option<&Run> {
        let run = self.runs.get(&(tree.to_owned(), command.to_owned()))?;
        (!run.has_failed() && run.obstacle.is_none()).then_some(run)
    }

    /// The known run of `command` on `tree`, or else a new one.
    pub(crate) fn run(
        &mut self,
        trials: &dyn Trials,
        tree: &str,
        command: &str,
        mode: Mode<'_>,
    ) -> Result<Rc<Run>, Error> {
        let key = (tree.to_owned(), command.to_owned());
        if !self.runs.contains_key(&key) {
            // Only the base is ever run as a whole without having been run as written.
            let purpose =
                if matches!(mode, Mode::AsWritten) { Purpose::Change } else { Purpose::Base };
            self.add_run(
                tree,
                command,
                trials.run(&Trial { purpose, ..Trial::new(tree, command, mode) })?,
            );
        }
        Ok(Rc::clone(&self.runs[&key]))
    }
}

impl Controls {
    pub(crate) fn get(&self, tree: &str, command: &str, test: &TestResult) -> Option<Outcome> {
        self.0.get(&key(tree, command, test)).copied()
    }

    pub(crate) fn set(&mut self, tree: &str, command: &str, test: &TestResult, outcome: Outcome) {
        self.0.insert(key(tree, command, test), outcome);
    }

    /// Forgets all that is about other trees than these.
    pub(crate) fn keep_only(&mut self, trees: [&str; 2]) {
        self.0.retain(|key, _| key.split(' ').next().is_some_and(|tree| trees.contains(&tree)));
    }
}

fn key(tree: &str, command: &str, test: &TestResult) -> String {
    format!("{tree} {command} {}", test.identity())
}
