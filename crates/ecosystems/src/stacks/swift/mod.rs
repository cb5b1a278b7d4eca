//! Swift.

use pitcrew_distiller::Language;

use crate::source::Syntax;

pub(super) const SYNTAX: &[Syntax] =
    &[Syntax::new(&["swift"], Language::Swift, include_str!("swift.scm"))];
