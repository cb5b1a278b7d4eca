//! Measures how much the linked tests would notice, by running them on edited code.
//!
//! 1. `solo` runs each test alone on a traced copy. That finds tests which depend on others, and
//!    tells which changed functions each criterion reaches. `repeat` runs changed tests some more.
//! 2. `stub` replaces the changed functions, to find tests that pass whatever those do.
//! 3. `mutation` makes single lines wrong, to list the lines that no test holds in place.
//! 4. `old_tests` and `reach` run whole suites, to find rewritten expectations and functions that
//!    no test runs. They come last, and are left out while a command fails.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pitcrew_agent_core::FileChange;
use serde::{Deserialize, Serialize};

use crate::analyses::control_outcome::{ControlOutcome, ControlResult};
use crate::analyses::mutation::{self, Mutation};
use crate::analyses::solo::{self, SoloRuns};
use crate::analyses::stub::{self, StubOutcome};
use crate::analyses::{old_tests, reach, repeat};
use crate::doubt::Doubt;
use crate::links::{Links, ReportedTest};
use crate::product::ProductChange;
use crate::proof::CommandVerdict;
use crate::request::ProofContext;
use crate::retest::{Retest, Retests};
use crate::traced::TracedTree;
use crate::trial_run::TrialRun;
use crate::trials::{Error, TrialPurpose};
use crate::wording;

/// How many changed tests are run alone. Each costs a start of the runner.
const MAX_ALONE: usize = 10;

/// What the runs of edited code showed. It is reused for as long as its `subject` stays the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Strength {
    /// The two trees, and each criterion with its tests. It is empty if a run was disturbed.
    subject: String,
    /// What the stub trials showed, for each group of tests.
    pub(crate) stubs: Vec<StubOutcome>,
    /// For each group, the wrong code that its tests noticed, as the end of a sentence.
    #[serde(default)]
    pub(crate) noticed: Vec<Option<String>>,
    /// For each group, the numbers of the functions that its tests reach, if that is known.
    pub(crate) reached: Vec<Option<Vec<usize>>>,
    /// The identities of the tests that fail when they run alone.
    pub(crate) fail_alone: Vec<String>,
    /// The identities of the changed tests that failed when they were run again.
    #[serde(default)]
    pub(crate) fail_again: Vec<String>,
    /// About changed expectations, tests that no longer run, and functions that no test runs.
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) mutation: Mutation,
}

/// What is known when these analyses start.
pub(crate) struct StrengthInput<'a> {
    pub(crate) change: &'a [FileChange],
    pub(crate) product: &'a ProductChange,
    pub(crate) traced: Option<&'a TracedTree>,
    pub(crate) runs: &'a [Rc<TrialRun>],
    pub(crate) verdicts: &'a [CommandVerdict],
    pub(crate) tests: &'a [ReportedTest<'a>],
    /// The tests that are judged together: those of each criterion, and then each changed test.
    pub(crate) groups: &'a [&'a Links],
    /// How many of the groups are criteria.
    pub(crate) criteria: usize,
    /// How many of the groups after those are new tests. The rest are edited ones.
    pub(crate) new_tests: usize,
    pub(crate) controls: &'a BTreeMap<usize, ControlResult>,
}

/// Runs the analyses, unless the `earlier` result is about the same trees, criteria and tests.
pub(crate) fn measure(
    context: ProofContext<'_>,
    known: &StrengthInput<'_>,
    earlier: &Strength,
) -> Result<Strength, Error> {
    let StrengthInput { product, traced, tests, controls, .. } = *known;
    let request = context.request;
    let by_group: Vec<_> = known.groups.iter().map(|links| usable_tests(links, controls)).collect();
    let subject = subject(context, known, &by_group);
    if earlier.subject == subject {
        return Ok(earlier.clone());
    }

    let suite_time = known.runs.iter().map(|run| run.took).sum();
    let mut retests = Retests::new(context, tests, controls, suite_time);
    let (apart, together) = by_group.split_at(by_group.len().min(known.criteria + MAX_ALONE));
    let mut alone = solo::run(&mut retests, apart, traced)?;
    let mut reached = BTreeSet::new();
    if let Some(traced) = traced {
        let outcomes =
            retests.run(Retest::new(traced.tree(), &together.concat(), TrialPurpose::Change))?;
        reached = outcomes.reached;
    }
    reached.extend(alone.iter().flat_map(|it| it.reached.iter().flatten()));
    alone.resize(by_group.len(), SoloRuns::default());

    let unsteady = repeat::failures(&retests, by_group[known.criteria..].concat(), suite_time)?;

    // A test that passed before need not touch the change if it is old, or is for something that
    // is to stay.
    let mut for_stubs = by_group.clone();
    for (position, tests) in for_stubs.iter_mut().enumerate() {
        let may_be_about_old_code = match request.criteria.get(position) {
            Some(it) => request.rules.is_refactoring || !wording::asks_for_new_behaviour(&it.text),
            None => position >= known.criteria + known.new_tests,
        };
        let has_passed = |at: &usize| matches!(controls[at].control, ControlOutcome::Passed);
        if may_be_about_old_code && tests.iter().all(has_passed) {
            tests.clear();
        }
    }
    let mut stubs = stub::run(&retests, product, traced, &for_stubs, &alone)?;
    let switched = traced.filter(|_| stubs.has_noticed_switch);
    let is_blocked = known.verdicts.iter().any(|it| it.objection.is_some());
    // Advice can wait while a command fails.
    let mutation = match is_blocked && !stubs.outcomes.contains(&StubOutcome::Unknown) {
        true => Mutation::default(),
        false => mutation::run(&retests, product, switched, &by_group, suite_time, &mut stubs)?,
    };

    let mut doubts = Vec::new();
    // These two run whole suites, which is of no use while a command fails.
    if !is_blocked {
        let linked = known.groups[..known.criteria].iter().flat_map(|it| &it.tests);
        let linked: Vec<_> = linked.map(|at| &tests[*at]).collect();
        doubts = old_tests::run(context, known.change, tests, &linked, known.verdicts)?;
        if let Some(traced) = traced {
            doubts.extend(reach::run(context, known, traced.tree(), reached)?);
        }
    }
    let failed = alone.iter().flat_map(|it| &it.failed);
    Ok(Strength {
        subject: if retests.is_disturbed() { String::new() } else { subject },
        stubs: stubs.outcomes,
        noticed: stubs.noticed,
        fail_alone: failed.map(|at| tests[*at].result.identity()).collect(),
        fail_again: unsteady.iter().map(|at| tests[*at].result.identity()).collect(),
        reached: alone
            .into_iter()
            .map(|SoloRuns { reached, .. }| reached.map(Vec::from_iter))
            .collect(),
        doubts,
        mutation,
    })
}

/// The tests of a group that pass on a clean copy of the change, the most telling first.
fn usable_tests(links: &Links, controls: &BTreeMap<usize, ControlResult>) -> Vec<usize> {
    let rank = |at: &usize| match controls.get(at)?.control {
        ControlOutcome::Failed | ControlOutcome::ProgramFailed => Some((0, *at)),
        ControlOutcome::NotLoaded => Some((1, *at)),
        ControlOutcome::Passed => Some((2, *at)),
        _ => None,
    };
    let mut ranked: Vec<_> = links.tests.iter().filter_map(rank).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, at)| at).collect()
}

fn subject(
    ProofContext { request, .. }: ProofContext<'_>,
    known: &StrengthInput<'_>,
    by_group: &[Vec<usize>],
) -> String {
    let blocked = known.verdicts.iter().filter(|it| it.objection.is_some()).count();
    let mut subject = format!("{} {} {:?} {blocked}", request.base, request.head, request.commands);
    for (position, tests) in by_group.iter().enumerate() {
        let text = request.criteria.get(position).map_or("", |it| &it.text);
        // Runners may report their tests in another order each time.
        let mut identities: Vec<_> =
            tests.iter().map(|at| known.tests[*at].result.identity()).collect();
        identities.sort();
        subject += &format!("\n{text:?} {identities:?}");
    }
    subject
}
