//! How tests look in Python.

use pitcrew_distiller::Language;

use crate::source::Syntax;

pub(super) const SYNTAX: &[Syntax] =
    &[Syntax::new(&["py"], Language::Python, include_str!("python.scm"))
        .with_editing(&super::editing::EDITING)];
