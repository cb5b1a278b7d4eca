//! TypeScript and TSX: two grammars, since `<T>value` is a cast in one and a tag in the other.

use super::ecmascript;
use crate::grammar::Grammar;

pub(super) static TYPESCRIPT: Grammar =
    ecmascript::dialect("typescript", &["ts", "mts", "cts"], || {
        tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
    });

pub(super) static TSX: Grammar =
    ecmascript::dialect("tsx", &["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into());
