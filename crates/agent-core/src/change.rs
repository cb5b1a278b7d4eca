//! A change as the files that differ, each with its text before and after.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Token};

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
    /// Whether it is now a repository of its own, such as a submodule.
    pub is_repository: bool,
    /// Whether it was too large to read, so that its texts are empty.
    pub is_unread: bool,
    added: Vec<(usize, String)>,
    removed: Vec<(usize, String)>,
    hunks: Vec<[Range<usize>; 2]>,
}

impl FileChange {
    /// The change from one text to another. Line endings alone change no line.
    pub fn new(path: RepoPath, before: Option<String>, after: Option<String>) -> Self {
        let old = before.as_deref().unwrap_or_default();
        let new = after.as_deref().unwrap_or_default();
        let start = shared_start(old, new);
        let first = 1 + old[..start].bytes().filter(|byte| *byte == b'\n').count();
        let mut input = InternedInput::default();
        input.update_before(old[start..].lines());
        input.update_after(new[start..].lines());
        let diff = Diff::compute(Algorithm::Histogram, &input);
        let marked = |tokens: &[Token], is_marked: fn(&Diff, u32) -> bool| {
            let lines = (0..).zip(tokens).filter(|(index, _)| is_marked(&diff, *index));
            lines
                .map(|(index, token)| (first + index as usize, input.interner[*token].to_owned()))
                .collect()
        };
        let added = marked(&input.after, Diff::is_added);
        let removed = marked(&input.before, Diff::is_removed);
        let numbered = |lines: Range<u32>| first + lines.start as usize..first + lines.end as usize;
        let hunks = diff.hunks().map(|hunk| [hunk.before, hunk.after].map(numbered)).collect();
        Self {
            path,
            moved_from: None,
            before,
            after,
            is_repository: false,
            is_unread: false,
            added,
            removed,
            hunks,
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
        self.added.iter().map(|(line, text)| (*line, text.as_str()))
    }

    /// The lines that are gone, numbered from 1 as they were.
    pub fn removed(&self) -> impl Iterator<Item = (usize, &str)> {
        self.removed.iter().map(|(line, text)| (*line, text.as_str()))
    }

    /// Each place that differs: the numbers of the lines that are gone, and of those that replace them.
    #[doc(hidden)]
    pub fn hunks(&self) -> &[[Range<usize>; 2]] {
        &self.hunks
    }

    /// Its path, and the one it was moved from.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        [&self.path].into_iter().chain(&self.moved_from)
    }
}

/// The length in bytes of the whole lines that both texts start with. Usually that is most of a
/// file.
fn shared_start(old: &str, new: &str) -> usize {
    const BLOCK: usize = 256;
    let blocks =
        old.as_bytes().as_chunks::<BLOCK>().0.iter().zip(new.as_bytes().as_chunks::<BLOCK>().0);
    let same = blocks.take_while(|(old, new)| old == new).count() * BLOCK;
    old.as_bytes()[..same].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1)
}
