//! The tests of one file, before and after a change.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_ecosystems::paths::is_test_code;
use pitcrew_ecosystems::source::{
    Content, Item, Kind, Mark, Outline, has_inline_tests, may_hold_tests,
};

use super::MAX_RENAMES;
use super::test_cases::TestCase;

/// Both versions of a file, parsed.
pub(super) struct Outlines<'a> {
    change: &'a FileChange,
    pub(super) old: Outline,
    pub(super) new: Outline,
}

pub(super) struct TestFile<'a> {
    pub(super) change: &'a FileChange,
    pub(super) before: Vec<TestCase<'a>>,
    pub(super) adds_assertion: bool,
    after: Vec<TestCase<'a>>,
    pub(super) old: &'a Outline,
    pub(super) new: &'a Outline,
    old_names: HashSet<&'a str>,
    /// The lines that the diff shows as new, trimmed, by their numbers.
    added: BTreeMap<usize, &'a str>,
    /// The lines that the diff shows as removed, in the same form.
    removed: BTreeMap<usize, &'a str>,
}

impl<'a> Outlines<'a> {
    /// Parses the file, unless it has no path at which a runner looks for tests.
    pub(super) fn of(change: &'a FileChange) -> Option<Self> {
        if !change.paths().any(may_hold_tests) {
            return None;
        }
        // Runners find tests by the names of their files.
        let is_found = |path: &RepoPath| {
            let name = path.file_name().to_lowercase();
            has_inline_tests(path) || name.contains("test") || name.contains("spec")
        };
        let old_path = change.moved_from.as_ref().unwrap_or(&change.path);
        let is_lost = is_found(old_path) && !is_found(&change.path);
        let new_text = if is_lost { "" } else { change.new_text() };
        let outline = |path, text| Outline::of(path, if may_hold_tests(path) { text } else { "" });
        let (old, new) = rayon::join(
            || outline(old_path, change.old_text()),
            || outline(&change.path, new_text),
        );
        Some(Self { change, old, new })
    }
}

impl<'a> TestFile<'a> {
    pub(super) fn new(Outlines { change, old, new }: &'a Outlines<'a>) -> Self {
        let before = TestCase::all_in(old);
        let trimmed =
            |(line, text): (usize, &'a str)| (line, text.trim_start_matches('\u{FEFF}').trim());
        Self {
            change,
            old_names: before.iter().map(|test| test.name).collect(),
            before,
            after: TestCase::all_in(new),
            adds_assertion: change.added().any(|(line, _)| new.assertions.contains(&line)),
            old,
            new,
            added: change.added().map(trimmed).collect(),
            removed: change.removed().map(trimmed).collect(),
        }
    }

    /// The tests whose names are new to this file.
    pub(super) fn new_tests(&self) -> Vec<&TestCase<'a>> {
        unmatched(&self.after, &self.before)
    }

    /// The tests whose names are no longer in this file.
    pub(super) fn gone_tests(&self) -> Vec<&TestCase<'a>> {
        unmatched(&self.before, &self.after)
    }

    /// Each test with what it has become. Tests of one name pair up in order, unless one is unchanged.
    pub(super) fn pairs(&self) -> Vec<(&TestCase<'a>, &TestCase<'a>)> {
        let mut by_name = HashMap::<&str, Vec<&TestCase<'a>>>::new();
        for new in &self.after {
            by_name.entry(new.name).or_default().push(new);
        }
        let mut pairs = Vec::new();
        for old in &self.before {
            let Some(namesakes) = by_name.get_mut(old.name).filter(|it| !it.is_empty()) else {
                continue;
            };
            let unchanged = namesakes.iter().take(MAX_RENAMES).position(|new| new.body == old.body);
            pairs.push((old, namesakes.remove(unchanged.unwrap_or(0))));
        }
        pairs
    }

    /// Whether `new` stands where `gone` stood: after the same one of the tests that are kept.
    pub(super) fn is_in_place(&self, gone: &TestCase<'_>, new: &TestCase<'_>) -> bool {
        let new_names: HashSet<_> = self.after.iter().map(|test| test.name).collect();
        let is_kept = |name: &&str| self.old_names.contains(name) && new_names.contains(name);
        let kept_above = |tests: &[TestCase<'a>], line: usize| {
            tests.iter().filter(|test| test.line < line).map(|test| test.name).rfind(is_kept)
        };
        std::ptr::eq(new.outline, self.new)
            && kept_above(&self.before, gone.line) == kept_above(&self.after, new.line)
    }

    /// The tests that may have taken in the cases of others, also those with computed titles.
    ///
    /// A table may stand outside its test, so a test need not have changed itself.
    pub(super) fn possible_tables(&self) -> Vec<TestCase<'a>> {
        let has_rows = self.added_outside_tests().next().is_some();
        // The other possible tests are those of a class that the runner may pass over.
        let runs = |it: &&Item| {
            it.kind == Kind::Test || it.kind == Kind::PossibleTest && it.name().starts_with("${")
        };
        let tests = self.new.items.iter().filter(runs);
        let changed =
            tests.filter(|it| has_rows || self.added.range(it.lines.clone()).next().is_some());
        changed.take(MAX_RENAMES).map(|item| TestCase::new(self.new, item)).collect()
    }

    pub(super) fn added_lines(&self) -> impl Iterator<Item = usize> {
        self.added.keys().copied()
    }

    /// The added lines of test code that lie in no test, such as helpers and tables.
    pub(super) fn added_outside_tests(&self) -> impl Iterator<Item = usize> {
        let is_outside = |line: &usize| {
            let mut around = self.new.items.iter().filter(|it| it.lines.contains(line));
            around.all(|it| it.kind == Kind::Suite)
        };
        let is_test_code = |line: &usize| is_test_line(&self.change.path, self.new, *line);
        self.added_lines().filter(is_outside).filter(is_test_code)
    }

    /// Whether the diff shows a line with this trimmed text as new.
    pub(super) fn adds_line(&self, text: &str) -> bool {
        self.added.values().any(|added| *added == text)
    }

    /// The lines of code that the file has both before and after.
    pub(super) fn unchanged_code(&self) -> impl Iterator<Item = &'a str> {
        let lines = (1..).zip(self.new.lines.iter());
        let is_test_code = |line: usize| is_test_line(&self.change.path, self.new, line);
        lines
            .filter(move |(line, (content, _))| {
                *content == Content::Code && !self.added.contains_key(line) && is_test_code(*line)
            })
            .map(|(_, (_, text))| text)
    }

    /// The marks on added lines, without those on lines that have only moved.
    pub(super) fn new_marks(&self) -> impl Iterator<Item = &Mark> {
        let moved: HashSet<&str> = self.removed.values().copied().collect();
        let is_new = move |line| self.added.get(&line).is_some_and(|text| !moved.contains(text));
        self.new.marks.iter().filter(move |mark| is_new(mark.line) && !self.had_mark(mark))
    }

    /// Whether the test that has `mark` had it before. The diff may give an old test's attributes to
    /// a new test above it, and call them added below.
    fn had_mark(&self, mark: &Mark) -> bool {
        let text = self.new.lines.text(mark.line);
        let count_in = |tests: &[TestCase<'a>], outline: &Outline, name: &str| {
            let is_on_it =
                |line: usize| tests.iter().any(|it| it.name == name && it.lines.contains(&line));
            outline
                .marks
                .iter()
                .filter(|it| outline.lines.text(it.line) == text && is_on_it(it.line))
                .count()
        };
        self.after.iter().find(|test| test.lines.contains(&mark.line)).is_some_and(|test| {
            count_in(&self.before, self.old, test.name)
                >= count_in(&self.after, self.new, test.name)
        })
    }

    /// Whether the same test had this mark before, with its condition in other words.
    ///
    /// A condition that is always true is no rewording.
    pub(super) fn is_reworded(&self, mark: &Mark) -> bool {
        let test_at = |tests: &[TestCase<'a>], line: usize| {
            tests.iter().find(|test| test.lines.contains(&line)).map(|test| test.name)
        };
        let Some(test) = test_at(&self.after, mark.line) else { return false };
        let Some((start, condition)) = self.new.lines.text(mark.line).split_once('(') else {
            return false;
        };
        let is_earlier_form = |old: &Mark| {
            let text = self.removed.get(&old.line).and_then(|text| text.split_once('('));
            old.kind == mark.kind
                && text.is_some_and(|(old_start, _)| old_start == start)
                && test_at(&self.before, old.line) == Some(test)
        };
        !has_word(&condition.to_lowercase(), "true") && self.old.marks.iter().any(is_earlier_form)
    }

    /// Whether a test that the base had too overlaps these lines of the new version.
    pub(super) fn has_old_test(&self, lines: &RangeInclusive<usize>) -> bool {
        let overlaps = |test: &TestCase<'_>| {
            test.lines.start() <= lines.end() && lines.start() <= test.lines.end()
        };
        self.after.iter().any(|test| overlaps(test) && self.old_names.contains(test.name))
    }

    pub(super) fn is_removed(&self, old_line: usize) -> bool {
        self.removed.contains_key(&old_line)
    }

    /// Whether one of this file's tests may still be there, although the parser did not find it.
    ///
    /// That happens in a file with a syntax error, and in the sketch of a file that a reviewer
    /// makes from a patch. Then the diff decides.
    pub(super) fn may_hide(&self, gone: &TestCase<'_>) -> bool {
        if !self.new.is_partial {
            return false;
        }
        if self.is_removed(gone.line) {
            // It may have been renamed.
            let kept = gone.lines.clone().filter(|line| !self.is_removed(*line));
            let kept = kept.map(|line| self.old.lines.text(line));
            let lines: Vec<_> = kept.chain(self.added.values().copied()).collect();
            return gone.is_mostly_in(&lines);
        }
        let has_lost_attribute = (*gone.lines.start()..gone.line).any(|line| self.is_removed(line));
        let name_line = self.old.lines.text(gone.line);
        let still_stands = |(content, text)| text == name_line && self.may_be_code(content);
        !has_lost_attribute && self.new.lines.iter().any(still_stands)
    }

    /// Whether `gone` may have come to a part of this file that did not parse.
    pub(super) fn may_have_gained(&self, gone: &TestCase<'_>) -> bool {
        let names_it = |(line, text): (&usize, &&str)| {
            has_word(text, gone.name) && self.may_be_code(self.new.lines.content(*line))
        };
        self.new.is_partial && self.added.iter().any(names_it)
    }

    /// A sketch may start in the middle of a string, so that its code is taken for strings.
    fn may_be_code(&self, content: Content) -> bool {
        content == Content::Code || content == Content::Literal && self.old.is_partial
    }
}

/// Whether a line serves tests. Where tests share a file with code, they have a module of their own.
pub(super) fn is_test_line(path: &RepoPath, outline: &Outline, line: usize) -> bool {
    let is_for_tests = |item: &Item| item.kind != Kind::Suite || item.name().contains("test");
    !has_inline_tests(path)
        || is_test_code(path)
        || outline.items.iter().any(|item| item.lines.contains(&line) && is_for_tests(item))
}

/// Those of `cases` that have no namesake left among `others`.
fn unmatched<'s, 'a>(cases: &'s [TestCase<'a>], others: &[TestCase<'a>]) -> Vec<&'s TestCase<'a>> {
    let mut namesakes_left = HashMap::<&str, usize>::new();
    for other in others {
        *namesakes_left.entry(other.name).or_default() += 1;
    }
    let mut unmatched = Vec::new();
    for case in cases {
        match namesakes_left.get_mut(case.name) {
            Some(left) if *left > 0 => *left -= 1,
            _ => unmatched.push(case),
        }
    }
    unmatched
}

/// Whether `name` is in `line`, and not as a part of a longer identifier.
pub(super) fn has_word(line: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(name).any(|(at, _)| {
        !line[..at].ends_with(is_word) && !line[at + name.len()..].starts_with(is_word)
    })
}
