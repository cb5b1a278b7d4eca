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

const LFS_POINTER: &[u8] = b"version https://git-lfs.";

/// A file that the base and the ticket have both changed.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// The file's path from the top of the sandbox.
    pub path: String,
    /// What each side did.
    pub kind: ConflictKind,
    /// The lines at which its markers start.
    pub lines: Vec<usize>,
    /// For a submodule, the commit that the base has it at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_commit: Option<String>,
}

/// What each side did to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConflictKind {
    /// Both changed the same lines.
    Lines,
    /// Both changed a file that git cannot merge by lines, such as an image.
    WholeFile,
    /// Both moved a submodule.
    Submodule,
    /// Git has put one side's file here, since the other side has a folder in its place or has moved its folder.
    Displaced,
    /// The base removed it, or has it under another name.
    NotInBase,
    /// The ticket removed it, or has it under another name.
    NotInTicket,
}

/// The versions of a file that has a conflict in the index.
#[derive(Default)]
pub(super) struct Versions {
    has_ancestor: bool,
    /// Git calls them ours and theirs.
    sides: [Option<(Mode, ObjectId)>; 2],
}

impl Syncer<'_> {
    /// The conflicts that are still open. If none is, the resolved files are staged.
    pub(super) fn open_conflicts(
        &self,
        operation: Option<Operation>,
    ) -> Result<Vec<Conflict>, Error> {
        let unmerged = self.unmerged()?;
        let mut open = Vec::new();
        for (path, versions) in &unmerged {
            open.extend(self.conflict(path, versions, base_is_first(operation))?);
        }
        // The coder may have staged a file with its markers in it, or have edited it since.
        let committed = self.snapshots.head().unwrap_or_default();
        let staged = self.pending.conflicts.iter().filter(|path| !unmerged.contains_key(*path));
        for path in staged.clone() {
            let lines = self.new_markers(path, self.snapshots.bytes(&committed, path).as_slice());
            if !lines.is_empty() {
                open.push(Conflict {
                    path: path.clone(),
                    kind: ConflictKind::Lines,
                    lines,
                    base_commit: None,
                });
            }
        }
        if open.is_empty() {
            let staged = staged.filter(|path| self.tree.path.join(path).is_file());
            self.stage(&Vec::from_iter(unmerged.keys().chain(staged).cloned()))?;
        }
        Ok(open)
    }

    /// Has git go on with `operation`, whose conflicts are resolved and staged.
    pub(super) fn go_on_with(&mut self, operation: Operation) -> Result<(), Error> {
        if let Some(path) = self.unmerged()?.into_keys().next() {
            return Err(Error::Unresolved(path));
        }
        // A rebase goes on only from a clean tree. A merge leaves other edits uncommitted.
        if operation == Operation::Rebase {
            self.stage(&Vec::from_iter(self.differing_files(&[])?))?;
            self.make_room_to_replay()?;
        }
        let would_be_empty = !matches!(operation, Operation::Merge | Operation::Rebase)
            && self.git.run(&self.tree, &["diff", "--cached", "--name-only"])?.is_empty();
        let step = if would_be_empty { "--skip" } else { "--continue" };
        self.run_until_conflict(&[operation.subcommand(), step])
    }

    pub(super) fn unmerged(&self) -> Result<BTreeMap<String, Versions>, Error> {
        let index = self.tree.open()?.index_or_empty().map_err(Error::unreadable)?;
        let mut unmerged = BTreeMap::<String, Versions>::new();
        for entry in index.entries().iter().filter(|entry| entry.stage() != Stage::Unconflicted) {
            let versions = unmerged.entry(entry.path(&index).to_string()).or_default();
            match entry.stage() {
                Stage::Ours => versions.sides[0] = Some((entry.mode, entry.id)),
                Stage::Theirs => versions.sides[1] = Some((entry.mode, entry.id)),
                Stage::Base | Stage::Unconflicted => versions.has_ancestor = true,
            }
        }
        Ok(unmerged)
    }

    /// The conflict in the unmerged file at `path`, unless it has been resolved.
    fn conflict(
        &self,
        path: &str,
        Versions { has_ancestor, sides }: &Versions,
        base_is_first: bool,
    ) -> Result<Option<Conflict>, Error> {
        let file = self.tree.path.join(path);
        let Ok(found) = file.symlink_metadata() else { return Ok(None) };
        let is_file = |mode: Mode| mode == Mode::FILE || mode == Mode::FILE_EXECUTABLE;
        let files = sides.iter().flatten().filter(|(mode, _)| is_file(*mode));
        let contents: Vec<_> = files.filter_map(|(_, id)| self.snapshots.blob(*id)).collect();
        let mut lines = self.new_markers(path, &contents);
        // Git has merged two Git LFS pointers as text. No edit of that text gives the real file, so
        // one side is checked out.
        if !lines.is_empty() && contents.iter().any(|it| it.starts_with(LFS_POINTER)) {
            self.git
                .run(&self.tree, &["checkout", "--ours", "--", &format!(":(literal){path}")])?;
            lines.clear();
        }

        // Git names a file that has had to give way to a folder like `folder~HEAD`.
        let gave_way =
            path.rsplit_once('~').is_some_and(|(it, _)| self.tree.path.join(it).is_dir());
        let kind = match sides {
            _ if !lines.is_empty() => ConflictKind::Lines,
            [Some((Mode::COMMIT, _)), Some((Mode::COMMIT, _))] => ConflictKind::Submodule,
            [Some(_), Some(_)] if self.merges_by_lines(path, &contents)? => return Ok(None),
            [Some(_), Some(_)] => ConflictKind::WholeFile,
            [None, None] => return Ok(None),
            _ if !has_ancestor || gave_way => ConflictKind::Displaced,
            [first, _] if first.is_some() == base_is_first => ConflictKind::NotInTicket,
            _ => ConflictKind::NotInBase,
        };
        if kind != ConflictKind::Lines && found.is_file() {
            let now = self.git.run(&self.tree, &["hash-object", "--", path])?;
            if sides[0].or(sides[1]).is_some_and(|(_, left)| left != now.trim()) {
                return Ok(None);
            }
        }
        let of_base =
            sides[usize::from(!base_is_first)].filter(|_| kind == ConflictKind::Submodule);
        let base_commit = of_base.map(|(_, commit)| commit.to_string());
        Ok(Some(Conflict { path: path.to_owned(), kind, lines, base_commit }))
    }

    fn merges_by_lines(&self, path: &str, contents: &[Vec<u8>]) -> Result<bool, Error> {
        let is_text =
            |content: &Vec<u8>| !content.contains(&0) && !content.starts_with(LFS_POINTER);
        if contents.len() < 2 || !contents.iter().all(is_text) {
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
