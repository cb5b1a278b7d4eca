//! C# on .NET.

use pitcrew_distiller::Language;

use super::Stack;
use crate::conventions::Conventions;
use crate::source::Syntax;

pub(super) const STACK: Stack =
    Stack { conventions: CONVENTIONS, ..Stack::with_syntax_only(SYNTAX) };

const CONVENTIONS: Conventions = Conventions { packages_by_folder: &["cs"], ..Conventions::NONE };

const SYNTAX: &[Syntax] = &[Syntax::new(&["cs"], Language::CSharp, include_str!("csharp.scm"))];
