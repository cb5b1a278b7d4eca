//! Tells which conflicts are still open, and finishes a git operation once none is.
//!
//! A conflict in a text file is resolved when its markers are gone, so the coder only edits files.
//! Any other conflict has no markers, and git leaves one side's file in place. That one is resolved
//! when the file is changed, removed or staged, so that calling twice never picks a side by chance.

use std::collections::BTreeMap;
use std::fs;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::{Mode, Stage};
use serde::Serialize;

use super::{Syncer, base_is_first};
use crate::Error;
use crate::operation::Operation;

/// The values of the attribute `merge` with which git writes markers.
const TEXT_DRIVERS: &[&str] = &["unspecified", "set", "text", "union"];

/// A file that the base and the ticket have both changed.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// From the top of the sandbox.
    pub path: String,
    /// What each side did.
    pub kind: ConflictKind,
    /// The lines at which its markers start.
    pub lines: Vec<usize>,
}

/// What each side did to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConflictKind {
    /// Both changed the same lines.
    Lines,
    /// Both changed a file that git cannot merge by lines, such as an image or a submodule.
    WholeFile,
    /// The base removed it, or has it under another name.
    NotInBase,
    /// The ticket removed it, or has it under another name.
    NotInTicket,
}

/// The two versions of a file that has a conflict in the index. Git calls them ours and theirs.
pub(super) type Sides = [Option<(Mode, ObjectId)>; 2];

impl Syncer<'_> {
    /// The conflicts that are left. If there is none, those that were resolved are staged.
    pub(super) fn open_conflicts(
        &self,
        operation: Option<Operation>,
    ) -> Result<Vec<Conflict>, Error> {
        let unmerged = self.unmerged()?;
        let mut open = Vec::new();
        for (path, sides) in &unmerged {
            open.extend(self.conflict(path, sides, base_is_first(operation))?);
        }
        // The coder may have staged a file with its markers in it, or have edited it since.
        let committed = self.snapshots.head().unwrap_or_default();
        let staged = self.pending.conflicts.iter().filter(|path| !unmerged.contains_key(*path));
        for path in staged.clone() {
            let lines = self.new_markers(path, self.snapshots.bytes(&committed, path).as_slice());
            if !lines.is_empty() {
                open.push(Conflict { path: path.clone(), kind: ConflictKind::Lines, lines });
            }
        }
        if open.is_empty() {
            let staged = staged.filter(|path| self.tree.path.join(path).is_file());
            self.stage(&Vec::from_iter(unmerged.keys().chain(staged).cloned()))?;
        }
        Ok(open)
    }

    /// Has git go on with `operation`, whose conflicts are resolved and staged.
    pub(super) fn go_on_with(&self, operation: Operation) -> Result<(), Error> {
        // A rebase goes on only from a clean tree. A merge leaves other edits uncommitted.
        if operation == Operation::Rebase {
            self.stage_tracked_files()?;
        }
        self.run_until_conflict(&[operation.subcommand(), "--continue"])
    }

    pub(super) fn unmerged(&self) -> Result<BTreeMap<String, Sides>, Error> {
        let index = self.tree.open()?.index_or_empty().map_err(Error::unreadable)?;
        let mut unmerged = BTreeMap::<String, Sides>::new();
        for entry in index.entries().iter().filter(|entry| entry.stage() != Stage::Unconflicted) {
            let [ours, theirs] = unmerged.entry(entry.path(&index).to_string()).or_default();
            match entry.stage() {
                Stage::Ours => *ours = Some((entry.mode, entry.id)),
                Stage::Theirs => *theirs = Some((entry.mode, entry.id)),
                Stage::Base | Stage::Unconflicted => {}
            }
        }
        Ok(unmerged)
    }

    /// The conflict in the unmerged file at `path`, unless it has been resolved.
    fn conflict(
        &self,
        path: &str,
        sides: &Sides,
        base_is_first: bool,
    ) -> Result<Option<Conflict>, Error> {
        let Ok(found) = self.tree.path.join(path).symlink_metadata() else { return Ok(None) };
        let is_file = |mode: Mode| mode == Mode::FILE || mode == Mode::FILE_EXECUTABLE;
        let files = sides.iter().flatten().filter(|(mode, _)| is_file(*mode));
        let contents: Vec<_> = files.filter_map(|(_, id)| self.snapshots.blob(*id)).collect();
        let lines = self.new_markers(path, &contents);

        let kind = match sides {
            _ if !lines.is_empty() => ConflictKind::Lines,
            [Some(_), Some(_)] if self.merges_by_lines(path, &contents)? => return Ok(None),
            [Some(_), Some(_)] => ConflictKind::WholeFile,
            [None, None] => return Ok(None),
            [first, _] if first.is_some() == base_is_first => ConflictKind::NotInTicket,
            _ => ConflictKind::NotInBase,
        };
        if kind != ConflictKind::Lines && found.is_file() {
            let now = self.git.run(&self.tree, &["hash-object", "--", path])?;
            if sides[0].or(sides[1]).is_some_and(|(_, left)| left.to_string() != now.trim()) {
                return Ok(None);
            }
        }
        Ok(Some(Conflict { path: path.to_owned(), kind, lines }))
    }

    fn merges_by_lines(&self, path: &str, contents: &[Vec<u8>]) -> Result<bool, Error> {
        if contents.len() < 2 || contents.iter().any(|content| content.contains(&0)) {
            return Ok(false);
        }
        let attribute = self.git.run(&self.tree, &["check-attr", "-z", "merge", "--", path])?;
        Ok(attribute.split('\0').nth(2).is_some_and(|driver| TEXT_DRIVERS.contains(&driver)))
    }

    /// Where conflicts start in the file at `path`, if it has more markers than the `originals` have.
    fn new_markers(&self, path: &str, originals: &[Vec<u8>]) -> Vec<usize> {
        let file = self.tree.path.join(path);
        let content = if file.is_symlink() { None } else { fs::read(file).ok() };
        let content = content.unwrap_or_default();
        let usual = |mark| originals.iter().map(|it| lines_starting(it, mark).len()).max();
        ["<<<<<<<", ">>>>>>>"]
            .into_iter()
            .map(|mark| (lines_starting(&content, mark), usual(mark).unwrap_or_default()))
            .find_map(|(lines, usual)| (lines.len() > usual).then_some(lines))
            .unwrap_or_default()
    }
}

fn lines_starting(content: &[u8], mark: &str) -> Vec<usize> {
    let numbered = (1..).zip(content.lines());
    numbered.filter(|(_, line)| line.starts_with_str(mark)).map(|(number, _)| number).collect()
}
