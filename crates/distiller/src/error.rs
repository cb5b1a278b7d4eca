//! Why a source was refused.

use crate::grammar::Grammar;

/// A source that cannot be distilled. [`excerpt`](crate::excerpt) still works on it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source is longer than [`MAX_SOURCE_BYTES`](crate::MAX_SOURCE_BYTES).
    #[error("the source is {bytes} bytes long; the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// The length of the source.
        bytes: usize,
        /// The greatest length accepted.
        limit: usize,
    },
    /// Too many declarations, brackets or indented blocks enclose one another.
    #[error("the source nests too deeply at line {line}; the limit is {limit} levels")]
    #[non_exhaustive]
    TooDeep {
        /// Where the limit was passed, counted from 1.
        line: usize,
        /// The greatest depth accepted.
        limit: usize,
    },
    /// Parsing takes far more work than code of this length should.
    #[error("the source takes too much work to parse; the limit for its length is {limit} steps")]
    #[non_exhaustive]
    TooComplex {
        /// The steps allowed.
        limit: usize,
    },
    /// Not the source's fault: the system refused a thread, or the build links a grammar and a
    /// tree-sitter runtime that do not fit together.
    #[error("the {language} parser could not start: {reason}")]
    #[non_exhaustive]
    Unavailable {
        /// The [name](crate::Language::name) of the language.
        language: &'static str,
        /// What the system or tree-sitter reported.
        reason: String,
    },
}

impl Error {
    pub(crate) fn unavailable(grammar: &Grammar, reason: impl ToString) -> Self {
        Self::Unavailable { language: grammar.name, reason: reason.to_string() }
    }
}
