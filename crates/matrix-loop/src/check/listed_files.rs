//! Reads the coder's list of changed files. It decides nothing, and is shown beside what git sees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pitcrew_agent_core::{RepoPath, TreeId};
use pitcrew_sandbox::Snapshots;
use serde::Deserialize;

use crate::error::Error;
use crate::file_names::is_in_store;
use crate::ids;
use crate::ledger::Ledger;
use crate::paths::relative;
use crate::verdict::ListMismatch;

const MAX_RESULT_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
struct CoderResult {
    #[serde(alias = "files_changed")]
    changed_files: Vec<String>,
}

/// The files that are `given`, or else those in `result_file`, as git spells them. A new result
/// file is added to the `by_products`, since it is no part of the change.
pub(super) fn read(
    snapshots: &Snapshots,
    base: &TreeId,
    given: &[String],
    result_file: Option<&Path>,
    by_products: &mut BTreeMap<String, String>,
) -> Result<BTreeSet<String>, Error> {
    let top = snapshots.tree().path();
    let mut listed = given.to_vec();
    if let Some(file) = result_file.filter(|file| !file.as_os_str().is_empty()) {
        let path = top.join(file);
        let text = pitcrew_storage::read_text(&path, MAX_RESULT_BYTES)?;
        let result: CoderResult =
            serde_json::from_str(&text).map_err(|_| Error::Claim(path.clone()))?;
        listed = if listed.is_empty() { result.changed_files } else { listed };

        let is_new_result_file = |name: &RepoPath| {
            name.file_name().contains("result")
                && name.extension() == "json"
                && snapshots.bytes(base, name.as_str()).is_none()
        };
        if let Some((name, content)) = relative(top, &file.to_string_lossy())
            .filter(is_new_result_file)
            .zip(std::fs::read(path).ok())
        {
            by_products.insert(name.to_string(), ids::sha256(content));
        }
    }
    let spell = |given: &String| {
        relative(top, given).map_or_else(|| given.clone(), |path| path.to_string())
    };
    Ok(listed.iter().map(spell).collect())
}

/// How the `listed` files differ from the `changed` ones, if any are listed and they do differ.
/// A listed folder stands for all that is in it.
pub(super) fn compare(
    ledger: &Ledger,
    listed: &BTreeSet<String>,
    changed: &[String],
) -> Option<ListMismatch> {
    let is_ours = |path: &String| {
        is_in_store(path)
            || ledger.blocks.paths().any(|it| it == path)
            || ledger.by_products.contains_key(path)
    };
    let is_listed = |path: &String| {
        Path::new(path).ancestors().any(|it| it.to_str().is_some_and(|it| listed.contains(it)))
    };
    let has_changed = |entry: &String| {
        changed.binary_search(entry).is_ok()
            || changed.iter().any(|path| Path::new(path).starts_with(entry))
    };
    let unlisted: Vec<_> = changed.iter().filter(|path| !is_listed(path)).cloned().collect();
    let unchanged: Vec<_> =
        listed.iter().filter(|entry| !is_ours(entry) && !has_changed(entry)).cloned().collect();
    let differs = !unlisted.is_empty() || !unchanged.is_empty();
    (!listed.is_empty() && differs).then_some(ListMismatch { unlisted, unchanged })
}
