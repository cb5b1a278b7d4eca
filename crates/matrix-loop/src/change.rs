//! The two snapshots that a change lies between.

use pitcrew_agent_core::{RepoPath, block};
use pitcrew_ecosystems::tools;
use pitcrew_sandbox::Edit;

use crate::{BuildLoop, Error, ids};

impl BuildLoop<'_> {
    /// What the change is measured from.
    pub(crate) fn base(&self) -> Result<String, Error> {
        match &self.ticket {
            Some(ticket) => Ok(self.snapshots.fork(&ticket.sandbox)?),
            None => self.ledger.baseline.clone().ok_or(Error::NoBatch),
        }
    }

    /// Refuses while a merge or the like has stopped halfway. The files then hold other people's
    /// work too, which must not be judged, restored or committed as part of the change.
    pub(crate) fn require_one_change(&self) -> Result<(), Error> {
        let sandbox = self.ticket.as_ref().map(|ticket| &ticket.sandbox);
        let Some(operation) = self.snapshots.interrupted(sandbox)? else { return Ok(()) };
        let remedy = match self.key() {
            Some(key) => format!("Resolve any conflicts, and `pitcrew sync {key}` finishes it."),
            None => format!(
                "Finish it with `git {operation} --continue`, after which a person takes the result as the starting point with `pitcrew allow --baseline`. Or run `git {operation} --abort`."
            ),
        };
        Err(Error::Interrupted { operation, remedy })
    }

    pub(crate) fn move_baseline(&mut self, snapshot: String) -> Result<(), Error> {
        self.snapshots.keep(&snapshot)?;
        self.ledger.baseline = Some(snapshot);
        Ok(())
    }

    /// The present content, without what the loop itself has put there.
    pub(crate) fn snapshot(&self) -> Result<String, Error> {
        let taken = self.snapshots.take()?;
        let has_own_files = !self.ledger.blocks.is_empty() || !self.ledger.by_products.is_empty();
        let base = has_own_files.then(|| self.base().ok()).flatten();
        let as_before = || base.as_deref().map_or(Edit::Remove, Edit::From);

        let store = [".mb", ".matrix"].into_iter().filter(|_| self.ticket.is_none());
        let mut edits: Vec<_> = store.map(|folder| (folder, Edit::Remove)).collect();
        for (path, digest) in &self.ledger.by_products {
            if self
                .snapshots
                .bytes(&taken, path)
                .is_some_and(|content| ids::sha256(content) == *digest)
            {
                edits.push((path, as_before()));
            }
        }
        for path in self.ledger.blocks.keys() {
            let Some(rest) =
                self.snapshots.bytes(&taken, path).and_then(|file| self.without_block(path, &file))
            else {
                continue;
            };
            let before =
                base.as_ref().and_then(|base| self.snapshots.bytes(base, path)).unwrap_or_default();
            edits.push((
                path,
                if block::split(&before).1 == rest { as_before() } else { Edit::Write(rest) },
            ));
        }
        Ok(self.snapshots.edited(&taken, edits)?)
    }

    /// `file` without its block, if that is one of ours. One that a coder has edited is a change.
    pub(crate) fn without_block(&self, path: &str, file: &[u8]) -> Option<Vec<u8>> {
        let (found, rest) = block::split(file);
        self.ledger.blocks.get(path)?.contains(&block_digest(found?)).then_some(rest)
    }
}

/// The same for a block that an editor has given other line endings.
pub(crate) fn block_digest(block: &[u8]) -> String {
    ids::short(&[&String::from_utf8_lossy(block).replace('\r', "")])
}

/// Whether the file at `path` is code that belongs in a commit, whoever or whatever has written it.
pub(crate) fn is_authored(path: &RepoPath) -> bool {
    (path.is_source() || path.extension() == "snap") && !is_generated(path.folder())
}

pub(crate) fn is_generated(folder: &str) -> bool {
    folder.split('/').any(tools::is_generated_folder)
}
