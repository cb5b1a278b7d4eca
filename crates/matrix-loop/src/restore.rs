//! Puts files and records of the store back as they were before the change.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::quote;

use crate::change;
use crate::error::Error;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::paths::relative;

/// Restores the `named` files, and gives their paths. What they hold now goes to the trash.
pub(crate) fn files(
    location: &LoopLocation,
    ledger: &Ledger,
    named: &[String],
) -> Result<Vec<String>, Error> {
    if named.is_empty() {
        return Ok(Vec::new());
    }
    let LoopLocation { snapshots, store, .. } = location;
    let base = change::base(location, ledger)?;
    let change = snapshots.changes(&base, &change::snapshot(location, ledger)?)?;
    let can_restore = |path: &RepoPath| {
        is_record(path.as_str()) || change.iter().flat_map(|file| file.paths()).any(|it| it == path)
    };
    let find = |given: &String| {
        let path = relative(location.path(), given).filter(can_restore);
        path.ok_or_else(|| Error::NotChanged(given.clone()))
    };
    let paths = named.iter().map(find).collect::<Result<BTreeSet<_>, _>>()?;
    let (records, files): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| is_record(path.as_str()));
    for record in records {
        if !ledger.seals.restore(store, record.as_str())? {
            return Err(Error::NotChanged(record.to_string()));
        }
    }
    let in_the_way: Vec<_> = files.iter().map(|path| location.path().join(path)).collect();
    location.trash()?.make_way(&in_the_way)?;
    let in_base = snapshots.files(&base)?;
    snapshots
        .restore(&base, files.into_iter().filter(|path| in_base.binary_search(path).is_ok()))?;
    Ok(paths.iter().map(RepoPath::to_string).collect())
}

/// The command that brings the `restored` files back from the trash, or nothing if none is there.
pub(crate) fn undo_command(key_argument: &str, restored: &[String]) -> String {
    let files = restored.iter().filter(|file| !is_record(file)).map(|file| quote(file));
    match Vec::from_iter(files).join(" ") {
        files if files.is_empty() => files,
        files => format!("pitcrew discard {key_argument}--restore -- {files}"),
    }
}

fn is_record(path: &str) -> bool {
    path.starts_with(".mb/") || path.starts_with(".matrix/")
}
