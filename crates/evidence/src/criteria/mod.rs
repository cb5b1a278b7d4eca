//! Gives each criterion its state, its doubts and its objections.

mod doubts;
mod objections;
pub(crate) mod reason;
pub(crate) mod stubs;
pub(crate) mod test_code;

use std::collections::BTreeMap;
use std::rc::Rc;

use pitcrew_agent_core::{Criterion, FileChange, TicketKey};
use pitcrew_checks::{Declaration, Tags, declarations};
use pitcrew_ecosystems::paths::is_source;
use pitcrew_ecosystems::reports::Outcome;

use self::reason::Reason;
use self::stubs::StubFacts;
use self::test_code::TestCode;
use crate::analyses::control_outcome::{ControlOutcome, ControlResult};
use crate::links::{self, Links, ReportedTest};
use crate::names::printable;
use crate::no_change::asks_for_no_change;
use crate::product::ProductChange;
use crate::proof::{CommandVerdict, Proof};
use crate::request::{CriterionClaim, ManualSteps, ProofRequest};
use crate::strength::Strength;
use crate::table::{Evidence, State, TestEvidence};
use crate::trial_run::TrialRun;

const MAX_TESTS_SHOWN: usize = 5;
/// A shell's exit code for a program that is not there.
const NOT_FOUND: i32 = 127;

/// What the runs on the head and all other runs showed.
pub(crate) struct Observations<'a> {
    pub(crate) runs: &'a [Rc<TrialRun>],
    pub(crate) commands: &'a [CommandVerdict],
    pub(crate) tests: &'a [ReportedTest<'a>],
    /// By the test's position among `tests`.
    pub(crate) controls: &'a BTreeMap<usize, ControlResult>,
    /// The positions of the tests that an earlier proof saw fail on the same content.
    pub(crate) failed_before: Vec<usize>,
    pub(crate) change: &'a [FileChange],
    pub(crate) product: &'a ProductChange,
    pub(crate) strength: &'a Strength,
}

/// One criterion, with all that is known about it alone.
struct CriterionFacts<'a> {
    /// Its position among the request's criteria.
    position: usize,
    criterion: &'a Criterion,
    links: &'a Links,
    code: &'a TestCode,
}

/// Adds the evidence for each criterion to `proof`, with the objections to it and the doubts about
/// it. `links` and `code` are in the order of the criteria.
pub(crate) fn judge(
    request: &ProofRequest<'_>,
    key: &TicketKey,
    links: &[Links],
    code: &[TestCode],
    observed: &Observations<'_>,
    proof: &mut Proof,
) {
    for (position, criterion) in request.criteria.iter().enumerate() {
        let facts =
            CriterionFacts { position, criterion, links: &links[position], code: &code[position] };
        let outcome = &observed.strength.stubs[position];
        let stub_facts = StubFacts { text: &criterion.text, code: facts.code, outcome };
        let survived = stubs::survived(&stub_facts, observed);
        let (tests, reason) = ranked_tests(request, &facts, observed);
        let (reason, stub_doubt) = stubs::correct(reason, &survived, &stub_facts, observed);
        let mut evidence = evidence(request, criterion, tests, reason);

        let mut doubts = Vec::from_iter(stub_doubt);
        doubts.extend(doubts::find(request, &facts, evidence.state, links, observed));
        if !doubts.is_empty() && matches!(evidence.state, State::Proven | State::New) {
            evidence.state = State::Doubtful;
        }
        proof.doubts.extend(doubts.into_iter().map(|doubt| doubts::placed(doubt, &evidence)));
        proof.objections.extend(objections::unknown_names(criterion, facts.links, observed.tests));
        proof.objections.extend(objections::objection(
            &evidence,
            reason,
            key,
            request.rules,
            observed,
        ));
        proof.table.push(evidence);
    }
    proof.objections.extend(objections::nothing_shown(request, &proof.table, observed));
}

/// The tests that `change` links to each criterion, for a change whose tests nobody has run.
pub fn linked_in(change: &[FileChange], key: &TicketKey, criteria: &[Criterion]) -> Vec<Evidence> {
    let tags = Tags::new(key);
    let declared = change
        .iter()
        .filter(|file| is_source(&file.path) && !tags.find(file.new_text()).is_empty())
        .map(|file| (file.path.clone(), declarations(&file.path, file.new_text())))
        .collect();
    let links = links::by_tags(&tags, &declared, &[]);
    let first_test =
        |it: &Criterion| links.get(&it.id).and_then(|links| links.without_result.first());
    criteria.iter().map(|it| Evidence::not_run(it.clone(), first_test(it))).collect()
}

/// The tests of a criterion, the one that decides first, and the reason that their own results give
/// for its state.
fn ranked_tests<'a>(
    request: &ProofRequest<'_>,
    CriterionFacts { criterion, links, code, .. }: &CriterionFacts<'_>,
    observed: &'a Observations<'_>,
) -> (Vec<TestEvidence>, Reason<'a>) {
    let mut tests = observed.ranked(links, code);
    tests.truncate(MAX_TESTS_SHOWN);

    let is_refactoring = request.rules.is_refactoring;
    let reason = match tests.first().map_or(Reason::Unlinked, |(_, reason)| *reason) {
        reason if reason.state() != State::Missing => reason,
        _ if manual(request, criterion).is_some() => Reason::Manual,
        Reason::Unlinked
            if observed.is_green() && asks_for_no_change(&criterion.text, is_refactoring) =>
        {
            Reason::AsksForNoChange
        }
        _ if observed.tests.is_empty() && !observed.runs.is_empty() && !observed.is_broken() => {
            Reason::NoResults
        }
        reason => reason,
    };
    (tests.into_iter().map(|(test, _)| test).collect(), reason)
}

fn evidence(
    request: &ProofRequest<'_>,
    criterion: &Criterion,
    tests: Vec<TestEvidence>,
    reason: Reason<'_>,
) -> Evidence {
    let mut evidence = Evidence::missing(criterion, request.base, request.head);
    evidence.state = reason.state();
    evidence.tests = tests;
    evidence.manual =
        manual(request, criterion).filter(|_| evidence.state == State::Manual).cloned();
    evidence.note = match (reason.explanation(), reason.log()) {
        (Some(note), Some(log)) => Some(format!("{note} Log: {}", log.display())),
        (note, _) => note,
    };
    if evidence.state == State::Hollow {
        let passed = evidence.tests.iter_mut().filter(|test| test.state != State::Missing);
        passed.for_each(|test| test.state = State::Hollow);
    }
    evidence
}

fn manual<'a>(request: &'a ProofRequest<'_>, criterion: &Criterion) -> Option<&'a ManualSteps> {
    match request.claims.get(&criterion.id)? {
        CriterionClaim::Manual { manual, text } if *text == criterion.text => Some(manual),
        _ => None,
    }
}

impl Observations<'_> {
    /// Each test of `links` with the reason that its own results give. The one that decides comes
    /// first.
    pub(crate) fn ranked(&self, links: &Links, code: &TestCode) -> Vec<(TestEvidence, Reason<'_>)> {
        let with_result = links.tests.iter().map(|at| self.of_test(*at, code));
        let without_result =
            links.without_result.iter().map(|test| self.of_test_without_result(test));
        let mut tests: Vec<_> = with_result.chain(without_result).collect();
        // A control run that did not work must show, even beside a test that passes on the base.
        tests.sort_by_key(|(test, reason)| {
            (test.state.rank(), matches!(reason, Reason::PassesOnBase))
        });
        tests
    }

    fn of_test(&self, at: usize, code: &TestCode) -> (TestEvidence, Reason<'_>) {
        let test = &self.tests[at];
        let reason = match (test.result.outcome, self.controls.get(&at).map(|it| &it.control)) {
            (Outcome::Failed, _) => Reason::Fails,
            (Outcome::Passed, _) if test.result.is_retried => {
                Reason::Flaky("Its test passed only when the runner tried it again.")
            }
            (Outcome::Passed, _) if self.failed_before.contains(&at) => {
                Reason::Flaky("Its test failed in an earlier check of exactly this content.")
            }
            (Outcome::Passed, _) if self.strength.fail_alone.contains(&test.result.identity()) => {
                Reason::Flaky("Its test passes among the others, and fails when it runs alone.")
            }
            (Outcome::Passed, _) if self.strength.fail_again.contains(&test.result.identity()) => {
                Reason::Flaky("Its test passed, and then failed when it was run again.")
            }
            (Outcome::Passed, Some(ControlOutcome::Unsteady)) => {
                Reason::Flaky("Its test failed on the base once, and then did not.")
            }
            (Outcome::Passed, Some(control))
                if control.is_failure() && self.product.is_new_name_in(code.of_test(at)) =>
            {
                Reason::NotLoadedOnBase
            }
            (Outcome::Passed, Some(control)) if control.is_failure() => Reason::FailedOnBase,
            (Outcome::Passed, Some(ControlOutcome::NotLoaded)) => Reason::NotLoadedOnBase,
            (Outcome::Passed, Some(ControlOutcome::FailsInCopy { log })) => {
                Reason::FailsInCopy { log }
            }
            (Outcome::Passed, Some(ControlOutcome::Unknown { why, log })) => {
                Reason::NoControl { why, log }
            }
            (Outcome::Passed, _) => Reason::PassesOnBase,
            _ => Reason::Skipped,
        };
        let evidence = TestEvidence {
            name: printable(&test.result.name()),
            state: reason.state(),
            path: test.file().map(str::to_owned),
            line: test.declared.as_ref().map(|it| it.line),
            command: Some(test.command.to_owned()),
        };
        (evidence, reason)
    }

    fn of_test_without_result(&self, test: &Declaration) -> (TestEvidence, Reason<'_>) {
        let is_unloaded = self.tests.iter().any(|it| test.is_unloaded_by(it.result));
        let reason = match () {
            () if is_unloaded || self.is_broken() => Reason::DoesNotLoad,
            () if self.is_green() => Reason::FilteredOut,
            () => Reason::NotReached,
        };
        (TestEvidence::without_result(test, reason.state()), reason)
    }

    /// Whether there are commands, and none has a failure that blocks.
    pub(crate) fn is_green(&self) -> bool {
        !self.commands.is_empty() && self.commands.iter().all(|it| it.objection.is_none())
    }

    /// Whether a command failed before any test had a result.
    fn is_broken(&self) -> bool {
        let has_failed = |run: &Rc<TrialRun>| run.has_failed() && run.exit_code != Some(NOT_FOUND);
        self.tests.is_empty() && self.runs.iter().any(has_failed)
    }

    /// What to do about a failing test. It is not to fix the code if the cause lies elsewhere.
    fn remedy_for_failure(&self) -> String {
        let failed = self.runs.iter().filter(|run| run.has_failed());
        let outside = failed.filter_map(|run| match (&run.obstacle, &run.likely_cause) {
            (Some(_), _) => Some("Mend the set-up first, and check again.".to_owned()),
            (None, cause) => cause.as_ref().map(|it| format!("{} {}", it.cause, it.remedy)),
        });
        outside.into_iter().next().unwrap_or("Fix the code until that test passes.".to_owned())
    }
}
