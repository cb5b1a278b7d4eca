//! PHP.

use pitcrew_distiller::Language;

use super::Stack;
use crate::source::Syntax;

pub(super) const STACK: Stack = Stack::with_syntax_only(SYNTAX);

const SYNTAX: &[Syntax] = &[Syntax::new(&["php"], Language::Php, include_str!("php.scm"))];
