//! Why a file could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be used. Every message names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}. Check the folder's permissions and free space.")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{path} is not a regular file")]
    NotAFile { path: PathBuf },
    #[error("{path} is larger than the limit of {} KiB. Shorten or split it.", limit / 1024)]
    TooLarge { path: PathBuf, limit: u64 },
    #[error("{path} is not UTF-8 text. Save it as UTF-8.")]
    NotText { path: PathBuf },
    #[error("{path} leads outside the project's files. Name a file inside it.")]
    Outside { path: PathBuf },
    #[error("{path} is damaged: {cause}. Repair it, or move it away to start afresh.")]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("{path} has format version {found}, and this pitcrew reads {known}. Upgrade pitcrew.")]
    Newer { path: PathBuf, found: u32, known: u32 },
    #[error("another pitcrew process still holds {path}. Try again when it has finished.")]
    Busy { path: PathBuf },
}

impl Error {
    /// Whether the file is simply not there.
    pub fn is_not_found(&self) -> bool {
        use io::ErrorKind::{NotADirectory, NotFound};
        matches!(self, Self::Read { cause, .. } if matches!(cause.kind(), NotFound | NotADirectory))
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Read { path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}
