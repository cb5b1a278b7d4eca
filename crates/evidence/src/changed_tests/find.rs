//! Finds the tests that a change adds or edits.

use std::collections::HashSet;

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::{Declaration, declarations};
use pitcrew_ecosystems::source::{Content, Item, Kind, Outline};

use crate::links::{Links, ReportedTest};

/// A test in the source that is new or edited, with its results.
pub(crate) struct EditedTest {
    pub(crate) declaration: Declaration,
    /// Whether the base has no test of its name in the changed files.
    pub(crate) is_new: bool,
    pub(crate) links: Links,
}

/// The new tests of `change`, and then the edited ones. Their results among `tests` get their
/// places. A test that is only moved, indented or commented on is neither.
pub(crate) fn in_change(change: &[FileChange], tests: &mut [ReportedTest<'_>]) -> Vec<EditedTest> {
    let sources = || change.iter().filter(|file| file.path.is_source());
    let mut old_code = HashSet::new();
    let mut old_names = HashSet::new();
    for file in sources() {
        let outline = Outline::of(file.moved_from.as_ref().unwrap_or(&file.path), file.old_text());
        for test in whole_tests(&outline) {
            old_code.insert(code_of(test, &outline));
            old_names.insert((&file.path, test.path.last().cloned()));
        }
    }

    let mut edited = Vec::new();
    for file in sources() {
        let outline = Outline::of(&file.path, file.new_text());
        let mut changed = whole_tests(&outline)
            .filter(|test| !old_code.contains(&code_of(test, &outline)))
            .peekable();
        if changed.peek().is_none() {
            continue;
        }
        let declared = declarations(&file.path, file.new_text());
        for test in changed {
            let is_it = |it: &&Declaration| it.line == test.line && it.path == test.path;
            let Some(declaration) = declared.iter().find(is_it).cloned() else { continue };
            let mut links = Links::default();
            links.add(&declaration, &declared, tests);
            // Only a result shows that a computed title or a mixin's method is a test.
            if test.kind == Kind::PossibleTest && links.tests.is_empty() {
                continue;
            }
            for at in &links.tests {
                tests[*at].declared.get_or_insert_with(|| declaration.clone());
            }
            let is_new = !old_names.contains(&(&file.path, test.path.last().cloned()));
            edited.push(EditedTest { declaration, is_new, links });
        }
    }
    edited.sort_by_key(|test| !test.is_new);
    edited
}

/// Whether `change` adds something that old tests may take their cases from: a file of test data,
/// or lines outside any test, such as the rows of a table.
pub(super) fn adds_test_data(change: &[FileChange]) -> bool {
    let has_new_data = |file: &FileChange| {
        let outline = Outline::of(&file.path, file.new_text());
        let tests: Vec<_> = whole_tests(&outline).collect();
        let is_data = |(line, text): (usize, &str)| {
            !tests.iter().any(|test| test.lines.contains(&line))
                && text.contains(|c: char| c.is_ascii_digit() || c == '"' || c == '\'')
                && !["import", "from", "use ", "require("].iter().any(|it| text.contains(it))
        };
        !file.path.is_source() || file.added().any(is_data)
    };
    let is_test_code = |file: &&FileChange| RepoPath::is_test_code(&file.path);
    change.iter().filter(is_test_code).filter(|file| file.after.is_some()).any(has_new_data)
}

/// The tests of a file, without its suites and without the named parts of its tests.
fn whole_tests(outline: &Outline) -> impl Iterator<Item = &Item> {
    outline.items.iter().filter(|item| matches!(item.kind, Kind::Test | Kind::PossibleTest))
}

/// The code of `test`, without its comments and without all that a formatter may change.
fn code_of(test: &Item, outline: &Outline) -> String {
    let lines = test.lines.clone().filter(|line| outline.lines.content(*line) != Content::Comment);
    let characters = lines.flat_map(|line| outline.lines.text(line).chars());
    characters.filter(|c| !c.is_whitespace() && !"'\",;".contains(*c)).collect()
}
