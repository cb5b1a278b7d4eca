//! What a file is for, by the general rules of [`RepoPath`] and by the habits of each stack.

use pitcrew_agent_core::RepoPath;

use crate::source::Syntax;
use crate::stacks::STACKS;
use crate::{conventions, tools};

/// Whether the file's name says that it is source code.
pub fn is_source(path: &RepoPath) -> bool {
    path.is_source() || Syntax::of(path).is_some()
}

/// Whether the file's name or a folder's suggests that it belongs to tests.
pub fn is_test(path: &RepoPath) -> bool {
    by_stack(path).unwrap_or_else(|| path.is_test())
}

/// Whether the file serves only tests. This is stricter than [`is_test`], since `src/fixtures.py`
/// may be the very code that is fixed.
pub fn is_test_code(path: &RepoPath) -> bool {
    by_stack(path).unwrap_or_else(|| path.is_test_code())
}

/// Whether an edit of the file can keep tests from running without any sign in their source.
pub fn selects_tests(path: &RepoPath) -> bool {
    conventions::all(|it| it.test_selectors).any(|name| tools::matches(name, path.file_name()))
}

fn by_stack(path: &RepoPath) -> Option<bool> {
    STACKS.iter().find_map(|stack| (stack.conventions.is_test_code)(path))
}

/// Whether the file's path suggests that it sets up or alters a database.
pub fn is_migration(path: &RepoPath) -> bool {
    let text = path.as_str().to_lowercase();
    let has_word =
        ["migrat", "alembic/", "db/schema", "changelog/"].iter().any(|it| text.contains(it));
    (has_word || ["sql", "prisma"].contains(&path.extension()))
        && !is_test_code(path)
        && path.extension() != "md"
}
