//! A command passed where the change was made. Does it pass on the change's tree alone?
//!
//! That place may have files that the tree lacks. A failure without them is judged like any other:
//! it does not count if the base has it too, or if it is gone when the test is run again.

use std::collections::BTreeSet;

use super::failures;
use crate::prove::Context;
use crate::{Cache, CommandVerdict, Error, Request, Run, Trees, Trials};

/// Judges `run`, in which `command` kept going on a clean copy of the head.
pub fn judge_fresh_clone(
    request: &Request<'_>,
    trees: &dyn Trees,
    trials: &dyn Trials,
    cache: &mut Cache,
    command: &str,
    run: &Run,
) -> Result<CommandVerdict, Error> {
    let context = Context { request, trees, trials };
    let has_results = run.results().next().is_some();
    Ok(failures::judge(context, command, run, &BTreeSet::new(), has_results, cache)?.verdict)
}
