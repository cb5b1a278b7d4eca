//! How tests look in JavaScript and TypeScript.

use pitcrew_distiller::Language;

use super::editing::{JAVASCRIPT, TYPESCRIPT};
use crate::source::Syntax;

/// The three grammars name their nodes alike, so one query serves them all.
const QUERY: &str = include_str!("javascript.scm");

pub(super) const SYNTAX: &[Syntax] = &[
    Syntax::new(&["js", "jsx", "mjs", "cjs"], Language::JavaScript, QUERY)
        .with_editing(&JAVASCRIPT),
    Syntax::new(&["ts", "mts", "cts"], Language::TypeScript, QUERY).with_editing(&TYPESCRIPT),
    Syntax::new(&["tsx"], Language::Tsx, QUERY).with_editing(&TYPESCRIPT),
];
