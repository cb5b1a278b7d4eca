//! The copy of the change in which each function leaves a trace.
//!
//! In a compiled language it also holds the stubs and mutants, each behind a switch, so that one
//! build serves them all. If a test does not pass on that copy, the switches are given up, and every
//! edit gets a tree and a build of its own.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;

use pitcrew_agent_core::TreeId;
use pitcrew_checks::Overlay;
use pitcrew_ecosystems::code::{Mutant, Stub};

use crate::product::ProductChange;
use crate::request::ProofContext;
use crate::trials::Error;

pub(crate) struct TracedTree {
    plain: TreeId,
    switched: Option<TreeId>,
    switches: BTreeSet<String>,
    has_given_up: Cell<bool>,
}

impl TracedTree {
    /// There is none if no function can leave a trace.
    pub(crate) fn of(
        context: ProofContext<'_>,
        product: &ProductChange,
    ) -> Result<Option<Self>, Error> {
        let all_functions = Vec::from_iter(0..product.functions.len());
        let traces = context.trials.trace_folder()?;
        let Some(plain) = product.stubbed(context, &all_functions, Stub::Trace(&traces))? else {
            return Ok(None);
        };
        let mut traced =
            Self { plain, switched: None, switches: BTreeSet::new(), has_given_up: false.into() };
        traced.add_switches(context, product, &traces)?;
        Ok(Some(traced))
    }

    fn add_switches(
        &mut self,
        context: ProofContext<'_>,
        product: &ProductChange,
        traces: &Path,
    ) -> Result<(), Error> {
        let mut edits = Vec::new();
        for (at, file) in product.files.iter().enumerate() {
            let functions = product.functions_in(at, 0..product.functions.len());
            let mutants = file.mutants().map(|(mutant, _)| (mutant_switch(at, mutant), mutant));
            let mutants = Vec::from_iter(mutants);
            if let Some(switched) = file.program.with_switches(&functions, traces, &mutants) {
                self.switches.extend(switched.switches);
                edits.push((&file.path, Overlay::Spliced(switched.text)));
            }
        }
        if !self.switches.is_empty() {
            self.switched = Some(context.trees.overlaid(&self.plain, &self.plain, edits)?);
        }
        Ok(())
    }

    /// The tree, with its switches if it still has them.
    pub(crate) fn tree(&self) -> &TreeId {
        self.switched().unwrap_or(&self.plain)
    }

    /// The tree, if it has switches.
    pub(crate) fn switched(&self) -> Option<&TreeId> {
        self.switched.as_ref().filter(|_| !self.has_given_up.get())
    }

    /// Does without the switches from now on, and says whether there were any.
    pub(crate) fn give_up_switches(&self) -> bool {
        let had_switches = self.switched().is_some();
        self.has_given_up.set(true);
        had_switches
    }

    /// The switches that have `functions` return their value `which`, or else their last.
    pub(crate) fn stub_switches(&self, functions: &[usize], which: usize) -> Vec<String> {
        let switch = |number: &usize| {
            (0..=which).rev().map(|it| Stub::switch(*number, it)).find(|it| self.has(it))
        };
        functions.iter().filter_map(switch).collect()
    }

    /// The switch of a `mutant` in the product's file at the position `file`, if it has one.
    pub(crate) fn mutant_switch(&self, file: usize, mutant: &Mutant) -> Option<String> {
        Some(mutant_switch(file, mutant)).filter(|it| self.has(it))
    }

    fn has(&self, switch: &str) -> bool {
        self.switched().is_some() && self.switches.contains(switch)
    }
}

fn mutant_switch(file: usize, mutant: &Mutant) -> String {
    format!("PITCREW_MUTANT_{file}_{}", mutant.line)
}
