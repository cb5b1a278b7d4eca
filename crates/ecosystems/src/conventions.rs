//! The names and habits by which a stack's files and messages are recognised.

use crate::stacks::STACKS;

/// What one stack calls things.
#[non_exhaustive]
pub struct Conventions {
    /// The files that its package managers write.
    pub lockfiles: &'static [&'static str],
    /// How the names start of files that hold only the settings of a test runner, linter or compiler.
    pub check_settings: &'static [&'static str],
    /// How the names start of files that hold such settings among other things.
    pub shared_settings: &'static [&'static str],
    /// Those of the settings files that a tool obeys as soon as they exist, so that a new one can
    /// loosen a check.
    pub obeyed_at_once: &'static [&'static str],
    /// The extensions of languages in which a declaration belongs to its folder's package.
    pub packages_by_folder: &'static [&'static str],
    /// The names, without an extension, of files that stand for their folder.
    pub index_files: &'static [&'static str],
    /// The extensions of languages in which a caller cannot name a parameter.
    pub parameters_by_position: &'static [&'static str],
    /// What its tools print when they check nothing, each with the reason in pitcrew's words.
    pub(crate) refusals: &'static [(&'static str, &'static str)],
}

impl Conventions {
    pub(crate) const NONE: Self = Self {
        lockfiles: &[],
        check_settings: &[],
        shared_settings: &[],
        obeyed_at_once: &[],
        packages_by_folder: &[],
        index_files: &[],
        parameters_by_position: &[],
        refusals: &[],
    };
}

/// The entries of one list from every stack, as in `all(|it| it.lockfiles)`.
pub fn all<T: Copy + 'static>(list: fn(&Conventions) -> &'static [T]) -> impl Iterator<Item = T> {
    STACKS.iter().flat_map(move |stack| list(&stack.conventions)).copied()
}

/// Whether `name` is in that list of any stack.
pub fn has(list: fn(&Conventions) -> &'static [&'static str], name: &str) -> bool {
    all(list).any(|entry| entry == name)
}
