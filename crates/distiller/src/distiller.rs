//! The entry point, which turns source text into a skeleton.
//!
//! 1. The source is checked against the limits, and parsed on a thread with a large enough stack.
//!    Some input would otherwise crash the parser, and the process with it.
//! 2. One walk over the tree makes a *draft*: the declarations, and a list of edits to the source.
//!    What is not edited is kept, so syntax that a language's table overlooks is never lost.
//! 3. If parts did not parse, the language's other *spellings* are tried. A spelling hides from the
//!    parser what it gets wrong, such as C's macros, and moves no byte. The draft with the fewest
//!    unparsed lines wins.
//! 4. The edited source is laid out densely, with one declaration to a line.

use crate::{
    Error, Language, Skeleton,
    draft::Draft,
    grammar::Grammar,
    layout, text,
    tree::within_limits,
    walk::{self, Purpose},
};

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
/// It keeps nothing between calls, so one value can serve any number of threads. Each call parses
/// on a short-lived thread of its own, whose stack is sized to the source, and waits for it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TreeSitter {}

impl Distiller for TreeSitter {
    fn distill(&self, language: Language, source: &str) -> Result<Skeleton, Error> {
        let grammar = language.grammar();
        with_draft(grammar, source, Purpose::Skeleton, |draft| Skeleton {
            text: layout::set(grammar, &draft.all_pieces()),
            symbols: draft.symbols(),
            unparsed: draft.unparsed,
        })
    }
}

/// Drafts `source` within the limits, and returns what `finish` makes of it.
pub(crate) fn with_draft<T: Send>(
    grammar: &'static Grammar,
    source: &str,
    purpose: Purpose,
    finish: impl FnOnce(Draft<'_>) -> T + Send,
) -> Result<T, Error> {
    within_limits(grammar, source, || {
        let mut source = text::normalize(source);
        // Kotlin's lexer never returns from an annotation that the file ends in.
        if !source.ends_with('\n') {
            source.to_mut().push('\n');
        }
        best_draft(grammar, &source, purpose).map(finish)
    })
}

/// The draft of the spelling that leaves the fewest lines unparsed.
fn best_draft<'s>(
    grammar: &'static Grammar,
    source: &'s str,
    purpose: Purpose,
) -> Result<Draft<'s>, Error> {
    let mut spellings = grammar.spellings.iter().map(|spell| spell(source));
    let first = spellings.next().unwrap_or(source.into());
    let mut best = walk::draft(grammar, source, &first, purpose)?;
    while !best.unparsed.is_empty()
        && let Some(spelling) = spellings.find(|spelling| *spelling != first)
    {
        if let Ok(draft) = walk::draft(grammar, source, &spelling, purpose)
            && unparsed_lines(&draft) < unparsed_lines(&best)
        {
            best = draft;
        }
    }
    Ok(best)
}

fn unparsed_lines(draft: &Draft<'_>) -> usize {
    draft.unparsed.iter().map(|lines| lines.end() - lines.start() + 1).sum()
}
