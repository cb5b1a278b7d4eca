//! The entry point.

use std::{panic::resume_unwind, thread};

use crate::{Error, Language, Skeleton, grammar::Grammar, limits, text, walk};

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
        limits::admit(source)?;
        // Tree-sitter frees an ambiguous parse by recursion in C. On input such as `{a:{a:{a:…`
        // that would overflow the caller's stack and abort the process.
        let worker = thread::Builder::new().stack_size(limits::stack_bytes(source));
        thread::scope(|scope| {
            let work = || best_skeleton(language.grammar(), &text::normalize(source));
            let worker = worker
                .spawn_scoped(scope, work)
                .map_err(|error| Error::unavailable(language.grammar(), error))?;
            worker.join().unwrap_or_else(|panic| resume_unwind(panic))
        })
    }
}

fn best_skeleton(grammar: &'static Grammar, source: &str) -> Result<Skeleton, Error> {
    let skeleton = walk::skeleton(grammar, source, source)?;
    if !skeleton.unparsed.is_empty()
        && let Some(respelled) = (grammar.respell)(source)
        && let Ok(retry) = walk::skeleton(grammar, source, &respelled)
        && unparsed_lines(&retry) < unparsed_lines(&skeleton)
    {
        return Ok(retry);
    }
    Ok(skeleton)
}

fn unparsed_lines(skeleton: &Skeleton) -> usize {
    skeleton.unparsed.iter().map(|lines| lines.end() - lines.start() + 1).sum()
}
