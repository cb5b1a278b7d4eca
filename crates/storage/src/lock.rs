//! An exclusive lock on a file, shared by threads and processes.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::Error;
use crate::atomic::make_parent;

/// How long to wait for a lock. This is longer than the slowest thing that is done under one, which
/// is a checkout of a large repository.
const TIMEOUT: Duration = Duration::from_secs(600);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// An exclusive lock between processes and threads. The system releases it when the holder drops
/// it or dies, so there is never a stale one to clean up.
#[derive(Debug)]
#[must_use = "the lock is released when it is dropped"]
pub struct Lock {
    file: File,
}

impl Lock {
    /// Waits for the lock that the file at `path` stands for.
    pub fn acquire(path: &Path) -> Result<Self, Error> {
        Self::within(path, TIMEOUT)
    }

    /// Takes the lock without waiting, and fails if it is held.
    pub fn at_once(path: &Path) -> Result<Self, Error> {
        Self::within(path, LONGEST_PAUSE)
    }

    /// A handle that holds the lock too. A child that is given it holds it even if this process is killed.
    pub fn share(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    fn within(path: &Path, patience: Duration) -> Result<Self, Error> {
        let file = make_parent(path)
            .and_then(|_| File::options().create(true).append(true).read(true).open(path))
            .map_err(Error::writing(path))?;
        let deadline = Instant::now() + patience;
        let mut pause = Duration::from_millis(1);
        while Instant::now() < deadline {
            match file.try_lock() {
                Ok(()) => return Ok(Self { file }),
                Err(TryLockError::WouldBlock) => thread::sleep(pause),
                Err(TryLockError::Error(cause)) => return Err(Error::writing(path)(cause)),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        Err(Error::Busy { path: path.to_owned() })
    }

    /// The lock that guards `path`, kept beside it because `path` itself gets replaced.
    pub(crate) fn guarding(path: &Path) -> Result<Self, Error> {
        Self::acquire(&path.with_added_extension("lock"))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Without this, a process that a child has left behind could keep the lock. If it fails,
        // closing the file releases the lock anyway.
        let _ = self.file.unlock();
    }
}
