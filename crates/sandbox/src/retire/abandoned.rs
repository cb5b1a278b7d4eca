//! Saves the uncommitted work of a ticket that is given up, and brings it back if the ticket is taken up again.

use std::path::Path;

use pitcrew_agent_core::TicketKey;

use crate::refs::{Refs, store};
use crate::{Error, Sandbox, Snapshots, SyncMode, Trash, Worktrees};

const ABANDONED: &str = "refs/pitcrew/abandoned";

impl Worktrees {
    /// Saves all that git sees in `sandbox` under a new ref, and gives its name. A sync or merge in
    /// progress is undone first, so that what is saved is the ticket's own work.
    #[doc(hidden)]
    pub fn save_abandoned(
        &self,
        key: &TicketKey,
        sandbox: &Sandbox,
        trash_folder: &Path,
    ) -> Result<String, Error> {
        let message = format!("The abandoned work of {key}");
        let saved = if sandbox.exists() {
            let snapshots = Snapshots::new(self.git.clone(), sandbox.tree())?;
            if snapshots.interrupted(Some(sandbox))?.is_some() {
                let trash = Trash::new(sandbox.tree().root()?, trash_folder.to_owned());
                self.sync(key, SyncMode::Abort, &trash)?;
            }
            snapshots.work()?.commit(&message)?.to_string()
        } else {
            let set_aside = sandbox.sync.as_ref().and_then(|sync| sync.set_aside.first().cloned());
            let tip = Refs::read(&self.git.repo)?.local(&sandbox.branch);
            set_aside
                .or(tip.map(|tip| tip.commit.to_string()))
                .unwrap_or(sandbox.base_commit.clone())
        };
        let name = format!("{ABANDONED}/{key}/{}", self.abandoned_refs(key)?.len() + 1);
        // The empty old value has git refuse to replace a ref.
        self.git.run(self.git.repo.checkout(), &["update-ref", &name, &saved, ""])?;
        Ok(name)
    }

    /// Restores the work that was last abandoned, if the new sandbox is on the commit that it was
    /// abandoned on. Returns a note for the user.
    pub(crate) fn take_up_abandoned(
        &self,
        key: &TicketKey,
        sandbox: &Sandbox,
    ) -> Result<Option<String>, Error> {
        let Some(name) = self.abandoned_refs(key)?.pop() else { return Ok(None) };
        let tree = sandbox.tree();
        let refs = Refs::in_tree(&tree)?;
        let [head, saved, parent] =
            ["HEAD", &name, &format!("{name}^")].map(|it| store::commit(&refs.repository, it));
        if head.zip(saved).is_none_or(|(head, saved)| refs.reaches(head, saved)) {
            return Ok(None);
        }
        if parent != head {
            return Ok(Some(format!("what was abandoned on another commit is in {name}")));
        }
        self.git.run(&tree, &["read-tree", "-m", "-u", "HEAD", &name])?;
        self.git.run(&tree, &["reset", "--quiet", "--mixed"])?;
        Ok(Some("the uncommitted work that was abandoned is back in the sandbox".to_owned()))
    }

    /// The refs with work of `key` that was abandoned, the oldest first.
    fn abandoned_refs(&self, key: &TicketKey) -> Result<Vec<String>, Error> {
        let prefix = format!("{ABANDONED}/{key}/");
        let mut names = store::names(&self.git.repo.checkout().open()?)?;
        names.retain(|name| name.starts_with(&prefix));
        names.sort_by_key(String::len);
        Ok(names)
    }
}
