//! The bounds on input. All are counts, never clocks, so a source gets the same answer everywhere.

/// The length of the longest source that is distilled: 1 MiB.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// How many declarations and macro blocks may enclose one another.
pub(crate) const MAX_NESTING: usize = 64;

/// Longer names and doc lines are clipped. Every member carries a copy of its parent's name, so
/// without this the result could grow with the square of the input.
pub(crate) const MAX_LABEL_CHARS: usize = 200;

/// The parser steps allowed for a source, its macro blocks included.
pub(crate) fn parse_steps(source: &str) -> usize {
    100_000 + 8 * source.len()
}
