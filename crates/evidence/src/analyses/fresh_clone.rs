//! A command passed where the change was made. Does it pass on the change's tree alone?
//!
//! That place may have files that the tree lacks. A failure without them is judged like any other:
//! it does not count if the base has it too, or if it is gone when the test is run again.

use std::collections::BTreeSet;

use super::failures;
use crate::cache::ProofCache;
use crate::proof::CommandVerdict;
use crate::request::{ProofContext, ProofRequest};
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trees, Trials};

/// Judges `run`, in which `command` kept going on a clean copy of the head.
pub fn judge_fresh_clone(
    request: &ProofRequest<'_>,
    trees: &dyn Trees,
    trials: &dyn Trials,
    cache: &mut ProofCache,
    command: &str,
    run: &TrialRun,
) -> Result<CommandVerdict, Error> {
    let context = ProofContext { request, trees, trials };
    let has_results = run.results().next().is_some();
    Ok(failures::judge(context, command, run, &BTreeSet::new(), has_results, cache)?.verdict)
}
