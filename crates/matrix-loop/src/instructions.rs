//! The parts of a coder's instructions that a plan, a prompt, a repair and a helper file share.

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{Criterion, template};

use crate::contract::Contract;
use crate::exceptions::Exceptions;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::store::Batch;

/// The variables that every template about a batch may use.
pub(crate) fn variables(
    location: &LoopLocation,
    ledger: &Ledger,
    batch: &Batch,
    contract: &Contract,
) -> Value {
    context! {
        number => format!("{:02}", batch.ordinal),
        subject => subject(location, batch),
        batch_id => &batch.batch_id,
        ticket => location.key(),
        path => value(&location.path()),
        criteria => value(&acceptance(batch, &ledger.criteria)),
        commands => value(&contract.commands),
        tagging => tagging(contract, location.key(), &ledger.criteria),
        bounds => bounds(location, contract, &ledger.exceptions),
    }
}

/// What the work is called. A ticket is one batch, unless its user has planned more.
fn subject(location: &LoopLocation, batch: &Batch) -> String {
    match (location.key(), batch.ordinal) {
        (Some(key), 1) => key,
        (Some(key), number) => format!("batch {number:02} of {key}"),
        (None, number) => format!("batch {number:02}"),
    }
}

/// Says what may be changed.
pub(crate) fn bounds(
    location: &LoopLocation,
    contract: &Contract,
    exceptions: &Exceptions,
) -> String {
    // A ticket's store lies outside its sandbox.
    let has_store = !location.has_ticket() || contract.is_bundle;
    let context = context! { has_store, exceptions => value(exceptions), ..value(contract) };
    render(template!("bounds.md"), context).trim_end().to_owned()
}

/// Says how to link a test to a criterion of the ticket `key`. It is empty if there are no
/// criteria.
pub(crate) fn tagging(contract: &Contract, key: Option<String>, criteria: &[Criterion]) -> String {
    let Some(key) = key.filter(|_| !criteria.is_empty()) else { return String::new() };
    let is_refactoring = contract.refactored.is_some();
    let example = pitcrew_ecosystems::conventions::tag_example(&contract.language, &key);
    let context = context! { example, is_refactoring };
    render(template!("tagging.md"), context).trim().to_owned()
}

/// One line for each of the `criteria`. A batch that has none gets two general ones.
pub(crate) fn acceptance(batch: &Batch, criteria: &[Criterion]) -> Vec<String> {
    match criteria {
        [] => {
            vec![format!("The goal is met: {}", batch.title), "The check commands pass".to_owned()]
        }
        criteria => criteria.iter().map(|it| format!("{}: {}", it.id, it.text)).collect(),
    }
}
