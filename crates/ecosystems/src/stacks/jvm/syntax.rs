//! How tests look in Java and Kotlin.

use pitcrew_distiller::Language;

use crate::source::Syntax;

pub(super) const SYNTAX: &[Syntax] = &[
    Syntax::new(&["java"], Language::Java, include_str!("java.scm")),
    Syntax::new(&["kt", "kts"], Language::Kotlin, include_str!("kotlin.scm")),
];
