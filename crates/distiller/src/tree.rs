//! The bare syntax tree, for pitcrew's other crates. This is no part of the public API.

use std::{panic::resume_unwind, thread};

use tree_sitter::Tree;

use crate::{Error, Language, grammar::Grammar, limits, parser::Parser};

/// Parses all of `source` within the limits, and returns what `read` makes of the tree.
///
/// Positions are those of `source`, except that the tree may end one line break later.
#[doc(hidden)]
pub fn with_tree<T: Send>(
    language: Language,
    source: &str,
    read: impl FnOnce(&Tree) -> T + Send,
) -> Result<T, Error> {
    let grammar = language.grammar();
    within_limits(grammar, source, || {
        // Kotlin's lexer never returns from an annotation that the file ends in.
        let ended = format!("{source}\n");
        let mut spellings = grammar.spellings.iter().map(|spell| spell(&ended));
        let first = spellings.next().unwrap_or(ended.as_str().into());
        let parse = |spelling: &str| Parser::without_gaps(grammar, spelling)?.parse_file();
        let mut tree = parse(&first)?;
        while tree.root_node().has_error()
            && let Some(spelling) = spellings.find(|spelling| *spelling != first)
        {
            tree = parse(&spelling).ok().filter(|it| !it.root_node().has_error()).unwrap_or(tree);
        }
        Ok(read(&tree))
    })
}

/// Runs `work` on a stack that is large enough to parse `source`, unless a limit refuses `source`.
pub(crate) fn within_limits<T: Send>(
    grammar: &'static Grammar,
    source: &str,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    limits::admit(grammar, source)?;
    // Tree-sitter frees an ambiguous parse by recursion in C. On input such as `{a:{a:{a:…`
    // that would overflow the caller's stack and abort the process.
    let worker = thread::Builder::new().stack_size(limits::stack_bytes(source));
    thread::scope(|scope| {
        let worker =
            worker.spawn_scoped(scope, work).map_err(|error| Error::unavailable(grammar, error))?;
        worker.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}
