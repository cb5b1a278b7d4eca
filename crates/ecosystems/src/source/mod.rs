//! Tests, skips and assertions in source code.

pub(crate) struct Syntax {}
