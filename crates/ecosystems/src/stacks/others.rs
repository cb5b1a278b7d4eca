//! Languages for which pitcrew has no grammar, but whose tests look like those of one that it has.
//!
//! Such a file parses with errors. The calls that declare its tests are mostly found all the same,
//! and the outline says that it is partial.

use pitcrew_distiller::Language;

use super::Stack;
use crate::conventions::Conventions;
use crate::source::Syntax;

pub(super) const STACK: Stack =
    Stack { conventions: CONVENTIONS, ..Stack::with_syntax_only(SYNTAX) };

const CONVENTIONS: Conventions = Conventions {
    // A `skip` that is indented further stands under a condition.
    skip_lines: &[("bats", r"^(?: {1,4}|\t)skip\b")],
    is_test_code: |path| (path.extension() == "bats").then_some(true),
    ..Conventions::NONE
};

const SYNTAX: &[Syntax] = &[
    Syntax::new(&["dart", "lua"], Language::JavaScript, include_str!("javascript/javascript.scm")),
    Syntax::new(&["scala"], Language::Kotlin, include_str!("jvm/kotlin.scm")),
    Syntax::new(&["bats", "zig"], Language::Ruby, include_str!("ruby/ruby.scm")),
];
