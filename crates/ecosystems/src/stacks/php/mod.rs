//! PHP.

use pitcrew_distiller::Language;

use crate::source::Syntax;

pub(super) const SYNTAX: &[Syntax] =
    &[Syntax::new(&["php"], Language::Php, include_str!("php.scm"))];
