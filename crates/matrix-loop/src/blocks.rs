//! Tells the loop's own blocks in a helper file from the text that someone else has written there.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::block;
use serde::{Deserialize, Serialize};

use crate::ids;

/// The digests of the blocks that the loop has written, by the path of their helper file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct WrittenBlocks(BTreeMap<String, BTreeSet<String>>);

impl WrittenBlocks {
    /// Remembers the block in `content`, which is about to be written to `path`.
    pub(crate) fn record(&mut self, path: String, content: &[u8]) {
        self.0.entry(path).or_default().extend(block::split(content).0.map(digest));
    }

    /// The helper files that have been given a block.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// `content` without its block, if the loop has written that. A block that a coder has edited
    /// is part of the change.
    pub(crate) fn strip(&self, path: &str, content: &[u8]) -> Option<Vec<u8>> {
        let (found, rest) = block::split(content);
        self.0.get(path)?.contains(&digest(found?)).then_some(rest)
    }
}

/// The digest stays the same when an editor changes the line endings.
fn digest(block: &[u8]) -> String {
    ids::short(&[&String::from_utf8_lossy(block).replace('\r', "")])
}
