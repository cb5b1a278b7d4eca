//! Finds what has become of a test whose name is gone.
//!
//! Two tests of one function often differ only in their values, and tests of one file share their
//! set-up. So neither a like shape nor like lines make a successor. It must give the code the same
//! inputs, or else stand in the old test's place under nearly the same title.

use std::collections::HashSet;
use std::hash::Hash;
use std::rc::Rc;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::source::folded;

use super::MAX_RENAMES;
use super::content::{Content, Line};
use super::test_cases::TestCase;
use super::test_file::TestFile;
use super::tokens::Token;

/// Words of titles that say nothing about a test.
const FILLERS: &[&str] = &["and", "for", "should", "test", "that", "the", "when", "with"];
/// Two titles that share this many words are about the same thing, however long they are.
const TELLING_WORDS: usize = 3;
/// Two tests do not check this many of the same examples by chance.
const TELLING_EXAMPLES: usize = 3;
/// How many other values, such as a label, may stand among those of one line in a table's row.
const MAX_EXTRA_VALUES: usize = 3;

type Pair<'t, 'a> = (&'t TestCase<'a>, &'t TestCase<'a>);

/// Pairs the tests that have left `file` with their successors, which are taken out of `arrivals`.
/// Returns the pairs, and the tests that have no successor.
pub(super) fn pair<'t, 'a>(
    file: &'t TestFile<'a>,
    new_tests: &mut Vec<&'t TestCase<'a>>,
) -> (Vec<Pair<'t, 'a>>, Vec<&'t TestCase<'a>>) {
    type Rule<'r, 'a> = &'r dyn Fn(&TestCase<'a>, &TestCase<'a>) -> bool;
    // The surer rules go first, so that a guess never takes the successor of another test.
    let rules: [(usize, Rule<'_, 'a>); 6] = [
        (usize::MAX, &|gone, new| gone.name == new.name),
        (MAX_RENAMES, &|gone, new| !gone.body.is_empty() && gone.body == new.body),
        (MAX_RENAMES, &|gone, new| has_same_inputs(gone.content(), new.content())),
        (MAX_RENAMES, &|gone, new| has_most_lines(gone.content(), new.content())),
        (MAX_RENAMES, &|gone, new| has_same_examples(gone.content(), new.content())),
        (MAX_RENAMES, &|gone, new| is_retitled(gone, new) && file.is_in_place(gone, new)),
    ];
    let mut pairs = Vec::new();
    let mut unpaired = file.gone_tests();
    for (limit, is_successor) in rules {
        unpaired.retain(|gone| {
            let found = new_tests.iter().take(limit).position(|new| is_successor(gone, new));
            pairs.extend(found.map(|index| (*gone, new_tests.remove(index))));
            found.is_none()
        });
    }
    (pairs, unpaired)
}

/// It makes all the same calls on mostly the same data, whatever it now expects of them.
fn has_same_inputs<'a>(gone: &Content<'a>, new: &Content<'a>) -> bool {
    let calls = Overlap::of(gone.calls(), new.calls());
    if calls.all == 0 || !calls.is_all() {
        return false;
    }
    let data = gone.lines.iter().filter(|line| !line.is_check).flat_map(Line::values);
    Overlap::of(data, new.tokens().filter_map(Token::value)).is_half()
}

/// It keeps half of the lines, half of those that check, and most of the calls.
fn has_most_lines<'a>(gone: &Content<'a>, new: &Content<'a>) -> bool {
    let share = |is_wanted: fn(&Line<'a>) -> bool| {
        let wanted = gone.lines.iter().filter(|line| is_wanted(line));
        Overlap::of(wanted.map(|line| &line.tokens), new.lines.iter().map(|line| &line.tokens))
    };
    let lines = share(Line::is_telling);
    lines.kept > 0
        && lines.is_half()
        && share(|line| line.is_check).is_half()
        && Overlap::of(gone.calls(), new.calls()).is_most()
}

/// It checks all the same inputs and results, as it does after the code under test was renamed.
fn has_same_examples<'a>(gone: &Content<'a>, new: &Content<'a>) -> bool {
    let examples = |content: &Content<'a>| {
        let checks = content.lines.iter().filter(|line| line.is_check);
        Vec::from_iter(checks.map(|line| Vec::from_iter(line.values())).filter(|it| it.len() > 1))
    };
    let shared = Overlap::of(examples(gone).into_iter(), examples(new).into_iter());
    shared.is_all() && shared.all >= TELLING_EXAMPLES
}

/// Its title says nearly the same, apart from numbers.
///
/// The name of the code under test counts for nothing, because all its tests may have that.
fn is_retitled<'a>(gone: &TestCase<'a>, new: &TestCase<'a>) -> bool {
    let code: HashSet<_> = gone.content().callees().flat_map(title_words).collect();
    let own_words = |title| title_words(title).filter(|word| !code.contains(word));
    let own = Overlap::of(own_words(gone.name), own_words(new.name));
    if own.kept == 0 {
        return false;
    }
    if Overlap::of(gone.content().callees(), new.content().callees()).is_half()
        && (own.is_most() || own.kept >= TELLING_WORDS)
    {
        return true;
    }
    // The body may be written anew if the title has only gained words, or only lost some.
    let is_within = |short, long| {
        let words = Overlap::of(title_words(short), title_words(long));
        words.kept > 1 && words.is_all()
    };
    is_within(gone.name, new.name) || is_within(new.name, gone.name)
}

/// The words of a title or an identifier, in lower case.
fn title_words(title: &str) -> impl Iterator<Item = String> {
    let mut spaced = String::new();
    for letter in title.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let words: Vec<_> = spaced.split(|c: char| !c.is_alphabetic()).map(folded).collect();
    words.into_iter().filter(|word| word.len() > 2 && !FILLERS.contains(&word.as_str()))
}

/// The tests of a change into which others may have been folded.
pub(super) struct Tables<'a>(Vec<Table<'a>>);

/// One test, followed by the lines that its file has gained outside any test.
struct Table<'a> {
    path: &'a RepoPath,
    /// The values on the lines that its file has gained.
    added_values: Rc<HashSet<&'a str>>,
    words: HashSet<&'a str>,
    values: Vec<&'a str>,
}

impl<'a> Tables<'a> {
    pub(super) fn of(files: &[TestFile<'a>]) -> Self {
        let mut tables = Vec::new();
        for file in files {
            let outside = Content::of_lines(file.new, file.added_outside_tests());
            let added = Content::of_lines(file.new, file.added_lines());
            let added_values = Rc::new(added.tokens().filter_map(Token::value).collect());
            for test in file.possible_tables() {
                let tokens = || test.content().tokens().chain(outside.tokens());
                tables.push(Table {
                    path: &file.change.path,
                    added_values: Rc::clone(&added_values),
                    words: tokens().filter_map(Token::word).collect(),
                    values: tokens().filter_map(Token::value).collect(),
                });
            }
        }
        Self(tables)
    }

    /// Whether one test names all that `gone` called, and has the values of each of its lines.
    pub(super) fn hold(&self, gone: &TestCase<'a>, path: &RepoPath) -> bool {
        let content = gone.content();
        let rows = content.lines.iter().map(|line| Vec::from_iter(line.values()));
        let rows: Vec<_> = rows.filter(|row| !row.is_empty()).collect();
        // Without values, the cases of a test are the names that it uses.
        let names: Vec<_> = if rows.is_empty() {
            let telling = content.lines.iter().filter(|line| line.is_telling());
            telling.flat_map(|line| &line.tokens).filter_map(|token| token.word()).collect()
        } else {
            content.callees().collect()
        };
        let holds = |table: &Table<'a>| {
            // A test of another file may have had the same values all along.
            let has_gained = |value: &&str| table.added_values.contains(value);
            let is_meant =
                table.path == path || rows.is_empty() || rows.iter().flatten().any(has_gained);
            // A test that is now a function inside another one is never called.
            is_meant
                && !table.words.contains(gone.name)
                && names.iter().all(|name| table.words.contains(name))
                && rows.iter().all(|row| table.has_row(row))
        };
        !names.is_empty() && self.0.iter().any(holds)
    }
}

impl Table<'_> {
    /// Whether all of these values stand close together.
    fn has_row(&self, row: &[&str]) -> bool {
        let width = (row.len() + MAX_EXTRA_VALUES).min(self.values.len()).max(1);
        self.values.windows(width).any(|near| row.iter().all(|value| near.contains(value)))
    }
}

/// How many of an old test's distinct parts a new test has. If the old test has none, that counts
/// as all.
struct Overlap {
    kept: usize,
    all: usize,
}

impl Overlap {
    fn of<T: Eq + Hash>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> Self {
        let old: HashSet<T> = old.collect();
        let kept: HashSet<T> = new.filter(|part| old.contains(part)).collect();
        Self { kept: kept.len(), all: old.len() }
    }

    fn is_all(&self) -> bool {
        self.kept == self.all
    }

    fn is_most(&self) -> bool {
        self.is_all() || 2 * self.kept > self.all
    }

    fn is_half(&self) -> bool {
        2 * self.kept >= self.all
    }
}
