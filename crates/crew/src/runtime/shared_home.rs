//! The home folder of the shared install, from which a ticket's own install takes its caches.

use std::path::{Path, PathBuf};

use pitcrew_ecosystems::{quote, tools};

use crate::error::Error;
use crate::runtime::workspace::Workspace;

pub(crate) fn of(workspace: &Workspace) -> Result<PathBuf, Error> {
    let home = workspace.home.cache("base", &workspace.repo.state_dir()).ok_or(Error::NoHome)?;
    Ok(pitcrew_sandbox::real_path(&home))
}

/// The shell lines with which a ticket's install first copies the package managers' caches, and
/// the folders that it must read for that. The run does the copying because it is confined, and
/// the ticket's code may have left links in its home.
pub(crate) fn lend_caches(home: &Path) -> (String, Vec<PathBuf>) {
    let caches = tools::all(|tools| tools.install_caches);
    let caches = Vec::from_iter(caches.filter(|it| home.join(it).is_dir()));
    let line = |cache: &&&str| {
        let from = quote(&home.join(cache).to_string_lossy());
        format!(
            "(to=~/{cache}; [ -e \"$to\" ] || {{ mkdir -p \"${{to%/*}}\" && rm -rf \"$to.part\" && cp -Rp {from} \"$to.part\" && mv \"$to.part\" \"$to\"; }})\n"
        )
    };
    (caches.iter().map(line).collect(), caches.iter().map(|it| home.join(it)).collect())
}
