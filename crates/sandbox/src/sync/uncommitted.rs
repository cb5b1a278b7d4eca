//! Keeps what is in no commit out of the way of a merge or rebase, and puts it back afterwards.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use gix::ObjectId;

use super::Syncer;
use crate::Error;
use crate::snapshots::{MARKS, Work};

/// This many paths fit on the command line of any system.
const PATHS_PER_COMMAND: usize = 200;

impl Syncer<'_> {
    /// Prepares the working tree for a merge or rebase that will add the paths in `added`.
    ///
    /// The uncommitted work is set aside, unless `touched` lists the files that git will change and
    /// the work is in other files. Returns whether it was set aside.
    pub(super) fn make_room(
        &mut self,
        touched: Option<&[String]>,
        mut added: Vec<String>,
    ) -> Result<bool, Error> {
        let snapshots = self.snapshots.clone();
        self.widen_sparse_checkout()?;
        let work = snapshots.work()?;
        let committed = snapshots.refs().tree_of(work.head)?;
        let saved = self.back_up(&work)?;
        self.pending.start.get_or_insert((work.head.to_string(), work.content.clone()));

        let is_in_the_way = !work.is_committed()
            && (work.staged.is_some() || touched.is_none_or(|it| overlap(it, &work.changed)));
        if is_in_the_way {
            self.pending.set_aside.push(saved.to_string());
            if let Some(staged) = &work.staged {
                self.pending.staged_new_files.extend(snapshots.added_paths(&committed, staged)?);
            }
            self.note_marks(&work.changed)?;
            // A file that was taken out of the index, and is now ignored, comes back from the commit.
            added.extend(snapshots.added_paths(&work.content, &committed)?);
        }
        self.save()?;
        self.trash_ignored(&added)?;
        if is_in_the_way {
            work.replace_with(&committed)?;
            for (mark, files) in &self.pending.marked {
                self.mark(&format!("--no-{mark}"), files)?;
            }
            self.git.run(&self.tree, &["reset", "--quiet", "--mixed"])?;
        }
        Ok(is_in_the_way)
    }

    /// Trashes the ignored files that the rest of a stopped rebase would overwrite. The user may
    /// have written them while it was stopped.
    pub(super) fn make_room_to_replay(&mut self) -> Result<(), Error> {
        // The branch keeps its old commits until the rebase ends.
        let Some(branch) = self.refs()?.local(&self.sandbox.branch) else { return Ok(()) };
        let range = format!("HEAD..{}", branch.commit);
        let log = ["log", "--format=", "--name-only", "-z", "--no-renames", &range, "--"];
        let touched = self.git.run(&self.tree, &log)?;
        self.trash_ignored(&Vec::from_iter(touched.split_terminator('\0').map(str::to_owned)))
    }

    /// Trashes the ignored files that are in the way of what the snapshot `to` adds to `from`.
    pub(super) fn make_room_for(&mut self, from: &str, to: &str) -> Result<(), Error> {
        self.trash_ignored(&self.snapshots.added_paths(from, to)?)
    }

    /// Saves `work` under the backup ref, whose log keeps the earlier ones.
    pub(super) fn back_up(&self, work: &Work<'_>) -> Result<ObjectId, Error> {
        let saved = work.commit(&format!("The uncommitted work of {}", self.key))?;
        let update = ["update-ref", "--create-reflog", &self.backup_ref(), &saved.to_string()];
        self.git.run(&self.tree, &update).map(|_| saved)
    }

    /// Puts back the oldest work that is set aside, and says whether there was any.
    pub(super) fn put_back_next(&mut self) -> Result<bool, Error> {
        let Some(saved) = self.pending.set_aside.first().cloned() else { return Ok(false) };
        let content = self.refs()?.tree_of(saved.parse().map_err(Error::unreadable)?)?;
        if let Some(committed) = self.snapshots.head() {
            self.make_room_for(&committed, &content)?;
        }
        let pick = ["cherry-pick", "--no-commit", "--mainline=1", &saved];
        if self.run_until_conflict(&pick).is_err() {
            // The same files have been edited again. Git merges with those edits once they are staged.
            let work = self.snapshots.work()?;
            self.back_up(&work)?;
            self.stage(&work.changed)?;
            self.run_until_conflict(&pick)?;
        }
        self.pending.put_back.push(self.pending.set_aside.remove(0));
        self.save().map(|()| true)
    }

    /// Leaves the work that was put back unstaged, apart from the new files that were staged before.
    pub(super) fn unstage(&self) -> Result<(), Error> {
        if self.pending.put_back.is_empty() {
            return Ok(());
        }
        self.git.run(&self.tree, &["reset", "--quiet", "--mixed"])?;
        self.restore_index()
    }

    /// Stages the new files that were staged before, and gives files their marks back. An ignored
    /// file is part of the change only while it is staged.
    pub(super) fn restore_index(&self) -> Result<(), Error> {
        let mut files = self.pending.staged_new_files.clone();
        files.retain(|file| {
            self.tree.path.join(file).symlink_metadata().is_ok_and(|it| !it.is_dir())
        });
        self.stage(&files)?;
        self.pending
            .marked
            .iter()
            .try_for_each(|(mark, files)| self.mark(&format!("--{mark}"), files))
    }

    /// Records which of the `changed` files have a mark such as `skip-worktree`. The marks must
    /// come off during the sync: git neither merges into a marked file nor sees that its edits are
    /// gone.
    fn note_marks(&mut self, changed: &[String]) -> Result<(), Error> {
        let index = self.tree.open()?.index_or_empty().map_err(Error::unreadable)?;
        for file in changed {
            let flags = index.entry_by_path(file.as_str().into()).map(|entry| entry.flags);
            for (_, name) in
                MARKS.iter().filter(|(mark, _)| flags.is_some_and(|it| it.contains(*mark)))
            {
                self.pending.marked.entry((*name).to_owned()).or_default().push(file.clone());
            }
        }
        Ok(())
    }

    /// Sets or clears a mark on those of `files` that git tracks.
    fn mark(&self, option: &str, files: &[String]) -> Result<(), Error> {
        let index = self.tree.open()?.index_or_empty().map_err(Error::unreadable)?;
        let tracked =
            files.iter().filter(|file| index.entry_by_path(file.as_str().into()).is_some());
        let list: String = tracked.map(|file| format!("{file}\0")).collect();
        self.git.feed(&self.tree, &["update-index", option, "-z", "--stdin"], &list).map(drop)
    }

    /// The files that `git diff` lists with `options`. A submodule that is merely behind is not among them.
    pub(super) fn differing_files(&self, options: &[&str]) -> Result<BTreeSet<String>, Error> {
        let list = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=all"];
        let listed = self.git.run(&self.tree, &[&list[..], options].concat())?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Stages `files` as they are, or as deleted.
    pub(super) fn stage(&self, files: &[String]) -> Result<(), Error> {
        if files.is_empty() {
            return Ok(());
        }
        let list: String = files.iter().map(|file| format!("{file}\0")).collect();
        let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.git.feed(&self.tree, &update, &list).map(drop)
    }

    /// Moves to the trash the ignored files that are in the way of `added`. Git would overwrite
    /// them without a warning.
    fn trash_ignored(&mut self, added: &[String]) -> Result<(), Error> {
        let obstacle = |path: &String| {
            let is_obstacle = |place: &&Path| {
                let found = self.tree.path.join(place).symlink_metadata();
                found.is_ok_and(|it| *place == Path::new(path) || !it.is_dir())
            };
            let place = Path::new(path).ancestors().filter(is_obstacle).last()?;
            Some(format!(":(literal){}", place.display()))
        };
        let obstacles: Vec<_> = added.iter().filter_map(obstacle).collect();
        for places in obstacles.chunks(PATHS_PER_COMMAND) {
            let mut list =
                vec!["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
            list.extend(places.iter().map(String::as_str));
            let listed = self.git.run(&self.tree, &list)?;
            let ignored: Vec<_> = listed.split_terminator('\0').map(PathBuf::from).collect();
            self.trashed.extend(self.trash.discard_any_number(&ignored)?);
        }
        Ok(())
    }

    /// Adds the ticket's files to a sparse checkout. Git would otherwise take them out of the
    /// working tree.
    fn widen_sparse_checkout(&self) -> Result<(), Error> {
        if !self.snapshots.is_sparse() {
            return Ok(());
        }
        let fork = self.snapshots.fork(&self.sandbox)?;
        let now = self.snapshots.take()?;
        let is_by_folder = self.tree.is_set("core.sparseCheckoutCone")?;
        let pattern = |file: &String| match is_by_folder {
            true => file.rsplit_once('/').map(|(folder, _)| format!("{folder}\n")),
            false => Some(format!("/{}\n", crate::exclude::literal(file))),
        };
        let patterns: String =
            self.snapshots.changed_paths(&fork, &now)?.iter().filter_map(pattern).collect();
        if !patterns.is_empty() {
            self.git.feed(&self.tree, &["sparse-checkout", "add", "--stdin"], &patterns)?;
        }
        Ok(())
    }
}

/// Whether the two lists share a file, or one has a file where the other has a folder.
fn overlap(first: &[String], second: &[String]) -> bool {
    let covers = |outer: &[String], inner: &[String]| {
        let outer: HashSet<_> = outer.iter().map(Path::new).collect();
        inner.iter().any(|path| Path::new(path).ancestors().any(|it| outer.contains(it)))
    };
    covers(first, second) || covers(second, first)
}
