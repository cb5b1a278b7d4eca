//! Is a changed function run by no test at all?
//!
//! The linked tests have left their traces already. If they miss a function, the test files that
//! are named like its file are run with the traces in. Only if those miss it too is the whole suite
//! run.

use std::collections::BTreeSet;

use pitcrew_agent_core::{TreeId, rule_id};
use pitcrew_checks::folded;
use pitcrew_ecosystems::code::ANONYMOUS;

use crate::doubt::Doubt;
use crate::links::ReportedTest;
use crate::request::ProofContext;
use crate::retest;
use crate::strength::StrengthInput;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode, TrialPurpose};

/// `reached` are the numbers of the functions that the linked tests have run.
pub(crate) fn run(
    context: ProofContext<'_>,
    &StrengthInput { change, product, runs, tests, .. }: &StrengthInput<'_>,
    traced: &TreeId,
    mut reached: BTreeSet<usize>,
) -> Result<Vec<Doubt>, Error> {
    let missed = |reached: &BTreeSet<usize>| {
        let is_missed = |number: &usize| {
            let function = &product.functions[*number].code;
            !reached.contains(number) && function.can_be_traced() && function.name != ANONYMOUS
        };
        product.changed().into_iter().filter(is_missed).collect::<Vec<_>>()
    };
    let file_of = |number: &usize| &product.files[product.functions[*number].file].path;
    let stems: Vec<_> = missed(&reached).iter().map(|it| stem(file_of(it).as_str())).collect();
    let is_near = |test: &&ReportedTest<'_>| {
        test.result.file.as_deref().is_some_and(|file| {
            stems.iter().any(|it| stem(file).contains(it))
                || !stems.is_empty() && change.iter().any(|it| it.path.as_str() == file)
        })
    };
    let near: Vec<_> = tests.iter().filter(is_near).collect();
    let near_runs =
        retest::files_of(context, traced, TrialPurpose::Change, &near)?.unwrap_or_default();
    reached.extend(near_runs.into_iter().flat_map(|(_, run)| run.reached));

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
    let extension = |number: &usize| file_of(number).extension();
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

/// The letters and digits of a file's name, up to its last dot.
fn stem(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    folded(name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}
