//! The bounds on input. All are counts, never clocks, so a source gets the same answer everywhere.

use std::collections::HashSet;

use crate::{Error, grammar::Grammar};

/// The length of the longest source that is distilled: 1 MiB.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// How many declarations and macro blocks may enclose one another.
pub(crate) const MAX_NESTING: usize = 64;

/// How many brackets may be open at once. They are counted before parsing, those in strings and
/// comments too, so this is far above the depth of real code.
const MAX_OPEN_BRACKETS: usize = 4_096;

/// How many widths of indentation a file may have where they mean nesting. With a few more open at
/// once, Python's lexer outgrows its buffer and aborts the process.
const MAX_INDENTS: usize = 256;

/// Longer names and doc lines are clipped. Every member carries a copy of its parent's name, so
/// without this the result could grow with the square of the input.
pub(crate) const MAX_LABEL_CHARS: usize = 200;

/// Refuses what can be refused without parsing.
pub(crate) fn admit(grammar: &Grammar, source: &str) -> Result<(), Error> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::TooLarge { bytes: source.len(), limit: MAX_SOURCE_BYTES });
    }
    let mut line = 1;
    let mut open = 0_usize;
    for byte in source.bytes() {
        match byte {
            b'\n' => line += 1,
            b'(' | b'[' | b'{' => open += 1,
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        if open > MAX_OPEN_BRACKETS {
            return Err(Error::TooDeep { line, limit: MAX_OPEN_BRACKETS });
        }
    }
    if grammar.is_indented { admit_indents(source) } else { Ok(()) }
}

fn admit_indents(source: &str) -> Result<(), Error> {
    let mut widths = HashSet::new();
    for (line, text) in (1..).zip(source.lines()) {
        let indent = text.bytes().take_while(u8::is_ascii_whitespace);
        widths.insert(indent.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum::<usize>());
        if widths.len() > MAX_INDENTS {
            return Err(Error::TooDeep { line, limit: MAX_INDENTS });
        }
    }
    Ok(())
}

/// The parser steps allowed for a source, its macro blocks included.
pub(crate) fn parse_steps(source: &str) -> usize {
    100_000 + 8 * source.len()
}

/// The stack reserved for parsing a source. Tree-sitter recurses at most once for each token, and
/// only the pages it touches take memory.
pub(crate) fn stack_bytes(source: &str) -> usize {
    (1 << 20) + 256 * source.len()
}
