//! Folders of log files, of which only the newest are kept.

use std::fs;
use std::path::{Path, PathBuf};

use pitcrew_sandbox::Repo;

const KEPT_LOGS: usize = 100;

/// The path for a new log in `folder`. The oldest ones there are removed.
pub(crate) fn new_log(folder: &Path, name: &str) -> PathBuf {
    let mut old: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    old.sort();
    // One that cannot be removed only takes up room.
    old.iter().rev().skip(KEPT_LOGS - 1).for_each(|log| _ = fs::remove_file(log));
    folder.join(format!("{}-{name}.log", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-%9f")))
}

/// The path for a text that a reply has no room for.
pub(crate) fn new_reply_file(repo: &Repo) -> PathBuf {
    new_log(&repo.state_dir().join("replies"), "reply")
}
