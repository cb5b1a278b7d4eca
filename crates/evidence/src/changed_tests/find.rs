//! Finds the tests that a change adds or edits.

use std::collections::HashSet;

use pitcrew_agent_core::FileChange;
use pitcrew_checks::{Declaration, declarations};
use pitcrew_ecosystems::conventions::is_import;
use pitcrew_ecosystems::paths::is_source;
use pitcrew_ecosystems::source::{Content, Item, Kind, Outline};

use crate::links::{Links, ReportedTest};

/// A test in the source that is new or edited, with its results.
pub(crate) struct EditedTest {
    pub(crate) declaration: Declaration,
    /// Whether the base has no test of its name and suites in its file.
    pub(crate) is_new: bool,
    pub(crate) links: Links,
}

/// The new tests of `change`, and then the edited ones. Their results among `tests` get their
/// places. A test that is only moved, indented or commented on is neither.
pub(crate) fn in_change(change: &[FileChange], tests: &mut [ReportedTest<'_>]) -> Vec<EditedTest> {
    let sources = || change.iter().filter(|file| is_source(&file.path));
    let mut old_code = HashSet::new();
    let mut old_names = HashSet::new();
    for file in sources() {
        let outline = Outline::of(file.moved_from.as_ref().unwrap_or(&file.path), file.old_text());
        for test in whole_tests(&outline) {
            old_code.insert(code_of(test, &outline));
            old_names.insert((&file.path, test.path.clone()));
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
            let is_new = !old_names.contains(&(&file.path, test.path.clone()));
            edited.push(EditedTest { declaration, is_new, links });
        }
    }
    edited.sort_by_key(|test| !test.is_new);
    edited
}

/// The lines of the tests that `file` adds or edits.
pub(crate) fn lines_in(file: &FileChange) -> Vec<usize> {
    let edited = in_change(std::slice::from_ref(file), &mut []);
    edited.iter().map(|test| test.declaration.line).collect()
}

/// Whether `file` has gained code outside its tests, such as a helper or the row of a table. An
/// import does not count, and nor does a line that only opens or closes a suite.
pub(crate) fn has_code_outside_tests(file: &FileChange) -> bool {
    let outline = Outline::of(&file.path, file.new_text());
    let is_of_item = |item: &Item, line: usize| match item.kind {
        Kind::Suite => item.line == line,
        _ => item.lines.contains(&line),
    };
    file.added().any(|(line, text)| {
        text.contains(char::is_alphanumeric)
            && !is_import(text)
            && outline.lines.content(line) != Content::Comment
            && !outline.items.iter().any(|item| is_of_item(item, line))
    })
}

/// The tests of a file, without its suites and without the named parts of its tests.
fn whole_tests(outline: &Outline) -> impl Iterator<Item = &Item> {
    outline.items.iter().filter(|item| matches!(item.kind, Kind::Test | Kind::PossibleTest))
}

/// The lines around `test` that it may take its cases from. A test with a computed title stands in a
/// loop, whose table is somewhere in its suite, or else in its file.
fn table_lines<'a>(test: &'a Item, outline: &'a Outline) -> impl Iterator<Item = usize> + 'a {
    let is_around = |it: &&Item| it.kind == Kind::Suite && it.lines.contains(&test.line);
    let suite = outline.items.iter().rfind(is_around);
    let around = suite.map_or(1..=outline.lines.iter().count(), |it| it.lines.clone());
    let is_in_loop = test.kind == Kind::PossibleTest || test.name().contains("${");
    let inner: Vec<_> = match is_in_loop {
        true => outline.items.iter().filter(|it| !is_around(it)).collect(),
        false => Vec::new(),
    };
    around.take_while(move |_| is_in_loop).filter(move |line| {
        !inner.iter().any(|it| it.lines.contains(line)) && !is_import(outline.lines.text(*line))
    })
}

/// The code of `test`, without its comments and without all that a formatter may change.
fn code_of(test: &Item, outline: &Outline) -> String {
    let lines = test.lines.clone().chain(table_lines(test, outline));
    let lines = lines.filter(|line| outline.lines.content(*line) != Content::Comment);
    let mut code = String::new();
    for line in lines {
        // Between quotes every character counts, but not which kind of quote it is.
        let mut is_quoted = false;
        for c in outline.lines.text(line).chars() {
            is_quoted ^= "'\"`".contains(c);
            match c {
                '\'' | '`' => code.push('"'),
                _ if is_quoted || !c.is_whitespace() && !",;".contains(c) => code.push(c),
                _ => {}
            }
        }
    }
    code
}
