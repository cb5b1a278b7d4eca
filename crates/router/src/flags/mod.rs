//! One function per flag. Each gives the questions that raise it, and none adds a requirement.

mod design;
mod missing;
mod open;
mod vague;

use pitcrew_agent_core::Criterion;
use pitcrew_agent_core::text::clip;

use crate::outline::Outline;
use crate::words::Words;

pub(crate) use self::design::no_design;
pub(crate) use self::missing::no_criteria;
pub(crate) use self::open::{open_questions, without_courtesy};
pub(crate) use self::vague::{vague, vague_wording};

static FAILURE: Words = Words::anywhere(include_str!("../../words/failure.txt"), "failure");

pub(crate) fn no_error_cases(outline: &Outline<'_>, criteria: &[Criterion]) -> Option<String> {
    let first = criteria.first()?;
    // `token_expired` and `NotFoundError` are words too.
    let covers_failure =
        |criterion: &Criterion| FAILURE.is_match(&criterion.text.replace('_', " "));
    (!outline.is_bug && !criteria.iter().any(covers_failure)).then(|| {
        format!(
            "{} says {}, and no criterion covers a failure or bad input. What should happen then?",
            first.id,
            quote(&first.text)
        )
    })
}

fn quote(text: &str) -> String {
    format!("\"{}\"", clip(text, 240))
}
