//! Ruby.

use pitcrew_distiller::Language;

use super::Stack;
use crate::conventions::Conventions;
use crate::source::Syntax;

pub(super) const STACK: Stack =
    Stack { conventions: CONVENTIONS, ..Stack::with_syntax_only(SYNTAX) };

const CONVENTIONS: Conventions = Conventions { lockfiles: &["Gemfile.lock"], ..Conventions::NONE };

const SYNTAX: &[Syntax] = &[Syntax::new(&["rb"], Language::Ruby, include_str!("ruby.scm"))];
