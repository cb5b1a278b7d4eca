//! C.

use super::c_family;
use crate::grammar::Grammar;

pub(super) static C: Grammar =
    c_family::dialect("c", &["c", "h"], || tree_sitter_c::LANGUAGE.into());
