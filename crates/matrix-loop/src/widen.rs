//! Lets a coder take single files into scope, by giving a reason.

use pitcrew_agent_core::{RepoPath, secret, text};

use crate::contract::Contract;
use crate::error::Error;
use crate::exceptions::{Exceptions, Widening};
use crate::host::Host;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::paths::{PathSet, relative};
use crate::resume;

const MAX_WIDENED: usize = 200;
const MAX_REASON_CHARS: usize = 300;

/// Takes one file into the scope of the newest batch, and stores that.
pub(crate) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    path: &str,
    reason: &str,
) -> Result<(), Error> {
    let (_, contract) = resume::batch(location, ledger, host, None)?;
    add(location, &contract, &mut ledger.exceptions, &[path.to_owned()], Some(reason))?;
    ledger.save(location)
}

/// Adds `paths` to the `exceptions`, up to the first that only a person may open.
pub(crate) fn add(
    location: &LoopLocation,
    contract: &Contract,
    exceptions: &mut Exceptions,
    paths: &[String],
    reason: Option<&str>,
) -> Result<(), Error> {
    let reason = text::one_line(&secret::redact(reason.unwrap_or_default()));
    let refuse = |why: String| Err(Error::Widen(why));
    let is_one_file = |path: &RepoPath| {
        !location.path().join(path).is_dir() && !path.as_str().contains(['*', '?'])
    };
    for given in paths {
        let by_person =
            format!("A person can open it with `pitcrew allow {}{given}`", location.key_argument());
        if reason.is_empty() {
            return refuse("say in `reason` why the goal needs it".to_owned());
        }
        if contract.is_bundle {
            return refuse(format!("a bundle's scope is fixed. {by_person}"));
        }
        if exceptions.widened.len() >= MAX_WIDENED {
            return refuse(format!("it takes at most {MAX_WIDENED} more files. {by_person}"));
        }
        let Some(path) = relative(location.path(), given).filter(is_one_file) else {
            return refuse(format!("{given:?} is not one file of the project. Name each file"));
        };
        if PathSet::in_any_case(&contract.forbidden)?.contains(path.as_str()) {
            return refuse(format!("{path} is forbidden. {by_person}"));
        }
        let reason = text::clip(&reason, MAX_REASON_CHARS).into_owned();
        exceptions.widened.retain(|earlier| earlier.path != path.as_str());
        exceptions.widened.push(Widening { path: path.to_string(), reason });
    }
    Ok(())
}
