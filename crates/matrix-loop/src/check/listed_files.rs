//! What the coder says it changed. It decides nothing, and is shown beside what git sees.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use pitcrew_agent_core::RepoPath;
use serde::{Deserialize, Serialize};

use super::CheckRequest;
use crate::{BuildLoop, Error, ids};

const MAX_RESULT_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// Changed, and not claimed.
    unlisted: Vec<String>,
    /// Claimed, and not changed.
    unchanged: Vec<String>,
}

#[derive(Deserialize)]
struct CoderResult {
    #[serde(alias = "files_changed")]
    changed_files: Vec<String>,
}

impl BuildLoop<'_> {
    /// The claimed files in git's spelling. A new file that only lists them is no part of the change.
    pub(super) fn claimed(
        &mut self,
        request: &CheckRequest,
        base: &str,
    ) -> Result<BTreeSet<String>, Error> {
        let mut listed = request.changed_files.clone();
        if let Some(file) =
            request.result_json_path.as_ref().filter(|file| !file.as_os_str().is_empty())
        {
            let path = self.path().join(file);
            let text = pitcrew_storage::read_text(&path, MAX_RESULT_BYTES)?;
            let result: CoderResult =
                serde_json::from_str(&text).map_err(|_| Error::Claim(path.clone()))?;
            listed = if listed.is_empty() { result.changed_files } else { listed };

            let is_only_that = |name: &RepoPath| {
                name.file_name().contains("result")
                    && name.extension() == "json"
                    && self.snapshots.bytes(base, name.as_str()).is_none()
            };
            if let Some((name, content)) = relative(self.path(), &file.to_string_lossy())
                .filter(is_only_that)
                .zip(std::fs::read(path).ok())
            {
                self.ledger.by_products.insert(name.to_string(), ids::sha256(content));
            }
        }
        let spell = |given: &String| {
            relative(self.path(), given).map_or_else(|| given.clone(), |path| path.to_string())
        };
        Ok(listed.iter().map(spell).collect())
    }

    pub(super) fn compare(&self, claimed: &BTreeSet<String>, changed: &[String]) -> Option<Claim> {
        let is_ours = |path: &String| {
            matches!(path.split('/').next(), Some(".mb" | ".matrix"))
                || self.ledger.blocks.contains_key(path)
                || self.ledger.by_products.contains_key(path)
        };
        let covers = |claim: &String, path: &String| Path::new(path).starts_with(claim);
        let is_claimed = |path: &String| {
            Path::new(path).ancestors().any(|it| it.to_str().is_some_and(|it| claimed.contains(it)))
        };
        let claim = Claim {
            unlisted: changed.iter().filter(|path| !is_claimed(path)).cloned().collect(),
            unchanged: claimed
                .iter()
                .filter(|claim| {
                    changed.binary_search(claim).is_err()
                        && !is_ours(claim)
                        && !changed.iter().any(|path| covers(claim, path))
                })
                .cloned()
                .collect(),
        };
        (!claimed.is_empty() && claim.unlisted.len() + claim.unchanged.len() > 0).then_some(claim)
    }
}

/// `given` from the top of `root`, however it is spelt, unless it leads outside.
pub(crate) fn relative(root: &Path, given: &str) -> Option<RepoPath> {
    let mut full = PathBuf::new();
    for part in root.join(given.trim().replace('\\', "/")).components() {
        match part {
            Component::ParentDir => _ = full.pop(),
            part => full.push(part),
        }
    }
    // The project itself may have been named through a link.
    let top = full
        .ancestors()
        .find(|folder| *folder == root)
        .or_else(|| full.ancestors().find(|it| it.canonicalize().is_ok_and(|real| real == root)))?;
    RepoPath::new(full.strip_prefix(top).ok()?)
}
