use crate::source::Syntax;

pub(super) const SYNTAX: &[Syntax] = &[];
