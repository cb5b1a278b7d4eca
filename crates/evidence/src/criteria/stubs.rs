//! What the stub trials mean for a criterion. They block only what is certain.

use pitcrew_agent_core::rule_id;

use super::Observations;
use super::reason::Reason;
use super::test_code::TestCode;
use crate::analyses::stub::StubOutcome;
use crate::doubt::Doubt;
use crate::table::State;
use crate::wording;

const OUTSIDE_FUNCTIONS: &str =
    "It rests on the run on the base, since its test is about a change outside any function.";
const NO_STUB: &str = "It rests on the run on the base, since no stub could be made or run.";
const RESULT_SHARED: &str = "Its test has no result of its own on the base. Its whole program failed there, and another new or changed test may be the cause.";
const ONLY_REACHES: &str =
    "Its test reaches the changed code and ignores the result, but it caught the old code's fault.";

/// The tests of one criterion, or one changed test, with what the stubs showed about them.
pub(crate) struct StubFacts<'a> {
    /// The words that say what they are to show.
    pub(crate) text: &'a str,
    pub(crate) code: &'a TestCode,
    pub(crate) outcome: &'a StubOutcome,
}

/// The sentence that says which stubs the tests survived, if they did.
pub(crate) fn survived(facts: &StubFacts<'_>, observed: &Observations<'_>) -> String {
    let product = observed.product;
    match facts.outcome {
        StubOutcome::NotReached => {
            format!(
                "Its test still passes when {} throws at once, so it never runs that code.",
                product.listed(&product.changed())
            )
        }
        StubOutcome::Ignored(numbers) => format!(
            "Its test still passes when the body of {} is only `{}`.",
            product.listed(numbers),
            product.returns_of(numbers[0]).join("` or `")
        ),
        _ => "Its test is about no code that has changed: the product does what it did before."
            .to_owned(),
    }
}

/// Changes the `reason` that the control run gave, where the stub trials show more. `survived` is
/// the sentence from [`survived`].
pub(crate) fn correct<'a>(
    reason: Reason<'a>,
    survived: &'a str,
    facts: &StubFacts<'_>,
    observed: &Observations<'_>,
) -> (Reason<'a>, Option<Doubt>) {
    let (reason, doubt) = by_stubs(reason, survived, facts, observed);
    let is_shown = matches!(reason.state(), State::Proven | State::New);
    let shared = Doubt::new(rule_id::RESULT_SHARED, RESULT_SHARED);
    (reason, doubt.or((is_shown && facts.code.shares_result).then_some(shared)))
}

fn by_stubs<'a>(
    reason: Reason<'a>,
    survived: &'a str,
    facts: &StubFacts<'_>,
    observed: &Observations<'_>,
) -> (Reason<'a>, Option<Doubt>) {
    let product = observed.product;
    let StubFacts { text, outcome: stubs, .. } = *facts;
    let has_other_change = product.has_other_change
        || product.has_docs_change && wording::is_about_docs(text)
        || wording::asks_for_export(text);
    let hollow = (Reason::Hollow(survived), None);
    let doubted = |message: &str| (reason, Some(Doubt::new(rule_id::NOT_SHOWN_BY_STUB, message)));

    match (reason, stubs) {
        (Reason::NotLoadedOnBase, StubOutcome::Noticed)
            if facts.code.checks_nothing() && !wording::asks_for_absence(text) =>
        {
            doubted("Its test asserts nothing, and noticed a stub only by crashing.")
        }
        (_, StubOutcome::Noticed) => (reason, None),

        // The base's own code was wrong, and the test noticed that.
        (Reason::FailedOnBase, StubOutcome::Ignored(numbers))
            if numbers.iter().any(|it| product.functions[*it].has_old_version) =>
        {
            (Reason::FailedOnBaseOnly(ONLY_REACHES), None)
        }
        (Reason::FailedOnBase, StubOutcome::Unknown) => (Reason::FailedOnBaseOnly(NO_STUB), None),
        (Reason::FailedOnBase, StubOutcome::NotTried | StubOutcome::NotReached)
            if has_other_change =>
        {
            (Reason::FailedOnBaseOnly(OUTSIDE_FUNCTIONS), None)
        }

        // A body that does nothing is a right answer to "does not throw" or "sends nothing".
        (Reason::FailedOnBase | Reason::NotLoadedOnBase, StubOutcome::Ignored(_))
            if wording::asks_for_absence(text) =>
        {
            doubted(survived)
        }
        (Reason::NotLoadedOnBase, StubOutcome::Unknown) => {
            doubted("Its test did not run on the base, and no stub could be made or run to try it.")
        }
        (Reason::NotLoadedOnBase, StubOutcome::NotTried | StubOutcome::NotReached)
            if has_other_change
                && (*stubs == StubOutcome::NotTried || uses_other_change(facts, observed)) =>
        {
            doubted(
                "Its test did not run on the base, and is about code for which there is no stub.",
            )
        }
        (Reason::FailedOnBase | Reason::NotLoadedOnBase, _) => hollow,

        (Reason::PassesOnBase, StubOutcome::Ignored(_)) if !wording::asks_for_absence(text) => {
            hollow
        }
        (Reason::PassesOnBase, StubOutcome::NotReached)
            if facts.code.checks_nothing() && !wording::asks_for_absence(text) =>
        {
            hollow
        }
        _ => (reason, None),
    }
}

/// Whether the tests may be about something outside any function, such as a constant or a file.
fn uses_other_change(facts: &StubFacts<'_>, observed: &Observations<'_>) -> bool {
    let other_words = &observed.product.other_words;
    let is_shared = |word: &str| word.len() > 2 && other_words.contains(word);
    other_words.is_empty() || !facts.code.is_whole || wording::words(&facts.code.own).any(is_shared)
}
