//! A cache of files that only save time. One that is damaged or of another version counts as
//! missing.

use std::fs;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Raise it when the same input would give other content.
const VERSION: u64 = 1;

/// A folder that any number of working trees and processes may share.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache in `folder`, which is made when it is first written.
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(crate) fn load(&self, name: &str) -> Option<Vec<u8>> {
        let mut content = fs::read(self.folder.join(name)).ok()?;
        let (body, checksum) = content.split_last_chunk()?;
        let length = (xxh3_64_with_seed(body, VERSION) == u64::from_le_bytes(*checksum))
            .then_some(body.len())?;
        content.truncate(length);
        Some(content)
    }

    /// Two writers at once leave a file that fails its checksum, which costs one cold run.
    pub(crate) fn save(&self, name: &str, mut content: Vec<u8>) {
        content.extend(xxh3_64_with_seed(&content, VERSION).to_le_bytes());
        // A folder that cannot be written only makes the next run slower.
        let _ = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(self.folder.join(name), content));
    }
}
