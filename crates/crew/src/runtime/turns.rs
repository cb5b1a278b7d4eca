//! Lets one run have a project's ports and databases to itself.
//!
//! Every run holds a shared lock, and one that must be alone holds the same lock exclusively. While
//! it waits for that, it holds a second lock which the other runs of checks must pass, so that it gets
//! its turn. Each run adds a byte to the first file, which shows the others that it has started.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::Duration;
use std::{io, thread};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How a run takes its turn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    /// It waits for all others to end, and keeps new ones waiting.
    Alone,
    /// It lets such a run go first.
    InQueue,
    /// It waits only while such a run is under way.
    AtOnce,
}

/// One run's turn. It ends when it is dropped.
pub(crate) struct Turn {
    file: File,
    was_first: bool,
    starts: u64,
}

impl Turn {
    /// Waits for a turn among the runs that lock in `folder`, or until `gives_up`.
    pub(crate) fn take(
        folder: &Path,
        manner: Manner,
        gives_up: &dyn Fn() -> bool,
    ) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let open = |name: &str| File::options().append(true).create(true).open(folder.join(name));
        let wait_for = |try_lock: &dyn Fn() -> Result<(), TryLockError>| {
            while matches!(try_lock(), Err(TryLockError::WouldBlock)) && !gives_up() {
                thread::sleep(POLL_INTERVAL);
            }
        };
        let queue = open("queue.lock")?;
        if manner != Manner::AtOnce {
            wait_for(&|| queue.try_lock());
        }
        let mut file = open("runs.lock")?;
        let was_first = file.try_lock().is_ok();
        if was_first {
            file.set_len(0)?;
        }
        file.write_all(b".")?;
        let starts = file.metadata()?.len();
        file.unlock()?;
        wait_for(&|| {
            if manner == Manner::Alone { file.try_lock() } else { file.try_lock_shared() }
        });
        Ok(Self { file, was_first, starts })
    }

    /// Whether another run may have been under way at any time so far.
    pub(crate) fn has_overlapped(&self) -> bool {
        !self.was_first || self.file.metadata().map_or(true, |it| it.len() != self.starts)
    }
}
