//! C# on .NET.

use pitcrew_distiller::Language;

use crate::source::Syntax;

pub(super) const SYNTAX: &[Syntax] =
    &[Syntax::new(&["cs"], Language::CSharp, include_str!("csharp.scm"))];
