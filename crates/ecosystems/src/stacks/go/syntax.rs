//! Go builds and reports tests by package, and a package is a folder.

use pitcrew_distiller::Language;

use crate::source::{ResultMatching, Syntax, folder_name, mentions};

pub(super) const SYNTAX: &[Syntax] = &[Syntax {
    result_matching: ResultMatching {
        is_named_by: |file, result| mentions(result, folder_name(file)),
        fails_as_a_whole: true,
        ..ResultMatching::BY_FILE_STEM
    },
    ..Syntax::new(&["go"], Language::Go, include_str!("go.scm"))
        .with_editing(&super::editing::EDITING)
}];
