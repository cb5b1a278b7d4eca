//! The control run: the linked tests on the base's code.
//!
//! A test may fail in the scratch tree for want of something that only the sandbox has. So a failure
//! counts only once the same run has passed there with the whole change.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::reports::{Outcome, TestResult};
use pitcrew_checks::{Overlay, overlay};
use pitcrew_sandbox::{Builds, Edit};
use serde::{Deserialize, Serialize};

use super::Probe;
use super::call::Call;
use super::links::Test;
use crate::{BuildLoop, Error, ids};

const NOT_REPRODUCED: &str = "even with the change it does not pass outside the sandbox";

/// How a test that passes now did on the base.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Control {
    Failed,
    NotLoaded,
    Passed,
    /// Why there is no telling, and for which snapshot of the change.
    Unknown {
        why: String,
        tree: String,
    },
}

/// One command, and the positions of the tests that it is run for.
struct Trial<'a> {
    command: &'a str,
    /// Without it the whole command is run.
    call: Option<&'a Call>,
    tests: Vec<usize>,
}

/// How much one trial runs, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Batch,
    /// For a batch that has crashed.
    Single,
    Whole,
}

/// What a trial gave.
struct Findings {
    exit_code: Option<i32>,
    results: Vec<TestResult>,
}

impl BuildLoop<'_> {
    /// The control of each of the `wanted` tests. None is run twice on the same base and test code.
    pub(super) fn control(
        &mut self,
        (base, tree, change): (&str, &str, &[FileChange]),
        tests: &[Test<'_>],
        wanted: &BTreeSet<usize>,
    ) -> Result<BTreeMap<usize, Control>, Error> {
        let holders: Vec<&RepoPath> =
            wanted.iter().filter_map(|at| Some(&tests[*at].declared.as_ref()?.file)).collect();
        let edits = overlay(change, &holders).into_iter().map(|(path, overlay)| match overlay {
            Overlay::Spliced(text) => (path.as_str(), Edit::Write(text.into())),
            _ => (path.as_str(), Edit::From(tree)),
        });
        let laid = self.snapshots.edited(base, edits)?;
        let key = |at: &usize| {
            let Test { command, result, .. } = tests[*at];
            ids::short(&[
                &laid,
                command,
                &result.package,
                &result.unit,
                result.file.as_deref().unwrap_or_default(),
                &result.name(),
            ])
        };
        let remembered = |at: &usize| match self.ledger.controls.get(&key(at)) {
            _ if laid == tree => Some((*at, Control::Passed)),
            Some(Control::Unknown { tree: then, .. }) if then != tree => None,
            known => Some((*at, known?.clone())),
        };
        let mut controls: BTreeMap<_, _> = wanted.iter().filter_map(remembered).collect();

        let mut crashed = BTreeSet::new();
        for reach in [Reach::Batch, Reach::Single, Reach::Whole] {
            let is_due = |at: &&usize| {
                !controls.contains_key(at) && (reach != Reach::Single || crashed.contains(*at))
            };
            let trials = Trial::all_for(tests, wanted.iter().filter(is_due), reach);
            let on_base = self.try_all(&laid, trials.iter(), tests)?;
            let mut doubted = Vec::new();
            for (trial, findings) in trials.iter().zip(&on_base) {
                if reach == Reach::Batch && findings.has(Outcome::Crashed) {
                    crashed.extend(trial.tests.iter().copied());
                    continue;
                }
                let is_new_file = |test: &Test<'_>| {
                    test.file().is_some_and(|file| self.snapshots.bytes(&laid, file).is_none())
                };
                let read = trial.tests.iter().map(|at| {
                    (*at, findings.control(&tests[*at], is_new_file(&tests[*at]), reach, tree))
                });
                let (sure, unsure): (Vec<_>, Vec<_>) = read.partition(|(_, control)| {
                    *control == Control::Passed || findings.exit_code.is_none()
                });
                controls.extend(sure);
                doubted.extend((!unsure.is_empty()).then_some((trial, unsure)));
            }
            let on_change = self.try_all(tree, doubted.iter().map(|(trial, _)| *trial), tests)?;
            for ((_, unsure), findings) in doubted.into_iter().zip(on_change) {
                controls.extend(
                    unsure
                        .into_iter()
                        .filter(|(at, _)| findings.outcome(&tests[*at]) == Some(Outcome::Passed)),
                );
            }
        }
        for at in wanted {
            controls.entry(*at).or_insert_with(|| Control::unknown(NOT_REPRODUCED, tree));
        }
        if !controls.is_empty() {
            self.ledger.controls =
                controls.iter().map(|(at, control)| (key(at), control.clone())).collect();
        }
        Ok(controls)
    }

    /// Runs `trials` on `snapshot`, where the sandbox cannot be read but for its dependencies.
    fn try_all<'a>(
        &self,
        snapshot: &str,
        trials: impl Iterator<Item = &'a Trial<'a>>,
        tests: &[Test<'_>],
    ) -> Result<Vec<Findings>, Error> {
        let attempt = |trial: &Trial<'_>| {
            let mirror = self.mirror(snapshot, Builds::Left)?;
            let (top, mut access) = (&mirror.place.path, mirror.access());
            access.hidden.push(self.path().to_owned());
            let probe = Probe::attach(&self.host.scratch()?, &mut access)?;
            let wanted: Vec<_> =
                trial.tests.iter().map(|at| (tests[*at].result, tests[*at].file())).collect();
            access.prelude += &trial.call.map(|call| call.exports(top)).unwrap_or_default();
            access.prelude += &mirror.exports;
            let line = trial
                .call
                .map_or_else(|| trial.command.to_owned(), |call| call.narrowed(&wanted, top));
            let (ran, log) = self.host.run(&line, &mirror.place, access)?;
            // A run that leaves no sound report says nothing about any test.
            let reports = probe.collect(top, &log, &self.snapshots.files(snapshot)?);
            let exit_code = ran.exit_code.filter(|_| reports.is_ok());
            Ok(Findings {
                exit_code,
                results: reports.into_iter().flatten().flat_map(|report| report.results).collect(),
            })
        };
        trials.map(attempt).collect()
    }
}

impl<'a> Trial<'a> {
    fn all_for<'w>(
        tests: &[Test<'a>],
        wanted: impl Iterator<Item = &'w usize>,
        reach: Reach,
    ) -> Vec<Self> {
        let (mut batches, is_narrowed) = (BTreeMap::<_, Vec<usize>>::new(), reach != Reach::Whole);
        for at in wanted.filter(|at| !is_narrowed || tests[**at].call.is_some()) {
            let (test, call) = (&tests[*at], tests[*at].call.filter(|_| is_narrowed));
            batches
                .entry((
                    test.command,
                    call,
                    call.map(|call| {
                        (call.batch_of(test.result), (reach == Reach::Single).then_some(*at))
                    }),
                ))
                .or_default()
                .push(*at);
        }
        batches
            .into_iter()
            .map(|((command, call, _), tests)| Self { command, call, tests })
            .collect()
    }
}

impl Findings {
    fn has(&self, outcome: Outcome) -> bool {
        self.results.iter().any(|it| it.outcome == outcome)
    }

    fn outcome(&self, test: &Test<'_>) -> Option<Outcome> {
        let outcomes =
            self.results.iter().filter(|it| it.is_same_test(test.result)).map(|it| it.outcome);
        outcomes.max_by_key(|outcome| (*outcome == Outcome::Failed, *outcome == Outcome::Passed))
    }

    fn control(&self, test: &Test<'_>, is_new_file: bool, reach: Reach, tree: &str) -> Control {
        let is_unloaded = test.declared.as_ref().map_or(self.has(Outcome::NotLoaded), |it| {
            self.results.iter().any(|result| it.is_unloaded_by(result))
        });
        match (self.outcome(test), self.exit_code) {
            (Some(Outcome::Passed), _) => Control::Passed,
            (_, None) => Control::unknown("the run on the base did not finish", tree),
            (Some(Outcome::Failed), _) => Control::Failed,
            (Some(_), _) => Control::unknown("the base skips it", tree),
            _ if is_new_file || is_unloaded => Control::NotLoaded,
            (None, Some(0)) => {
                Control::unknown("it is not among the tests that can be laid over the base", tree)
            }
            _ if self.has(Outcome::Crashed) && reach == Reach::Single => Control::Failed,
            _ if self.has(Outcome::Failed) || self.has(Outcome::Crashed) => {
                Control::unknown("another failure ended the run on the base first", tree)
            }
            _ => Control::NotLoaded,
        }
    }
}

impl Control {
    fn unknown(why: &str, tree: &str) -> Self {
        Self::Unknown { why: why.to_owned(), tree: tree.to_owned() }
    }
}
