//! C# on .NET.

use pitcrew_distiller::Language;

use super::Stack;
use crate::source::Syntax;

pub(super) const STACK: Stack = Stack::with_syntax_only(SYNTAX);

const SYNTAX: &[Syntax] = &[Syntax::new(&["cs"], Language::CSharp, include_str!("csharp.scm"))];
