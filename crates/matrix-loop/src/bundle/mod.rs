//! Matrix Builder's bundle: the files at the top of a project that fix its stack and its scope.

pub(crate) mod blueprint;
pub(crate) mod parse;
mod stacks;
