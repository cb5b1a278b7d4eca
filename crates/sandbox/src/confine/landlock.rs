//! Linux. Landlock only grants, so "all but these" is spelt out as everything beside them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{io, thread};

use landlock::{
    ABI, Access, AccessFs, LandlockStatus, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

use super::{Confinement, Profile};

/// The newest that has been tried. An older kernel enforces the part it knows.
const WANTED: ABI = ABI::V9;

/// What this kernel would enforce, tried on a thread that then ends.
pub(crate) fn probe() -> Confinement {
    let tried = thread::spawn(|| restrict(&[], &[])).join();
    tried.ok().and_then(Result::ok).unwrap_or(Confinement::Unconfined)
}

/// Confines this thread for good, and gives the command to replace it with.
pub(crate) fn command(profile: &Profile, program: &OsStr) -> io::Result<Command> {
    if profile.level != Confinement::Unconfined {
        drop_privileges()?;
        let tops =
            [Path::new("/")].into_iter().chain(profile.readable.iter().map(PathBuf::as_path));
        let readable: Vec<_> = tops.flat_map(|top| all_but(top, &profile.hidden)).collect();
        if restrict(&readable, &profile.writable).map_err(io::Error::other)? != profile.level {
            return Err(io::Error::other("the kernel did not enforce the profile"));
        }
    }
    Ok(Command::new(program))
}

/// Root's other powers reach past Landlock: one reads the environment of any process, tokens and all.
fn drop_privileges() -> io::Result<()> {
    let for_files = CapabilitySet::CHOWN | CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER;
    let kept = capabilities(None)?.effective & for_files;
    Ok(set_capabilities(
        None,
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() },
    )?)
}

fn restrict(readable: &[PathBuf], writable: &[PathBuf]) -> Result<Confinement, RulesetError> {
    // A device node made by root would be a way to the disk.
    let write = AccessFs::from_all(WANTED) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(WANTED)))?
        .add_rules(path_beneath_rules(writable, write))?
        .restrict_self()?;
    Ok(match (status.ruleset, status.landlock) {
        (RulesetStatus::NotEnforced, _) => Confinement::Unconfined,
        (_, LandlockStatus::Available { effective_abi: ABI::V1 | ABI::V2, .. }) => {
            Confinement::LandlockPartial
        }
        _ => Confinement::Landlock,
    })
}

/// The fewest paths that cover all under `top` except what is `hidden`.
fn all_but(top: &Path, hidden: &[PathBuf]) -> Vec<PathBuf> {
    if hidden.iter().any(|path| path == top) {
        return Vec::new();
    }
    if !hidden.iter().any(|path| path.starts_with(top)) {
        return vec![top.to_owned()];
    }
    // A rule on a link would be one on its target, which has its own or is hidden.
    let entries = top.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(|path| !path.is_symlink()).flat_map(|path| all_but(&path, hidden)).collect()
}
