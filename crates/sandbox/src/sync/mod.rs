//! Brings a ticket's base into its branch, and keeps the uncommitted work.
//!
//! 1. All work, committed or not, is saved under `refs/pitcrew/before-sync/KEY`, so that nothing is
//!    lost whatever happens next.
//! 2. Uncommitted work that is in git's way is set aside in a commit of its own. It is not stashed,
//!    because all worktrees share one list of stashes. Ignored files that git would overwrite go to
//!    the trash, since git gives no warning about those.
//! 3. What others have pushed to the ticket's own branch is merged first, so that the next push is
//!    accepted. Then the base is merged, or the branch is rebased onto it. A rebase is forced if
//!    the base has dropped commits that the branch was built on.
//! 4. The work that was set aside is put back, and is uncommitted again, so that a sync commits
//!    nothing that has not been checked.
//!
//! Steps 3 and 4 can stop at conflicts. The sandbox's record and git's own state then say how far
//! the sync has come, so the next call goes on from there. That also holds after a kill.

mod conflicts;
mod incoming;
mod uncommitted;

use std::collections::BTreeMap;
use std::time::Duration;

use pitcrew_agent_core::{RepoPath, TicketKey};
use serde::{Deserialize, Serialize};

pub use self::conflicts::{Conflict, ConflictKind};
use crate::operation::Operation;
use crate::refs::{Refs, store};
use crate::{Error, Git, Sandbox, Snapshots, Trash, Tree, Worktrees};

/// A sync is asked for in order to fetch, so it waits longer for that than `do` does.
const FETCH_DEADLINE: Duration = Duration::from_secs(180);

/// What [`Worktrees::sync`] is to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncMode {
    /// Merge the base, or go on with the sync that is in progress.
    #[default]
    Merge,
    /// Rebase onto the base, or go on with the sync that is in progress.
    Rebase,
    /// Undo the sync that is in progress.
    Abort,
}

/// How far a call of [`Worktrees::sync`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SyncStatus {
    /// The branch already had all of its base.
    UpToDate,
    /// The base has been brought in.
    Synced,
    /// The call is to be made again once the conflicts are resolved.
    Conflicts,
    /// The sandbox is as it was before the sync.
    Aborted,
}

/// What a call of [`Worktrees::sync`] did.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct SyncReport {
    /// How far the sync has come.
    pub status: SyncStatus,
    /// The ticket's base.
    pub base: String,
    /// Whether the sync rebases.
    pub rebase: bool,
    /// What is left to resolve.
    pub conflicts: Vec<Conflict>,
    /// Whether the upper side of each conflict is the base's, and the lower the ticket's.
    pub base_is_first: bool,
    /// Whether uncommitted work is out of the files until the sync is finished.
    pub work_is_set_aside: bool,
    /// The ignored files that went to the trash, since git would have overwritten them.
    pub trashed: Vec<RepoPath>,
    /// The ref that holds the sandbox as it was before this sync changed it.
    pub backup: String,
    /// What the user may not expect.
    pub warnings: Vec<String>,
}

/// A sync that has begun, as the sandbox's record keeps it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PendingSync {
    is_rebase: bool,
    has_begun_rebase: bool,
    /// The branch's commit, and the snapshot of its files, when the sync began.
    start: Option<(String, String)>,
    /// The commit of the base that is being brought in, and the branch's commit before that.
    incoming: Option<(String, String)>,
    /// Commits with uncommitted work that is yet to be put back, the oldest first.
    pub(crate) set_aside: Vec<String>,
    /// The commits whose work has been put back. That leaves their work staged.
    put_back: Vec<String>,
    /// The commit that was checked out when the last call stopped at conflicts.
    stopped_at: Option<String>,
    /// The new files that were staged, and are to be so again.
    staged_new_files: Vec<String>,
    /// The files that are to get a mark back, such as `skip-worktree`, by the name of the mark.
    marked: BTreeMap<String, Vec<String>>,
    /// The files that the last call reported as conflicts.
    conflicts: Vec<String>,
}

impl PendingSync {
    /// This sync as it continues in a sandbox whose folder was deleted and made again. The work
    /// that had been put back went with the folder, so it counts as set aside again.
    pub(crate) fn after_losing_files(mut self) -> Self {
        self.set_aside.splice(..0, std::mem::take(&mut self.put_back));
        Self { conflicts: Vec::new(), ..self }
    }
}

/// One call of a sync.
struct Syncer<'a> {
    worktrees: &'a Worktrees,
    git: &'a Git,
    key: &'a TicketKey,
    sandbox: Sandbox,
    tree: Tree,
    snapshots: Snapshots,
    trash: &'a Trash,
    pending: PendingSync,
    trashed: Vec<RepoPath>,
    warnings: Vec<String>,
}

impl Worktrees {
    /// Fetches, and brings the base into the sandbox of `key`. The ticket must have one.
    #[doc(hidden)]
    pub fn sync(
        &self,
        key: &TicketKey,
        mode: SyncMode,
        trash: &Trash,
    ) -> Result<SyncReport, Error> {
        let mut warnings = Vec::new();
        let is_fresh = self.recorded(key)?.is_some_and(|it| it.sync.is_none());
        if is_fresh && mode != SyncMode::Abort {
            self.fetch(Some(FETCH_DEADLINE), &mut warnings)?;
        }
        let worktrees = &self.locked()?;
        let sandbox = worktrees.recorded(key)?.filter(Sandbox::exists);
        let sandbox = sandbox.ok_or_else(|| Error::unreadable(format!("{key} has no sandbox")))?;
        let git = &worktrees.git;
        let tree = sandbox.tree();
        tree.refuse_own_drivers()?;

        let fresh = PendingSync { is_rebase: mode == SyncMode::Rebase, ..PendingSync::default() };
        let mut syncer = Syncer {
            snapshots: Snapshots::new(git.clone(), tree.clone())?,
            pending: sandbox.sync.clone().unwrap_or(fresh),
            trashed: Vec::new(),
            worktrees,
            git,
            key,
            sandbox,
            tree,
            trash,
            warnings,
        };
        if mode == SyncMode::Abort { syncer.abort() } else { syncer.run() }
    }
}

impl Syncer<'_> {
    fn run(&mut self) -> Result<SyncReport, Error> {
        let mut has_changed = self.sandbox.sync.is_some();
        loop {
            let operation = Operation::in_progress(&self.tree.open()?);
            let conflicts = self.open_conflicts(operation)?;
            if !conflicts.is_empty() {
                self.pending.conflicts = conflicts.iter().map(|it| it.path.clone()).collect();
                self.pending.stopped_at = self.snapshots.commit();
                self.save()?;
                let base_is_first = base_is_first(operation);
                let report = self.report(SyncStatus::Conflicts);
                return Ok(SyncReport { conflicts, base_is_first, ..report });
            }
            self.pending.conflicts.clear();

            if let Some(operation) = operation {
                self.go_on_with(operation)?;
            } else if !self.bring_in_next()? && !self.put_back_next()? {
                break;
            }
            has_changed = true;
        }
        self.finish()?;
        Ok(self.report(if has_changed { SyncStatus::Synced } else { SyncStatus::UpToDate }))
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.unstage()?;
        let old = self.sandbox.clone();
        if let Some((commit, _)) = self.pending.incoming.take() {
            self.sandbox.synced_commit = Some(commit);
        }
        let mut earlier = vec![old.base_commit.as_str(), old.last_base_commit()];
        earlier.extend(self.pending.start.as_ref().map(|(commit, _)| commit.as_str()));
        self.snapshots.fill_submodules(&self.sandbox, &earlier, &mut self.warnings)?;
        self.sandbox.sync = None;
        self.worktrees.record(self.key, &self.sandbox)
    }

    fn abort(&mut self) -> Result<SyncReport, Error> {
        let operation = Operation::in_progress(&self.tree.open()?);
        if operation.is_none() && self.sandbox.sync.is_none() {
            return Err(Error::NoSync);
        }
        let head = self.snapshots.commit();
        let started_at = self.pending.start.as_ref().map(|(commit, _)| commit.clone());
        let own_commits = [&started_at, &self.pending.stopped_at];
        if operation.is_none() && own_commits.iter().all(|it| it.is_some() && **it != head) {
            return Err(Error::CommittedDuringSync(self.key.to_string()));
        }
        let snapshots = self.snapshots.clone();
        let work = snapshots.work()?;
        self.back_up(&work)?;
        // The branch's own files come back first, and then those that the sync began with.
        let refs = self.refs()?;
        let committed = refs.local(&self.sandbox.branch).map(|tip| refs.tree_of(tip.commit));
        let at_start = self.pending.start.as_ref().map(|(_, content)| content.clone());
        for content in committed.transpose()?.into_iter().chain(at_start) {
            self.make_room_for(&work.content, &content)?;
        }
        if let Some(operation) = operation {
            // Git refuses to abort while a file that it has merged differs from the index. It
            // keeps the edits to other files, as long as those are not staged.
            let merged = self.differing_files(&["--cached"])?;
            let mut edited = self.differing_files(&[])?;
            edited.retain(|file| merged.contains(file));
            self.stage(&Vec::from_iter(edited))?;
            self.git.run(&self.tree, &[operation.subcommand(), "--abort"])?;
        }
        if let Some((commit, content)) = &self.pending.start {
            self.require_branch()?;
            self.snapshots.work()?.replace_with(content)?;
            self.git.run(&self.tree, &["reset", "--quiet", "--mixed", commit, "--"])?;
            self.restore_index()?;
        }
        self.pending.set_aside.clear();
        self.sandbox.sync = None;
        self.worktrees.record(self.key, &self.sandbox)?;
        Ok(self.report(SyncStatus::Aborted))
    }

    fn require_branch(&self) -> Result<(), Error> {
        if store::branch(&self.tree.open()?).as_ref() == Some(&self.sandbox.branch) {
            return Ok(());
        }
        Err(Error::OffBranch(self.sandbox.branch.clone()))
    }

    /// Records how far the sync has come. From then on it counts as in progress.
    fn save(&mut self) -> Result<(), Error> {
        self.sandbox.sync = Some(self.pending.clone());
        self.worktrees.record(self.key, &self.sandbox)
    }

    fn refs(&self) -> Result<Refs, Error> {
        Refs::in_tree(&self.tree)
    }

    fn backup_ref(&self) -> String {
        format!("refs/pitcrew/before-sync/{}", self.key)
    }

    fn report(&mut self, status: SyncStatus) -> SyncReport {
        SyncReport {
            status,
            base: self.sandbox.base.clone(),
            rebase: self.pending.is_rebase,
            conflicts: Vec::new(),
            base_is_first: false,
            work_is_set_aside: !self.pending.set_aside.is_empty(),
            trashed: std::mem::take(&mut self.trashed),
            backup: self.backup_ref(),
            warnings: std::mem::take(&mut self.warnings),
        }
    }
}

/// Whether git shows the base's side of a conflict first. It does when the ticket's work is applied
/// on top of the base: in a rebase, and when work is put back, which is no `operation`.
fn base_is_first(operation: Option<Operation>) -> bool {
    matches!(operation, None | Some(Operation::Rebase))
}
