//! C++.

use super::c_family;
use crate::grammar::Grammar;

const EXTENSIONS: &[&str] = &["cpp", "cc", "cxx", "hpp", "hh", "hxx", "h"];

pub(super) static CPP: Grammar =
    c_family::dialect("cpp", EXTENSIONS, || tree_sitter_cpp::LANGUAGE.into());
