//! Compares two snapshots, and reads the files that differ.

use std::collections::HashMap;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::diff::tree::recorder::Change;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryMode;
use pitcrew_agent_core::{ChangeSet, FileChange, RepoPath};
use rayon::prelude::*;

use super::{Snapshots, blob, text};
use crate::Error;

const MAX_FILES: usize = 5000;
const MAX_TOTAL_BYTES: u64 = 256 << 20;

/// One file that differs, not yet read.
pub(super) struct Difference {
    pub(super) path: BString,
    moved_from: Option<BString>,
    pub(super) old: Option<ObjectId>,
    new: Option<(EntryMode, ObjectId)>,
}

impl Snapshots {
    /// What differs from one snapshot to another, in the order of its paths.
    pub fn changes(&self, from: &str, to: &str) -> Result<ChangeSet, Error> {
        let mut differences = self.differences(from, to)?;
        let ids =
            differences.iter().flat_map(|it| it.old.into_iter().chain(it.new.map(|(_, id)| id)));
        let sizes = ids.filter_map(|id| Some(self.repository.find_header(id).ok()?.size()));
        if differences.len() > MAX_FILES
            || sizes.filter(|size| *size <= super::MAX_FILE_BYTES).sum::<u64>() > MAX_TOTAL_BYTES
        {
            return Err(Error::ChangeTooLarge {
                files: MAX_FILES,
                mebibytes: (MAX_TOTAL_BYTES >> 20) as usize,
            });
        }
        if differences.iter().any(|it| it.old.is_none())
            && differences.iter().any(|it| it.new.is_none())
        {
            self.pair_moves(from, to, &mut differences)?;
        }

        let shared = self.repository.clone().into_sync();
        differences
            .par_iter()
            .map_init(|| shared.to_thread_local(), |repository, it| it.read(repository))
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    pub(super) fn differences(&self, from: &str, to: &str) -> Result<Vec<Difference>, Error> {
        let trees = [self.open(from)?, self.open(to)?];
        let mut recorder = gix::diff::tree::Recorder::default();
        let [from, to] =
            trees.each_ref().map(|tree| TreeRefIter::from_bytes(&tree.data, tree.id.kind()));
        gix::diff::tree(
            from,
            to,
            gix::diff::tree::State::default(),
            &self.repository.objects,
            &mut recorder,
        )
        .map_err(Error::unreadable)?;
        let difference = |change: Change| {
            let (path, mode, old, new) = match change {
                Change::Addition { path, entry_mode, oid, .. } => {
                    (path, entry_mode, None, Some(oid))
                }
                Change::Deletion { path, entry_mode, oid, .. } => {
                    (path, entry_mode, Some(oid), None)
                }
                Change::Modification { path, entry_mode, previous_oid, oid, .. } => {
                    (path, entry_mode, Some(previous_oid), Some(oid))
                }
            };
            (!mode.is_tree()).then(|| Difference {
                path,
                moved_from: None,
                old,
                new: new.map(|id| (mode, id)),
            })
        };
        let mut differences: Vec<_> = recorder.records.into_iter().filter_map(difference).collect();
        differences.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(differences)
    }

    /// Makes one difference of each deletion and addition that git takes for a move.
    fn pair_moves(
        &self,
        from: &str,
        to: &str,
        differences: &mut Vec<Difference>,
    ) -> Result<(), Error> {
        let listed = self.git.run(
            &self.tree,
            &["diff-tree", "-r", "-z", "--name-status", "-M", "--diff-filter=R", from, to],
        )?;
        let fields: Vec<&str> = listed.split('\0').collect();
        let targets: HashMap<_, _> = fields
            .as_chunks()
            .0
            .iter()
            .map(|&[_, old, new]| (old.as_bytes(), new.as_bytes()))
            .collect();
        let gone = differences.extract_if(.., |it| targets.contains_key(it.path.as_bytes()));
        let mut origins: HashMap<_, _> =
            gone.map(|old| (targets[old.path.as_bytes()], old)).collect();
        for new in differences.iter_mut() {
            if let Some(old) = origins.remove(new.path.as_bytes()) {
                new.old = old.old;
                new.moved_from = Some(old.path);
            }
        }
        // A new name that is not UTF-8 finds no match in git's list. Its old name stays a deletion.
        differences.extend(origins.into_values());
        Ok(())
    }
}

impl Difference {
    pub(super) fn is_repository(&self) -> bool {
        self.new.is_some_and(|(mode, _)| mode.is_commit())
    }

    fn read(&self, repository: &gix::Repository) -> Result<FileChange, Error> {
        let texts = [self.old, self.new.map(|(_, id)| id)]
            .map(|id| id.map(|id| blob(repository, id).map(text)));
        let is_repository = self.is_repository();
        let is_unread = texts[1] == Some(None) && !is_repository;
        let [before, after] = texts.map(|text| text.map(Option::unwrap_or_default));

        let mut change = FileChange::new(printable(&self.path)?, before, after);
        change.moved_from = self.moved_from.as_ref().map(printable).transpose()?;
        change.is_repository = is_repository;
        change.is_unread = is_unread;
        Ok(change)
    }
}

/// `name` with its control characters replaced, so that such a file is a change like any other.
fn printable(name: &BString) -> Result<RepoPath, Error> {
    RepoPath::new(name.to_string().replace(char::is_control, "\u{FFFD}"))
        .ok_or_else(|| Error::unreadable(format!("{name:?} is no path")))
}
