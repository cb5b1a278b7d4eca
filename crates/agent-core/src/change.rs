use imara_diff::{Algorithm, Diff, InternedInput};

use crate::RepoPath;

/// All that differs between two states of a project.
pub type ChangeSet = Vec<FileChange>;

/// One file that was added, edited, moved or deleted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileChange {
    /// Where it is, or was if it is deleted.
    pub path: RepoPath,
    /// Where it was moved from.
    pub moved_from: Option<RepoPath>,
    /// Its text before, unless it is new.
    pub before: Option<String>,
    /// Its text now, unless it is deleted.
    pub after: Option<String>,
    /// Names its exact content and mode now.
    pub id: String,
    /// Whether it was too large to read, so that its texts are empty.
    pub is_unread: bool,
    added: Vec<bool>,
    removed: Vec<bool>,
}

impl FileChange {
    /// The change from one text to another. Line endings alone change no line.
    pub fn new(path: RepoPath, before: Option<String>, after: Option<String>) -> Self {
        let mut input = InternedInput::default();
        input.update_before(before.iter().flat_map(|text| text.lines()));
        input.update_after(after.iter().flat_map(|text| text.lines()));
        let diff = Diff::compute(Algorithm::Histogram, &input);
        let added = (0..input.after.len() as u32).map(|line| diff.is_added(line)).collect();
        let removed = (0..input.before.len() as u32).map(|line| diff.is_removed(line)).collect();
        Self {
            path,
            moved_from: None,
            before,
            after,
            id: String::new(),
            is_unread: false,
            added,
            removed,
        }
    }

    /// The text before, or none.
    pub fn old_text(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }

    /// The text now, or none.
    pub fn new_text(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    /// The lines that are new, numbered from 1 as they are now.
    pub fn added(&self) -> impl Iterator<Item = (usize, &str)> {
        marked(self.new_text(), &self.added)
    }

    /// The lines that are gone, numbered from 1 as they were.
    pub fn removed(&self) -> impl Iterator<Item = (usize, &str)> {
        marked(self.old_text(), &self.removed)
    }

    /// Its path, and the one it was moved from.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        [&self.path].into_iter().chain(&self.moved_from)
    }
}

fn marked<'a>(text: &'a str, marks: &'a [bool]) -> impl Iterator<Item = (usize, &'a str)> {
    (1..).zip(text.lines()).zip(marks).filter_map(|(line, &is_marked)| is_marked.then_some(line))
}
