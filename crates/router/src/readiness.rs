//! Decides whether a ticket is ready for work, and what to ask if it is not.

use std::fmt;

use pitcrew_agent_core::{Criterion, Ticket};
use serde::Serialize;

use crate::criteria::Source;
use crate::outline::Outline;
use crate::{CriteriaHistory, criteria, flags};

const MAX_CRITERIA: usize = 200;
/// The most questions for one flag. A product owner who gets more than this answers none.
const MAX_QUESTIONS: usize = 20;

/// What a ticket asks for, and what is missing from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Readiness {
    /// The acceptance criteria, in the ticket's order.
    pub criteria: Vec<Criterion>,
    /// What is missing or unclear, the flags that block first.
    pub flags: Vec<Flag>,
    /// Questions for the product owner, in the order of the flags. Each quotes its cause.
    pub questions: Vec<String>,
}

/// Something missing or unclear in a ticket. The first three keep it from being ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Flag {
    /// It has no acceptance criteria, and is neither a fault that can be reproduced nor a request
    /// with an example.
    NoCriteria,
    /// A criterion rests on a subjective word, an escape clause or an open-ended list.
    Vague,
    /// Something is still undecided.
    OpenQuestion,
    /// It asks for new or changed screens and points to no design.
    NoDesign,
    /// It asks for something that can fail, and no criterion covers a failure or bad input.
    NoErrorCases,
}

/// A ticket too large to be one piece of work.
#[derive(Debug, thiserror::Error)]
#[error("the ticket has {0} acceptance criteria, and the limit is {MAX_CRITERIA}. Split it.")]
pub struct TooManyCriteria(usize);

impl Readiness {
    /// Analyses `ticket`. Criteria that `history` knows keep their ids, and new ones are added to it.
    pub fn of(ticket: &Ticket, history: &mut CriteriaHistory) -> Result<Self, TooManyCriteria> {
        let mut outline = Outline::of(ticket);
        let (source, drafts) = criteria::find(&outline);
        outline.is_bug |= source == Source::Fault;
        if drafts.len() > MAX_CRITERIA {
            return Err(TooManyCriteria(drafts.len()));
        }
        let criteria = history.identify(drafts);
        let raised = [
            (Flag::NoCriteria, flags::no_criteria(&outline, &criteria)),
            (Flag::Vague, criteria.iter().filter_map(flags::vague).collect()),
            (
                Flag::OpenQuestion,
                flags::open_questions(&outline, source).take(MAX_QUESTIONS).collect(),
            ),
            (Flag::NoDesign, Vec::from_iter(flags::no_design(&outline, &criteria))),
            (Flag::NoErrorCases, Vec::from_iter(flags::no_error_cases(&outline, &criteria))),
        ];
        let flags =
            raised.iter().filter(|(_, asked)| !asked.is_empty()).map(|&(flag, _)| flag).collect();
        let questions = raised
            .into_iter()
            .flat_map(|(_, asked)| asked.into_iter().take(MAX_QUESTIONS))
            .collect();
        Ok(Self { criteria, flags, questions })
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
