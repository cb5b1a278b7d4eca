//! Ruby.

use pitcrew_distiller::Language;

use crate::source::Syntax;

pub(super) const SYNTAX: &[Syntax] =
    &[Syntax::new(&["rb"], Language::Ruby, include_str!("ruby.scm"))];
