//! JavaScript, with JSX.

use super::ecmascript;
use crate::grammar::Grammar;

pub(super) static JAVASCRIPT: Grammar =
    ecmascript::dialect("javascript", &["js", "jsx", "mjs", "cjs"], || {
        tree_sitter_javascript::LANGUAGE.into()
    });
