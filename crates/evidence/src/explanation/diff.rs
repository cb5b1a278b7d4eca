//! The diff of a change, with what was found set beside the lines that it is about.

use std::collections::BTreeMap;
use std::ops::Range;

use pitcrew_agent_core::{FileChange, secret, text};
use pitcrew_ecosystems::paths::{is_source, is_test_code};
use serde::Serialize;

use super::Findings;

const CONTEXT_LINES: usize = 3;
/// A file is only named if its diff would take the page past this many changed lines.
const MAX_CHANGED_LINES: usize = 20_000;

#[derive(Debug, Serialize)]
pub(super) struct FileDiff {
    path: String,
    moved_from: Option<String>,
    is_deleted: bool,
    added: usize,
    removed: usize,
    /// Why its lines are not shown, if they are not.
    left_out: Option<&'static str>,
    blocks: Vec<Block>,
}

/// Lines that follow one another, and of which the same is true.
#[derive(Debug, Serialize)]
struct Block {
    kind: Kind,
    /// The number of the first line. For removed lines it is the one that they had.
    first: usize,
    lines: Vec<String>,
    /// What was found about a block of one line.
    remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Same,
    Added,
    Removed,
    /// It stands for unchanged lines that are not shown.
    Gap,
}

#[derive(Debug, Serialize)]
struct Remark {
    /// `untested`, `doubt` or `issue`.
    kind: &'static str,
    text: String,
}

/// The remarks on one file, by the number of their line.
type Remarks = BTreeMap<usize, Vec<Remark>>;

/// The product's code comes first, then its tests, and then all other files.
pub(super) fn of(change: &[FileChange], findings: Findings<'_>) -> Vec<FileDiff> {
    let mut files = Vec::from_iter(change);
    files.sort_by_key(|file| (!is_source(&file.path), is_test_code(&file.path)));
    let mut room = MAX_CHANGED_LINES;
    let diff = |file: &FileChange| {
        let added = file.added().count();
        let removed = file.removed().count();
        let left_out = why_left_out(file, added + removed > room);
        room -= if left_out.is_none() { added + removed } else { 0 };
        FileDiff {
            path: text::one_line(file.path.as_str()),
            moved_from: file.moved_from.as_ref().map(|it| text::one_line(it.as_str())),
            is_deleted: file.after.is_none(),
            added,
            removed,
            left_out,
            blocks: left_out.map_or_else(|| blocks(file, remarks(file, findings)), |_| Vec::new()),
        }
    };
    files.into_iter().map(diff).collect()
}

fn why_left_out(file: &FileChange, is_too_long: bool) -> Option<&'static str> {
    let is_binary = file.old_text().contains('\0') || file.new_text().contains('\0');
    match () {
        () if file.is_repository => Some("It is a repository of its own."),
        () if file.paths().any(|it| secret::is_credentials_file(it.as_str().as_ref())) => {
            Some("It may hold credentials.")
        }
        () if is_binary => Some("It is not text."),
        () if file.is_unread || is_too_long => Some("It is too long for this page."),
        () => None,
    }
}

fn remarks(file: &FileChange, findings: Findings<'_>) -> Remarks {
    let untested =
        findings.untested.iter().map(|it| ("untested", Some(&it.path), Some(it.line), &it.edit));
    let doubts = findings.doubts.iter().map(|it| ("doubt", it.path.as_ref(), it.line, &it.message));
    let issues = findings.issues.iter().map(|it| ("issue", it.path.as_ref(), it.line, &it.message));
    let mut remarks = Remarks::new();
    for (kind, path, line, text) in untested.chain(issues).chain(doubts) {
        if let Some(line) = line.filter(|_| path.is_some_and(|it| it == file.path.as_str())) {
            remarks.entry(line).or_default().push(Remark { kind, text: text.clone() });
        }
    }
    remarks
}

fn blocks(file: &FileChange, remarks: Remarks) -> Vec<Block> {
    let old = text::shown_lines(file.old_text());
    let new = text::shown_lines(file.new_text());
    let mut page = Blocks { new: &new, remarks, all: Vec::new() };
    // The number of the first line that is not yet dealt with.
    let mut next = 1;
    for (at, [removed, added]) in file.hunks().iter().enumerate() {
        page.add_unchanged(next..added.start, at > 0, true);
        page.push(Kind::Removed, &old, removed.clone(), Vec::new());
        page.add_present(Kind::Added, added.clone());
        next = added.end;
    }
    if !file.hunks().is_empty() {
        page.add_unchanged(next..new.len() + 1, true, false);
    }
    page.all
}

/// The blocks of one file, while they are being made.
struct Blocks<'a> {
    new: &'a [String],
    remarks: Remarks,
    all: Vec<Block>,
}

impl Blocks<'_> {
    /// Adds those of `lines` that are near the change above them, or near the one below.
    fn add_unchanged(&mut self, lines: Range<usize>, has_above: bool, has_below: bool) {
        let context = |is_wanted: bool| if is_wanted { CONTEXT_LINES } else { 0 };
        let gap = lines.start + context(has_above)..lines.end.saturating_sub(context(has_below));
        if gap.is_empty() {
            return self.add_present(Kind::Same, lines);
        }
        self.add_present(Kind::Same, lines.start..gap.start);
        if has_above && has_below {
            let lines = Vec::new();
            self.all.push(Block { kind: Kind::Gap, first: gap.start, lines, remarks: Vec::new() });
        }
        self.add_present(Kind::Same, gap.end..lines.end);
    }

    /// Adds `lines` of the new file. Each line with a remark gets a block of its own.
    fn add_present(&mut self, kind: Kind, lines: Range<usize>) {
        let mut next = lines.start;
        for (line, remarks) in Vec::from_iter(self.remarks.extract_if(lines.clone(), |_, _| true)) {
            self.push(kind, self.new, next..line, Vec::new());
            self.push(kind, self.new, line..line + 1, remarks);
            next = line + 1;
        }
        self.push(kind, self.new, next..lines.end, Vec::new());
    }

    fn push(&mut self, kind: Kind, file: &[String], lines: Range<usize>, remarks: Vec<Remark>) {
        if let Some(shown @ [_, ..]) = file.get(lines.start - 1..lines.end - 1) {
            self.all.push(Block { kind, first: lines.start, lines: shown.to_vec(), remarks });
        }
    }
}
