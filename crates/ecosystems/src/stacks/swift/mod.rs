//! Swift.

use pitcrew_distiller::Language;

use super::Stack;
use crate::source::Syntax;

pub(super) const STACK: Stack = Stack::with_syntax_only(SYNTAX);

const SYNTAX: &[Syntax] = &[Syntax::new(&["swift"], Language::Swift, include_str!("swift.scm"))];
