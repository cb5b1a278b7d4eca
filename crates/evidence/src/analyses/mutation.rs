//! Mutants: which changed lines could be wrong without a linked test noticing?
//!
//! A survivor is only advice, since honest tests leave as many as hollow ones. So little time is
//! spent: one mutant for each line, and none for logging, time or flags, which tests rightly
//! ignore.

use std::collections::BTreeSet;
use std::time::Duration;

use pitcrew_agent_core::TreeId;
use pitcrew_checks::Overlay;
use pitcrew_ecosystems::code::Mutant;
use serde::{Deserialize, Serialize};

use super::stub::{StubOutcome, StubResults};
use crate::doubt::Untested;
use crate::names::printable;
use crate::product::{ProductChange, SourceFile};
use crate::request::ProofContext;
use crate::retest::{Retest, Retests};
use crate::traced::TracedTree;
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

/// One mutant, ready to be run.
struct Edit<'a> {
    file: &'a SourceFile,
    mutant: &'a Mutant,
    /// The line that it changes.
    code: &'a str,
    switch: Option<String>,
}

/// `criteria` has the tests of each criterion. A test that notices a mutant has noticed wrong code,
/// so its criterion's `stubs` are no longer unknown. `switched` is given if its switches are known to
/// reach the tests.
pub(crate) fn run(
    retests: &Retests<'_>,
    product: &ProductChange,
    switched: Option<&TracedTree>,
    criteria: &[Vec<usize>],
    suite_time: Duration,
    stubs: &mut StubResults,
) -> Result<Mutation, Error> {
    let tests = Vec::from_iter(criteria.iter().flatten().copied().collect::<BTreeSet<_>>());
    let is_gate = retests.context.request.rules.judges_changed_tests;
    let parts = if is_gate { SUITE_PARTS_OF_GATE } else { SUITE_PARTS };
    let mut time_left = LEAST_TIME.max(suite_time / parts);
    let mut mutation = Mutation::default();
    let edits = if tests.is_empty() { Vec::new() } else { edits(product, switched) };
    let width = retests.width(&tests);
    for (round, together) in edits.chunks(width).enumerate() {
        let stands_in =
            round * width < IN_PLACE_OF_STUBS && stubs.outcomes.contains(&StubOutcome::Unknown);
        if !stands_in && (time_left.is_zero() || mutation.survivors.len() >= MAX_SURVIVORS) {
            break;
        }
        let trees = together.iter().map(|edit| edit.tree(retests.context, switched));
        let trees = trees.collect::<Result<Vec<_>, _>>()?;
        let runs = together.iter().zip(&trees).map(|(edit, tree)| Retest {
            switches: edit.switch.as_slice(),
            is_advice: !stands_in,
            ..Retest::new(tree, &tests, TrialPurpose::Mutant)
        });
        let all_outcomes = retests.run_each(&Vec::from_iter(runs))?;
        time_left = time_left
            .saturating_sub(all_outcomes.iter().map(|it| it.took).max().unwrap_or_default());

        for (edit, outcomes) in together.iter().zip(all_outcomes) {
            for (at, own) in criteria.iter().enumerate() {
                if stubs.outcomes[at] == StubOutcome::Unknown && outcomes.has_failure(own) {
                    let Untested { path, line, edit, .. } = edit.to_untested();
                    stubs.outcomes[at] = StubOutcome::Noticed;
                    stubs.noticed[at] = Some(format!("{path}:{line} had this edit: {edit}"));
                }
            }
            let has_survived = outcomes.has_only_passes(&tests);
            mutation.tried += usize::from(has_survived || outcomes.has_failure(&tests));
            mutation.survivors.extend(has_survived.then(|| edit.to_untested()));
        }
    }
    mutation.survivors.truncate(MAX_SURVIVORS);
    mutation.survivors.sort_by_key(|it| (it.path.clone(), it.line));
    Ok(mutation)
}

/// All mutants of the change. Those with a switch come first, since they need no build.
fn edits<'a>(product: &'a ProductChange, switched: Option<&TracedTree>) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    for (at, file) in product.files.iter().enumerate() {
        edits.extend(file.mutants().map(|(mutant, code)| Edit {
            file,
            mutant,
            code,
            switch: switched.and_then(|it| it.mutant_switch(at, mutant)),
        }));
    }
    edits.sort_by_key(|edit| edit.switch.is_none());
    edits
}

impl Edit<'_> {
    fn tree(
        &self,
        context: ProofContext<'_>,
        switched: Option<&TracedTree>,
    ) -> Result<TreeId, Error> {
        if let Some(switched) = switched.filter(|_| self.switch.is_some()) {
            return Ok(switched.tree().clone());
        }
        let head = context.request.head;
        let text = self.file.program.mutated(self.mutant);
        context.trees.overlaid(head, head, vec![(&self.file.path, Overlay::Spliced(text))])
    }

    fn to_untested(&self) -> Untested {
        Untested {
            path: self.file.path.to_string(),
            line: self.mutant.line,
            code: printable(self.code.trim()),
            edit: self.mutant.edit.clone(),
        }
    }
}
