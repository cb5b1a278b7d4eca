//! Runs a coder's git commands that write the shared `.git`, since a confined process cannot.

use std::path::Path;
use std::process::Output;

use super::Git;
use super::invocation::Invocation;
use crate::{Error, Tree};

const GITLINK_MODE: &str = "160000";

impl Git {
    /// Runs `arguments` in `folder` of `tree`, with the hooks in `hooks`. If git itself fails, that
    /// is returned as its output and not as an error.
    pub(crate) fn on_behalf(
        &self,
        tree: &Tree,
        folder: &Path,
        arguments: &[&str],
        input: &str,
        hooks: &Path,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Output, Error> {
        self.refuse_nested_repository(tree)?;
        tree.refuse_own_drivers()?;
        if matches!(arguments, ["stash", "pop" | "apply", ..]) {
            self.refuse_foreign_stash(tree)?;
        }
        let config = [&*format!("core.hooksPath={}", hooks.display())];
        let invocation = Invocation {
            folder,
            config: &config,
            input,
            must_stop: Some(must_stop),
            ..Invocation::new(tree, arguments)
        };
        let mut seen = None;
        let result = self.run_observed(&invocation, |output| seen = Some(output.clone()));
        seen.ok_or_else(|| result.err().unwrap_or_else(|| invocation.failure("it gave no output")))
    }

    /// Fails if the newest stash was made on another branch. All worktrees share one list of
    /// stashes, so it may be the user's.
    fn refuse_foreign_stash(&self, tree: &Tree) -> Result<(), Error> {
        let newest = self.run(tree, &["stash", "list", "-1", "--format=%gs"])?;
        let made_on = newest.split(':').next().and_then(|it| it.rsplit(' ').next());
        if newest.is_empty() || made_on == tree.facts()?.branch.as_deref() {
            Ok(())
        } else {
            Err(Error::ForeignStash)
        }
    }

    fn refuse_nested_repository(&self, tree: &Tree) -> Result<(), Error> {
        let index = self.run(tree, &["ls-files", "-z", "--stage"])?;
        let links = index
            .split('\0')
            .filter_map(|entry| Some(entry.strip_prefix(GITLINK_MODE)?.split_once('\t')?.1));
        self.refuse_foreign(links.map(|path| tree.path.join(path)))
    }
}
