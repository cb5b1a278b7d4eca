//! Lets one run have a project's ports and databases to itself.
//!
//! Every run holds a shared lock, and one that must be alone holds the same lock exclusively. While
//! it waits for that, it holds a second lock which the others must pass, so that it gets its turn.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;
use std::{io, thread};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Waits for a turn among the runs that lock in `folder`, or until `gives_up`. The turn ends when the
/// file is dropped.
pub(crate) fn take(folder: &Path, is_alone: bool, gives_up: &dyn Fn() -> bool) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = |name: &str, try_lock: fn(&File) -> Result<(), TryLockError>| {
        let file = File::options().append(true).create(true).open(folder.join(name))?;
        while matches!(try_lock(&file), Err(TryLockError::WouldBlock)) && !gives_up() {
            thread::sleep(POLL_INTERVAL);
        }
        io::Result::Ok(file)
    };
    let _queue = lock("queue.lock", File::try_lock)?;
    lock("runs.lock", if is_alone { File::try_lock } else { File::try_lock_shared })
}
