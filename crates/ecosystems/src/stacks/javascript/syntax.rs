use pitcrew_distiller::Language;

use crate::source::Syntax;

/// The three grammars name their nodes alike, so one query serves them all.
const QUERY: &str = include_str!("javascript.scm");

pub(super) const SYNTAX: &[Syntax] = &[
    Syntax::new(&["js", "jsx", "mjs", "cjs"], Language::JavaScript, QUERY),
    Syntax::new(&["ts", "mts", "cts"], Language::TypeScript, QUERY),
    Syntax::new(&["tsx"], Language::Tsx, QUERY),
];
