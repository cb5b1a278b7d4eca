//! The entry point.

use std::{panic::resume_unwind, thread};

use crate::{
    Error, Language, Skeleton,
    draft::Draft,
    grammar::Grammar,
    layout, limits, text,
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
    limits::admit(grammar, source)?;
    // Tree-sitter frees an ambiguous parse by recursion in C. On input such as `{a:{a:{a:…`
    // that would overflow the caller's stack and abort the process.
    let worker = thread::Builder::new().stack_size(limits::stack_bytes(source));
    thread::scope(|scope| {
        let work = || {
            let mut source = text::normalize(source);
            // Kotlin's lexer never returns from an annotation that the file ends in.
            if !source.ends_with('\n') {
                source.to_mut().push('\n');
            }
            best_draft(grammar, &source, purpose).map(finish)
        };
        let worker =
            worker.spawn_scoped(scope, work).map_err(|error| Error::unavailable(grammar, error))?;
        worker.join().unwrap_or_else(|panic| resume_unwind(panic))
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
