//! Puts the gist of a prompt in the file that a coder reads by itself, and takes it out again.

use std::fs;
use std::path::{Path, PathBuf};

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{RepoPath, TreeId, block, template, text};
use pitcrew_sandbox::Snapshots;
use pitcrew_storage::write_atomic;
use serde::Serialize;

use crate::blocks::WrittenBlocks;
use crate::coder::Coder;
use crate::contract::Contract;
use crate::error::Error;
use crate::instructions;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::store::Batch;

/// How much of the goal a block repeats. GitPilot keeps only the last 8,000 characters of a rules
/// file, so a long block would push out the user's own text.
const HELPER_GOAL_CHARS: usize = 1000;

#[derive(Debug, Serialize)]
pub(crate) struct HelperFile {
    pub(crate) path: PathBuf,
    purpose: String,
}

/// Puts the loop's block in the coder's helper file, or in the file that this is a link to.
pub(crate) fn write(
    location: &LoopLocation,
    ledger: &mut Ledger,
    coder: &Coder,
    batch: &Batch,
    contract: &Contract,
    prompt: &Path,
) -> Result<HelperFile, Error> {
    let root = location.snapshots.tree().root()?;
    let path = location.path().join(coder.helper_file);
    let (target, old) = if path.symlink_metadata().is_ok() {
        let unreadable = |cause| pitcrew_storage::Error::Read { path: path.clone(), cause };
        (root.resolve(&path)?, fs::read(&path).map_err(unreadable)?)
    } else {
        (coder.helper_file.into(), Vec::new())
    };
    let prompt = prompt.strip_prefix(location.path()).unwrap_or(prompt);
    let goal = text::clip(&batch.goal_md, HELPER_GOAL_CHARS);
    let variables = instructions::variables(location, ledger, batch, contract);
    let context = context! { goal => &*goal, prompt => value(&prompt), ..variables };
    let new = block::put(&old, &render(template!("helper.md"), context));

    // The ledger comes first, so that a crash leaves no block that would count as a change.
    let name =
        RepoPath::new(&target).map_or_else(|| coder.helper_file.to_owned(), |it| it.to_string());
    ledger.blocks.record(name, &new);
    ledger.save(location)?;
    write_atomic(&root.path().join(target), new)?;
    Ok(HelperFile { path, purpose: format!("The instructions that {} reads by itself", coder.id) })
}

/// Takes the loop's blocks out again. A file that held nothing else, and that `committed` lacks, is
/// removed.
pub(crate) fn remove_all(
    snapshots: &Snapshots,
    blocks: &WrittenBlocks,
    committed: &TreeId,
) -> Result<(), Error> {
    let root = snapshots.tree().root()?;
    for name in blocks.paths() {
        let Ok(path) = root.resolve(name).map(|inside| root.path().join(inside)) else { continue };
        let before = snapshots.bytes(committed, name);
        match fs::read(&path).ok().and_then(|file| blocks.strip(name, &file)) {
            // A file that cannot be removed does no harm, since snapshots leave it out.
            Some(rest) if rest.is_empty() && before.is_none() => _ = fs::remove_file(path),
            Some(rest) => write_atomic(
                &path,
                before.filter(|before| block::split(before).1 == rest).unwrap_or(rest),
            )?,
            None => {}
        }
    }
    Ok(())
}
