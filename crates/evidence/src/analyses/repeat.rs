//! Do the new and changed tests pass every time?
//!
//! They have passed three times by now: in the suite, in a clean copy, and alone. A test that fails
//! by chance may well survive that, so quick ones are run some more.

use std::time::Duration;

use crate::retest::{Retest, RetestExtent, Retests};
use crate::trials::{Error, TrialPurpose};

const MAX_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(2);
/// The time for all rounds is the time of the suite, divided by this.
const SUITE_PARTS: u32 = 20;

/// Those of `tests` that fail in one more run. Only tests that pass alone are run.
pub(crate) fn failures(
    retests: &Retests<'_>,
    mut tests: Vec<usize>,
    suite_time: Duration,
) -> Result<Vec<usize>, Error> {
    tests.retain(|at| retests.extents[at] == RetestExtent::Name);
    let mut time_left = LEAST_TIME.max(suite_time / SUITE_PARTS);
    let round = Retest::new(retests.context.request.head, &tests, TrialPurpose::Change);
    for together in [round; MAX_ROUNDS].chunks(retests.width(&tests)) {
        let outcomes = retests.run_each(together)?;
        let took = outcomes.iter().map(|it| it.took).max().unwrap_or_default();
        time_left = time_left.saturating_sub(took);
        let has_failed = |at: &usize| outcomes.iter().any(|it| it.has_failure(&[*at]));
        if tests.iter().any(has_failed) || time_left < took {
            return Ok(tests.iter().copied().filter(has_failed).collect());
        }
    }
    Ok(Vec::new())
}
