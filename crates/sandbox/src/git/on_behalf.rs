//! A coder's git commands that write the shared `.git`, which a confined process cannot.

use std::path::Path;
use std::process::Output;

use super::Git;
use super::launch::Launch;
use crate::tree::pointer;
use crate::{Error, Tree};

const GITLINK_MODE: &str = "160000";

impl Git {
    /// Runs `arguments` in `folder` of `tree`, with the hooks in `hooks`. A failure of git's own is output.
    pub(crate) fn on_behalf(
        &self,
        (tree, folder): (&Tree, &Path),
        (arguments, input): (&[&str], &str),
        hooks: &Path,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Output, Error> {
        self.refuse_nested_repository(tree)?;
        let config = [&*format!("core.hooksPath={}", hooks.display())];
        let launch =
            Launch { tree, folder, config: &config, arguments, input, must_stop: Some(must_stop) };
        let mut seen = None;
        let result = self.watch(&launch, |output| seen = Some(output.clone()));
        seen.ok_or_else(|| result.err().unwrap_or_else(|| launch.failure("it gave no output")))
    }

    /// Git looks into a tracked repository with that one's own config, which a coder can write.
    fn refuse_nested_repository(&self, tree: &Tree) -> Result<(), Error> {
        let index = self.run(tree, &["ls-files", "-z", "--stage"])?;
        let links = index
            .split('\0')
            .filter_map(|entry| Some(entry.strip_prefix(GITLINK_MODE)?.split_once('\t')?.1));
        let mut folders = links.map(|path| tree.path.join(path));
        let is_foreign = |folder: &std::path::PathBuf| {
            let git_dir = pointer(folder).and_then(|git_dir| dunce::canonicalize(git_dir).ok());
            git_dir.is_some_and(|git_dir| !git_dir.starts_with(&self.repo.common_dir))
        };
        folders.find(is_foreign).map_or(Ok(()), |folder| Err(Error::NestedRepository(folder)))
    }
}
