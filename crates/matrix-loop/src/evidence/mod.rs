//! Tying each of a ticket's criteria to a test that failed before and passes now.

mod call;
mod claims;
mod constancy;
mod control;
mod links;
mod locate;
mod probe;
mod table;

use std::collections::BTreeSet;

use pitcrew_agent_core::{Criterion, FileChange, Finding};
use pitcrew_checks::Tags;
use pitcrew_checks::reports::{Outcome, TestResult};
use serde::{Deserialize, Serialize};

pub(crate) use self::claims::Claim;
use self::constancy::asks_for_no_change;
pub(crate) use self::control::Control;
use self::links::{Links, Test, nearest};
pub(crate) use self::probe::{Probe, Report};
use self::table::Witness;
pub use self::table::{Evidence, Progress, State};
use crate::check::Issue;
use crate::{BuildLoop, Contract, Error, ids};

const MAX_SHOWN: usize = 5;
const HOW_TO_REPORT: &str = "The commands gave no result for any single test. That takes a known runner, or JUnit XML in the project or in $PITCREW_REPORTS.";

/// What one command said about its tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub(crate) command: String,
    pub(crate) tree: String,
    pub(crate) has_failed: bool,
    pub(crate) reports: Vec<Report>,
}

impl Observation {
    pub(crate) fn results(&self) -> impl Iterator<Item = &TestResult> {
        self.reports.iter().flat_map(|report| &report.results)
    }
}

impl pitcrew_storage::Format for Observation {
    const VERSION: u32 = 1;
}

impl BuildLoop<'_> {
    /// Takes a ticket's criteria as they are now. Evidence for other words than these is stale.
    pub fn set_criteria(&mut self, criteria: Vec<Criterion>) {
        self.ledger.criteria = criteria;
    }

    /// Keeps a command's last results. They are too many for the ledger, and can be had again.
    pub(crate) fn observe(&self, observation: &Observation) -> Result<(), Error> {
        Ok(self.observations(&observation.tree, &observation.command).save(observation)?)
    }

    pub(crate) fn observation(&self, tree: &str, command: &str) -> Option<Observation> {
        self.observations(tree, command).load().ok().filter(|it| it.tree == tree)
    }

    fn observations(&self, tree: &str, command: &str) -> pitcrew_storage::Store<Observation> {
        let side = if self.base().is_ok_and(|base| base == tree) { "-base" } else { "" };
        pitcrew_storage::Store::at(
            self.state.join(format!("results/{}{side}.json", ids::short(&[command]))),
        )
    }

    /// The evidence for each criterion, and what of it blocks a pass.
    pub(crate) fn weigh(
        &mut self,
        contract: &Contract,
        (base, tree, change): (&str, &str, &[FileChange]),
        observations: &[Observation],
    ) -> Result<(Vec<Evidence>, Vec<Issue>), Error> {
        let Some(ticket) = self.ticket.as_ref().filter(|_| !self.ledger.criteria.is_empty()) else {
            return Ok(Default::default());
        };
        let (key, mut tests) = (ticket.key.clone(), Test::all_of(observations));
        let mut links = self.link(&Tags::new(&key), tree, &mut tests)?;
        let criteria = self.ledger.criteria.clone();
        let links: Vec<Links> =
            criteria.iter().map(|it| links.remove(&it.id).unwrap_or_default()).collect();

        let outcome = |at: &usize| tests[*at].result.outcome;
        let is_sound =
            |links: &&Links| !links.tests.iter().any(|at| outcome(at) == Outcome::Failed);
        let passing: BTreeSet<usize> = links
            .iter()
            .filter(is_sound)
            .flat_map(|links| &links.tests)
            .filter(|at| outcome(at) == Outcome::Passed)
            .copied()
            .collect();
        let controls = self.control((base, tree, change), &tests, &passing)?;
        let is_broken = tests.is_empty() && observations.iter().any(|it| it.has_failed);

        let is_green = !observations.is_empty() && observations.iter().all(|it| !it.has_failed);

        let (mut table, mut issues) = (Vec::new(), Vec::new());
        for (criterion, links) in criteria.into_iter().zip(links) {
            let ran = links.tests.iter().map(|at| Witness::of(&tests[*at], controls.get(at)));
            let silent = links.silent.iter().map(|it| {
                Witness::silent(
                    it,
                    is_broken || tests.iter().any(|test| it.is_unloaded_by(test.result)),
                )
            });
            let mut witnesses: Vec<_> = ran.chain(silent).collect();
            witnesses.sort_by_key(|witness| witness.state);
            witnesses.truncate(MAX_SHOWN);

            let is_unlinked = witnesses.is_empty();
            let mut evidence = Evidence::new(criterion, witnesses, base, tree);
            match self.ledger.claims.get(&evidence.criterion) {
                Some(Claim::Manual { manual, text })
                    if evidence.state == State::Missing && *text == evidence.text =>
                {
                    (evidence.state, evidence.manual, evidence.note) =
                        (State::Manual, Some(manual.clone()), None);
                }
                _ if is_unlinked
                    && is_green
                    && asks_for_no_change(&evidence.text, contract.refactored.is_some()) =>
                {
                    (evidence.state, evidence.note) = (
                        State::Covered,
                        Some("It asks for no change, and all tests pass.".to_owned()),
                    );
                }
                _ if evidence.state == State::Missing
                    && tests.is_empty()
                    && !is_broken
                    && !observations.is_empty() =>
                {
                    evidence.note = Some(HOW_TO_REPORT.to_owned());
                }
                _ => {}
            }
            for name in links.unknown.iter().filter(|_| !tests.is_empty()) {
                let hint = nearest(name, &tests)
                    .map(|it| format!(" The nearest is {it:?}."))
                    .unwrap_or_default();
                let message = format!(
                    "{} names the test {name:?}, which there is not.{hint}",
                    evidence.criterion
                );
                issues.push(Issue::new(
                    Finding::new(
                        "evidence-unknown",
                        message,
                        "Give that criterion's `evidence` again.",
                    ),
                    "",
                ));
            }
            issues.extend(evidence.finding(&key, contract).map(|finding| {
                Issue::new(finding, &format!("{} {:?}", evidence.text, evidence.manual))
            }));
            table.push(evidence);
        }
        Ok((table, issues))
    }
}
