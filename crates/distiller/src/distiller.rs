//! The entry point.

use crate::{Error, Language, MAX_SOURCE_BYTES, Skeleton, text, walk};

/// Reduces source text to its declarations.
pub trait Distiller: Send + Sync {
    /// Returns the skeleton of `source`.
    ///
    /// A syntax error is not a failure: see [`Skeleton::unparsed`]. CRLF line ends and a byte order
    /// mark make no difference to the result.
    ///
    /// # Errors
    ///
    /// When `source` is past a limit on size, nesting or parse work.
    fn distill(&self, language: Language, source: &str) -> Result<Skeleton, Error>;
}

/// The [`Distiller`] built on tree-sitter grammars.
///
/// It keeps nothing between calls, so one value can serve any number of threads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TreeSitter {}

impl Distiller for TreeSitter {
    fn distill(&self, language: Language, source: &str) -> Result<Skeleton, Error> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(Error::TooLarge { bytes: source.len(), limit: MAX_SOURCE_BYTES });
        }
        walk::skeleton(language.grammar(), &text::normalize(source))
    }
}
