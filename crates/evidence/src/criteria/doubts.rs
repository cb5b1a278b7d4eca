//! Finds the doubts about one criterion that come from comparing its words with its tests.

use pitcrew_agent_core::rule_id;

use super::{CriterionFacts, Observations};
use crate::analyses::examples;
use crate::doubt::Doubt;
use crate::links::Links;
use crate::names::printable;
use crate::request::ProofRequest;
use crate::table::{Evidence, State};
use crate::wording;

/// `all_links` are those of every criterion.
pub(super) fn find(
    request: &ProofRequest<'_>,
    facts: &CriterionFacts<'_>,
    state: State,
    all_links: &[Links],
    observed: &Observations<'_>,
) -> Vec<Doubt> {
    let is_new =
        wording::asks_for_new_behaviour(&facts.criterion.text) && !request.rules.is_refactoring;
    let unshown = |message| {
        Vec::from_iter(is_new.then(|| Doubt::new(rule_id::NEW_BEHAVIOUR_UNPROVEN, message)))
    };
    match state {
        State::Proven | State::New => {
            let about_code = facts.code.is_whole.then(|| {
                missing_examples(facts, observed).or_else(|| shared_test(facts, all_links))
            });
            about_code.flatten().into_iter().chain(unreached_function(facts, observed)).collect()
        }
        State::Covered => unshown(
            "It asks for new behaviour, and no test of it is known to fail without the change.",
        ),
        State::Manual => unshown("It asks for new behaviour, and no test shows that."),
        _ => Vec::new(),
    }
}

/// Gives `doubt` the criterion and the deciding test of `evidence`.
pub(super) fn placed(doubt: Doubt, evidence: &Evidence) -> Doubt {
    let test = evidence.tests.first();
    Doubt {
        criterion: Some(evidence.criterion),
        test: test.map(|it| it.name.clone()),
        path: test.and_then(|it| it.path.clone()),
        line: test.and_then(|it| it.line),
        ..doubt
    }
}

fn missing_examples(
    CriterionFacts { criterion, code, .. }: &CriterionFacts<'_>,
    observed: &Observations<'_>,
) -> Option<Doubt> {
    let mut text = format!("{}\n{}", code.own, code.around);
    // A test may use the product's constant for a number.
    let is_used =
        |word: &str| word.len() > 3 && word == word.to_uppercase() && code.own.contains(word);
    let added = observed.product.files.iter().flat_map(|file| &file.added);
    let constants = added.filter(|(_, line)| {
        let (name, _) = line.split_once(" = ").unwrap_or_default();
        wording::words(name).any(is_used)
    });
    text.extend(constants.flat_map(|(_, line)| ["\n", line]));

    let missing = examples::missing(&criterion.text, &text);
    let message = if !missing.is_empty() {
        format!("The criterion says {}, and its tests do not.", printable(&missing.join(" and ")))
    } else if wording::asks_for_error(&criterion.text)
        && !examples::expects_error(&code.own)
        && !examples::expects_error(&code.around)
    {
        "The criterion asks for an error, and its tests expect none.".to_owned()
    } else {
        return None;
    };
    Some(Doubt::new(rule_id::EXAMPLE_UNTESTED, message))
}

/// Without examples to look for, a test needs at least one assertion for each criterion that it
/// stands for.
fn shared_test(
    CriterionFacts { criterion, links, code, .. }: &CriterionFacts<'_>,
    all_links: &[Links],
) -> Option<Doubt> {
    let sharing = all_links.iter().filter(|other| other.tests == links.tests).count();
    let has_too_few = (1..sharing).contains(&code.assertions);
    (has_too_few && !examples::has_any(&criterion.text)).then(|| {
        let message =
            format!("Its test stands for {sharing} criteria, and has fewer assertions than that.");
        Doubt::new(rule_id::TEST_SHARED, message)
    })
}

fn unreached_function(facts: &CriterionFacts<'_>, observed: &Observations<'_>) -> Option<Doubt> {
    let Observations { product, strength, .. } = observed;
    // Some code cannot leave a trace, as in a browser. A missing trace counts only beside one that
    // is there.
    let reached = strength.reached[facts.position].as_ref().filter(|it| !it.is_empty())?;
    let is_missed = |number: &usize| {
        !reached.contains(number) && product.functions[*number].code.can_be_traced()
    };
    let is_unreached = |name: &&str| {
        let numbers = product.named(name);
        !numbers.is_empty() && numbers.iter().all(is_missed)
    };
    let name = wording::code_names(&facts.criterion.text).into_iter().find(is_unreached)?;
    Some(Doubt::new(
        rule_id::FUNCTION_UNREACHED,
        format!("The criterion names `{name}`, which its tests never run."),
    ))
}
