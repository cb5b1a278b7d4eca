//! Keeps one versioned value in a JSON file.

use std::marker::PhantomData;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::atomic::write_private;
use crate::{Error, Lock, read_text, write_atomic};

const MAX_BYTES: u64 = 64 << 20;

/// A value that is stored as a JSON object with a `version` field.
pub trait Format: Serialize + DeserializeOwned + Default {
    /// The version written. Files of this and every earlier version must deserialize.
    const VERSION: u32;
    /// Whether it may hold credentials, so that only its owner may read it.
    const IS_PRIVATE: bool = false;
}

/// One value of a [`Format`] in one file.
#[derive(Debug)]
pub struct Store<T> {
    path: PathBuf,
    format: PhantomData<fn() -> T>,
}

#[derive(Deserialize)]
struct Header {
    /// This is optional, because a person who writes the file may leave it out.
    #[serde(default)]
    version: u32,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    value: &'a T,
}

impl<T: Format> Store<T> {
    /// The store at `path`. Nothing is read or made yet.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), format: PhantomData }
    }

    /// The stored value, or the default when nothing has been stored.
    pub fn load(&self) -> Result<T, Error> {
        let text = match read_text(&self.path, MAX_BYTES) {
            Err(error) if error.is_not_found() => return Ok(T::default()),
            text => text?,
        };
        let Header { version } = serde_json::from_str(&text).map_err(|e| self.damaged(e))?;
        if version > T::VERSION {
            let path = self.path.clone();
            return Err(Error::Newer { path, found: version, known: T::VERSION });
        }
        serde_json::from_str(&text).map_err(|e| self.damaged(e))
    }

    /// Loads, changes and saves the value under a lock. A file that cannot be read is left alone.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R, Error> {
        let _lock = Lock::guarding(&self.path)?;
        let mut value = self.load()?;
        let result = change(&mut value);
        self.save(&value).map(|()| result)
    }

    /// Replaces the value, for a caller that has held a lock of its own since it loaded it.
    pub fn save(&self, value: &T) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(&Versioned { version: T::VERSION, value })
            .map_err(|cause| Error::writing(&self.path)(cause.into()))?;
        let text = text + "\n";
        if T::IS_PRIVATE {
            write_private(&self.path, text.as_bytes())
        } else {
            write_atomic(&self.path, text)
        }
    }

    fn damaged(&self, cause: serde_json::Error) -> Error {
        Error::Damaged { path: self.path.clone(), cause }
    }
}
