//! Starts the merge or the rebase that a sync needs next.

use gix::ObjectId;

use super::Syncer;
use crate::base::{Incoming, Position};
use crate::refs::{Refs, Tip};
use crate::{Edit, Error};

/// The user's config must not change what these commands do.
const CONFIG: &[&str] = &[
    "merge.autoStash=false",
    // A new file follows its folder to a new name, which is no conflict.
    "merge.directoryRenames=true",
    "rebase.autoSquash=false",
    "rebase.autoStash=false",
    "rebase.forkPoint=false",
    // It would move the branches of other tickets.
    "rebase.updateRefs=false",
];

impl Syncer<'_> {
    /// Starts to bring in the next commit that the branch lacks, and says whether there was one.
    pub(super) fn bring_in_next(&mut self) -> Result<bool, Error> {
        self.require_branch()?;
        let refs = self.refs()?;
        let head = Position::of(&refs, &self.sandbox)?.head;
        if !self.pending.put_back.is_empty() || self.has_base(&refs, head) {
            return Ok(false);
        }
        if let Some(pushed) = self.pushed_by_others(&refs, head)? {
            self.merge(&refs, pushed.commit, &pushed.name)?;
            return Ok(true);
        }

        if let Some(moved) = self.worktrees.past_merged_parent(&refs, &self.sandbox)? {
            let parent = &self.sandbox.base;
            let base = &moved.base;
            self.warnings.push(format!("{parent} is merged, so the base is now {base}"));
            self.sandbox = moved;
        }
        let position = Position::of(&refs, &self.sandbox)?;
        if position.base.is_none() {
            let ticket = self.key.to_string();
            let base = self.sandbox.base.clone();
            return Err(Error::BaseGone { ticket, base });
        }
        let Some(incoming) = position.incoming(&refs) else {
            self.sandbox.synced_commit = Some(position.fork.to_string());
            return Ok(false);
        };
        self.pending.incoming = Some((incoming.tip.commit.to_string(), head.to_string()));
        if !self.pending.is_rebase && !self.may_merge(&refs, &incoming)? {
            self.pending.is_rebase = true;
            self.warnings.push(format!(
                "{} lacks commits that the branch was built on, so it is rebased and not merged",
                incoming.tip.name
            ));
        }
        if self.pending.is_rebase {
            self.rebase(&refs, &position, incoming.tip.commit)?;
        } else {
            self.merge_base(&refs, &position, &incoming)?;
        }
        Ok(true)
    }

    /// Whether the merge or rebase of the base has been made. A person may have aborted it instead.
    fn has_base(&self, refs: &Refs, head: ObjectId) -> bool {
        self.pending.incoming.as_ref().is_some_and(|(base, before)| {
            head != *before && base.parse().is_ok_and(|base| refs.reaches(head, base))
        })
    }

    /// The ticket's branch on the remote, if it has commits that the branch here has never had.
    fn pushed_by_others(&self, refs: &Refs, head: ObjectId) -> Result<Option<Tip>, Error> {
        let pushed = refs.pushed(&self.sandbox.branch).filter(|it| !refs.reaches(head, it.commit));
        let Some(pushed) = pushed else { return Ok(None) };
        let is_rewritten_here =
            self.git.reflog(&self.sandbox.branch)?.has_held(refs, pushed.commit);
        Ok((!is_rewritten_here).then_some(pushed))
    }

    /// Whether the incoming base may be merged, or needs a rebase.
    ///
    /// Merging a base that replaces an older one takes the old base's lines out, but leaves its
    /// commits in the history. If those commits were merged somewhere later, git would think that
    /// their lines had been removed on purpose. So they must be merged already.
    fn may_merge(&self, refs: &Refs, Incoming { tip, replaced }: &Incoming) -> Result<bool, Error> {
        let Some(fork) = *replaced else { return Ok(true) };
        let mut former = self.sandbox.former_bases.iter();
        Ok(former.any(|base| base.is_merged && fork == base.commit)
            || self.worktrees.is_merged(refs, fork, tip.commit)?)
    }

    fn merge_base(
        &mut self,
        refs: &Refs,
        position: &Position,
        Incoming { tip, replaced }: &Incoming,
    ) -> Result<(), Error> {
        let Some(fork) = *replaced else { return self.merge(refs, tip.commit, &tip.name) };
        // Newer commits of the default branch would likewise lose their lines and stay in the
        // history.
        if position.is_ahead_of(refs, tip.commit) {
            return Err(Error::ParentBehind(tip.name.clone()));
        }
        // Git is told that the base follows the fork, so that it merges from there. It would
        // otherwise take the old base's lines for the ticket's, and find conflicts in them.
        let message = format!("Record that {} replaces {}", tip.name, fork.to_hex_with_len(10));
        let content = refs.tree_of(tip.commit)?;
        let joined = self.git.users_commit(&self.tree, &content, &[tip.commit, fork], &message)?;
        self.merge(refs, joined, &tip.name)
    }

    fn merge(&mut self, refs: &Refs, commit: ObjectId, name: &str) -> Result<(), Error> {
        let head = Position::of(refs, &self.sandbox)?.head;
        let shared = refs.merge_base(head, commit);
        let shared = shared.ok_or_else(|| Error::UnknownCommit(name.to_owned()))?;
        let from = refs.tree_of(shared)?;
        let to = refs.tree_of(commit)?;
        let touched = self.snapshots.changed_paths(&from, &to)?;
        let added = self.snapshots.added_paths(&refs.tree_of(head)?, &to)?;
        let has_set_aside = self.make_room(Some(&touched), added)?;

        let message = format!("--message=Merge {name} into {}", self.sandbox.branch);
        let options = ["merge", "--quiet", "--ff", "--commit", "--no-squash", "--no-edit"];
        let commit = commit.to_string();
        let merge = [&options[..], &[&message, &commit]].concat();
        match self.run_until_conflict(&merge) {
            // Git may need a file that the base does not touch, as when the branch has renamed one.
            Err(_) if !has_set_aside && self.make_room(None, Vec::new())? => {
                self.run_until_conflict(&merge)
            }
            merged => merged,
        }
    }

    fn rebase(&mut self, refs: &Refs, position: &Position, onto: ObjectId) -> Result<(), Error> {
        let content = refs.tree_of(onto)?;
        let mut foreign = position.foreign_commits(refs, &self.sandbox);
        foreign.retain(|commit| !refs.reaches(onto, *commit));
        // Git replays every commit that `upstream` lacks, so that must have all commits that are
        // not the ticket's own.
        let upstream = if foreign.is_empty() {
            onto
        } else {
            foreign.insert(0, onto);
            self.git.private_commit(&self.tree, &content, &foreign, "Not the ticket's own")?
        };
        let onto = onto.to_string();
        let upstream = upstream.to_string();

        // One commit of the branch may add a file that a later one removes again.
        let range = format!("{upstream}..HEAD");
        let log = ["log", "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=A"];
        let replayed = self.git.run(&self.tree, &[&log[..], &[&range, "--"]].concat())?;
        let mut added = self.snapshots.added_paths(&refs.tree_of(position.head)?, &content)?;
        added.extend(replayed.split_terminator('\0').map(str::to_owned));
        // On a second try, the edits in merge commits have been set aside already.
        let is_first_try = !std::mem::replace(&mut self.pending.has_begun_rebase, true);
        let edits = if is_first_try { self.edits_in_merges(refs, &range)? } else { Vec::new() };
        self.make_room(None, added)?;
        if !edits.is_empty() {
            self.pending.set_aside.splice(..0, edits);
            self.save()?;
            let warning = "edits that were part of a merge commit are now uncommitted work";
            self.warnings.push(warning.to_owned());
        }
        self.run_until_conflict(&["rebase", "--quiet", "--merge", "--onto", &onto, &upstream])
    }

    /// A rebase drops merge commits, with whatever was edited in them. This gives a commit for each
    /// such edit, apart from resolved conflicts, which the rebase meets again.
    fn edits_in_merges(&self, refs: &Refs, range: &str) -> Result<Vec<String>, Error> {
        let list = ["rev-list", "--merges", "--parents", "--reverse", range, "--"];
        let mut edits = Vec::new();
        for line in self.git.run(&self.tree, &list)?.lines() {
            let commits = Vec::from_iter(line.split(' ').filter_map(|id| id.parse().ok()));
            let [merge, ours, theirs] = commits[..] else { continue };
            let (automatic, conflicts) = self.git.merge_tree(&self.tree, ours, theirs)?;
            let made = refs.tree_of(merge)?;
            let resolved = conflicts.iter().map(|file| (file.as_str(), Edit::From(&made)));
            let unedited = self.snapshots.edited(&automatic, resolved)?;
            if unedited != made {
                let before = self.git.private_commit(&self.tree, &unedited, &[], "A merge")?;
                let edit =
                    self.git.private_commit(&self.tree, &made, &[before], "Edits in a merge")?;
                edits.push(edit.to_string());
            }
        }
        Ok(edits)
    }

    /// Runs a git command that may stop at conflicts, which is no error.
    pub(super) fn run_until_conflict(&self, arguments: &[&str]) -> Result<(), Error> {
        match self.git.run_with(&self.tree, CONFIG, arguments) {
            Err(error) if self.unmerged()?.is_empty() => Err(error),
            _ => Ok(()),
        }
    }
}
