//! Mutants: which changed lines could be wrong without a linked test noticing?
//!
//! A survivor is only advice, since honest tests leave as many as hollow ones. So little time is
//! spent: one mutant for each line, and none for logging, time or flags, which tests rightly
//! ignore.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::Duration;

use pitcrew_checks::Overlay;
use pitcrew_ecosystems::code::Mutant;
use pitcrew_ecosystems::regex;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::stub::StubOutcome;
use crate::doubt::Untested;
use crate::names::printable;
use crate::product::{ProductChange, SourceFile};
use crate::retest::Retests;
use crate::trials::{Error, TrialPurpose};

const LEAST_TIME: Duration = Duration::from_secs(3);
/// The time for all mutants is the time of the suite, divided by this.
const SUITE_PARTS: u32 = 4;
/// A gate on every branch has less time for advice.
const SUITE_PARTS_OF_GATE: u32 = 10;
const MAX_SURVIVORS: usize = 7;
/// Where no stub could be made, this many mutants are tried in its place, however long they take.
const IN_PLACE_OF_STUBS: usize = 4;

/// The mutants that ran.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mutation {
    pub(crate) tried: usize,
    pub(crate) survivors: Vec<Untested>,
}

/// `criteria` has the tests of each criterion. A test that notices a mutant has noticed wrong code,
/// so its criterion's `stubs` are no longer unknown.
pub(crate) fn run(
    retests: &Retests<'_>,
    product: &ProductChange,
    criteria: &[Vec<usize>],
    suite_time: Duration,
    stubs: &mut [StubOutcome],
) -> Result<Mutation, Error> {
    let tests = Vec::from_iter(criteria.iter().flatten().copied().collect::<BTreeSet<_>>());
    let head = retests.context.request.head;
    let is_gate = retests.context.request.rules.judges_changed_tests;
    let parts = if is_gate { SUITE_PARTS_OF_GATE } else { SUITE_PARTS };
    let mut time_left = LEAST_TIME.max(suite_time / parts);
    let mut mutation = Mutation::default();
    let mutants = product.files.iter().flat_map(mutants_of).filter(|_| !tests.is_empty());
    for (started, (file, mutant, code)) in mutants.enumerate() {
        let stands_in = started < IN_PLACE_OF_STUBS && stubs.contains(&StubOutcome::Unknown);
        if !stands_in && (time_left.is_zero() || mutation.survivors.len() == MAX_SURVIVORS) {
            break;
        }
        let edit = (&file.path, Overlay::Spliced(file.program.mutated(mutant)));
        let tree = retests.context.trees.overlaid(head, head, vec![edit])?;
        let outcomes = retests.run(&tree, &tests, TrialPurpose::Mutant)?;
        time_left = time_left.saturating_sub(outcomes.took);

        for (own, stubs) in criteria.iter().zip(&mut *stubs) {
            if *stubs == StubOutcome::Unknown && outcomes.has_failure(own) {
                *stubs = StubOutcome::Noticed;
            }
        }
        let has_survived = outcomes.has_only_passes(&tests);
        mutation.tried += usize::from(has_survived || outcomes.has_failure(&tests));
        mutation.survivors.extend(has_survived.then(|| Untested {
            path: file.path.to_string(),
            line: mutant.line,
            code: printable(code.trim()),
            edit: mutant.edit.clone(),
        }));
    }
    Ok(mutation)
}

/// The first mutant of each added line that tests should care about, with that line.
fn mutants_of(file: &SourceFile) -> impl Iterator<Item = (&SourceFile, &Mutant, &str)> {
    static IGNORED_BY_TESTS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)(^|[^a-z])(log(ger|ging)?[._:(]|console\.|tracing::|e?print(ln|f)?!?\(|(debug|trace|info|warn)!|metrics?[._])|sleep|timeout|deadline|backoff|\bnow\(|flags?[._(]|with_capacity",
        )
    });
    let lines = file.added.iter().filter(|(_, code)| !IGNORED_BY_TESTS.is_match(code));
    lines.filter_map(move |(line, code)| {
        let mutants = &file.program.mutants;
        Some((file, mutants.iter().find(|mutant| mutant.line == *line)?, code.as_str()))
    })
}
