//! Is a changed function run by no test at all?
//!
//! The linked tests have left their traces already. Only if they miss a function is the whole suite
//! run with the traces in.

use std::collections::BTreeSet;
use std::rc::Rc;

use pitcrew_agent_core::{TreeId, rule_id};
use pitcrew_ecosystems::code::ANONYMOUS;

use super::solo::SoloRuns;
use crate::doubt::Doubt;
use crate::product::ProductChange;
use crate::request::ProofContext;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode};

/// `runs` are those of the request's commands on the head.
pub(crate) fn run(
    context: ProofContext<'_>,
    product: &ProductChange,
    traced: &TreeId,
    alone: &[SoloRuns],
    runs: &[Rc<TrialRun>],
) -> Result<Vec<Doubt>, Error> {
    let mut reached: BTreeSet<usize> =
        alone.iter().flat_map(|it| it.reached.iter().flatten()).copied().collect();
    let missed = |reached: &BTreeSet<usize>| {
        let is_missed = |number: &usize| {
            let function = &product.functions[*number].code;
            !reached.contains(number) && function.can_be_traced() && function.name != ANONYMOUS
        };
        product.changed().into_iter().filter(is_missed).collect::<Vec<_>>()
    };
    let passes = |run: &TrialRun| run.results().filter(|it| !it.is_failure()).count();
    for (command, first) in context.request.commands.iter().zip(runs) {
        if missed(&reached).is_empty() || passes(first) == 0 {
            continue;
        }
        let run = context.trials.run(&Trial::new(traced, command, TrialMode::KeepGoing))?;
        // Some tests did not run to their end, and those may be the ones that reach the function.
        if run.why_unusable().is_some() || passes(&run) < passes(first) {
            return Ok(Vec::new());
        }
        reached.extend(run.reached);
    }

    // Some code cannot leave a trace, as in a browser. A missing trace counts only beside one that
    // is there.
    let extension =
        |number: &usize| product.files[product.functions[*number].file].path.extension();
    let can_tell =
        |number: &usize| reached.iter().any(|other| extension(other) == extension(number));
    let missed: Vec<_> = missed(&reached).into_iter().filter(can_tell).collect();
    let of_file = |at: usize| {
        let numbers: Vec<_> =
            missed.iter().copied().filter(|it| product.functions[*it].file == at).collect();
        let line = *product.functions[*numbers.first()?].code.lines.start();
        let message = format!("The change edits {}, which no test runs.", product.listed(&numbers));
        Some(
            Doubt::new(rule_id::FUNCTION_UNTESTED, message).at(&product.files[at].path, Some(line)),
        )
    };
    Ok((0..product.files.len()).filter_map(of_file).collect())
}
