//! Why a criterion has its state, and how that is said.

use std::path::Path;

use crate::table::{NO_LINKED_TEST, State};

/// Why a criterion has its state.
#[derive(Clone, Copy)]
pub(crate) enum Reason<'a> {
    Fails,
    FailsInCopy {
        log: &'a Path,
    },
    DoesNotLoad,
    /// The sentence says how it both fails and passes.
    Flaky(&'a str),
    /// The sentence says which stub its tests survived.
    Hollow(&'a str),
    /// Its test failed on the base, and the sentence says why no stub trial confirms that.
    FailedOnBaseOnly(&'a str),
    FailedOnBase,
    NotLoadedOnBase,
    PassesOnBase,
    NoControl {
        why: &'a str,
        log: &'a Path,
    },
    AsksForNoChange,
    /// A changed test that runs none of the changed functions.
    AboutOtherCode,
    Manual,
    Skipped,
    FilteredOut,
    NotReached,
    NoResults,
    Unlinked,
}

impl<'a> Reason<'a> {
    pub(crate) fn state(self) -> State {
        match self {
            Self::Fails | Self::FailsInCopy { .. } | Self::DoesNotLoad => State::Failing,
            Self::Flaky(_) => State::Flaky,
            Self::Hollow(_) => State::Hollow,
            Self::FailedOnBase | Self::FailedOnBaseOnly(_) => State::Proven,
            Self::NotLoadedOnBase => State::New,
            Self::PassesOnBase | Self::NoControl { .. } | Self::AsksForNoChange => State::Covered,
            Self::AboutOtherCode => State::Covered,
            Self::Manual => State::Manual,
            Self::Skipped | Self::FilteredOut | Self::NotReached => State::Missing,
            Self::NoResults | Self::Unlinked => State::Missing,
        }
    }

    /// The sentence that explains the state, if the state needs one.
    pub(crate) fn explanation(self) -> Option<String> {
        let sentence = match self {
            Self::Fails | Self::FailedOnBase | Self::NotLoadedOnBase | Self::Manual => return None,
            Self::NoControl { why, .. } => return Some(format!("There is no control run: {why}.")),
            Self::Flaky(sentence) | Self::Hollow(sentence) | Self::FailedOnBaseOnly(sentence) => {
                sentence
            }
            Self::FailsInCopy { .. } => {
                "Its test passes in the sandbox and fails on a clean copy of the change, so the commit would be broken."
            }
            Self::DoesNotLoad => {
                "Its test gave no result: it does not compile or load, or the run failed before it."
            }
            Self::PassesOnBase => "Its test passes without the change too.",
            Self::AsksForNoChange => "It asks for no change, and no test newly fails.",
            Self::AboutOtherCode => "Its test is about code that has not changed.",
            Self::Skipped => "Its test is skipped.",
            Self::FilteredOut => {
                "Its test did not run: the commands filter it out, or do not reach it."
            }
            Self::NotReached => "Its test did not run: a command may have failed before it.",
            Self::NoResults => {
                "The commands gave no result for any single test. That takes a known runner, or JUnit XML in the project or in $PITCREW_REPORTS."
            }
            Self::Unlinked => NO_LINKED_TEST,
        };
        Some(sentence.to_owned())
    }

    pub(crate) fn log(self) -> Option<&'a Path> {
        match self {
            Self::FailsInCopy { log } | Self::NoControl { log, .. } => Some(log),
            _ => None,
        }
    }
}
