//! Confines a run with Landlock.
//!
//! Landlock can only grant access. So to hide a path, we grant everything that lies beside it.

use std::path::{Path, PathBuf};
use std::{io, thread};

use landlock::{
    ABI, Access, AccessFs, LandlockStatus, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, Scope, path_beneath_rules,
};

use crate::confine::Profile;
use crate::confine::home::entries;

/// The newest version of Landlock that pitcrew has been tried with. An older kernel enforces the
/// part that it knows.
const WANTED: ABI = ABI::V9;
const DEVICES: &str = "/dev";
/// The prefixes of terminals' names. They are hidden, because whoever reads a terminal gets what
/// the user types.
const TERMINAL_NAMES: &[&str] = &["pts", "tty", "console", "vcs"];

/// The version that this kernel would enforce, tried on a thread that then ends.
pub(super) fn version() -> ABI {
    let tried = thread::spawn(|| enforce(WANTED, DEVICES, &[], &[])).join();
    tried.ok().and_then(Result::ok).unwrap_or(ABI::Unsupported)
}

/// Confines this thread to `profile`. That cannot be undone.
pub(super) fn restrict(profile: &Profile) -> io::Result<()> {
    let mut hidden = profile.hidden.clone();
    hidden.extend(entries(Path::new(DEVICES)).filter(|device| is_terminal(device)));
    let mut readable = all_but(Path::new("/"), &hidden);
    readable.extend(profile.readable.iter().flat_map(|top| all_but(top, &hidden)));
    let listed = if profile.lists_folders_above { "/" } else { DEVICES };
    match enforce(WANTED, listed, &readable, &profile.writable).map_err(io::Error::other)? {
        ABI::Unsupported => Err(io::Error::other("the kernel did not enforce the profile")),
        _ => Ok(()),
    }
}

/// Enforces the rules on this thread, and returns the version of Landlock that the kernel has. The
/// folders from `listed` down may be listed, even where their files may not be read.
fn enforce(
    abi: ABI,
    listed: &str,
    readable: &[PathBuf],
    writable: &[PathBuf],
) -> Result<ABI, RulesetError> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    // A device node made by root would be a way to the disk.
    let write = AccessFs::from_all(abi) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let status = ruleset
        .create()?
        .add_rules(path_beneath_rules([listed], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(writable, write))?
        .restrict_self()?;
    Ok(match (status.ruleset, status.landlock) {
        (RulesetStatus::NotEnforced, _) => ABI::Unsupported,
        (_, LandlockStatus::Available { effective_abi, .. }) => effective_abi,
        _ => ABI::Unsupported,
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
    // Links are left out. A rule on a link would apply to its target, which has a rule of its own
    // or is hidden.
    entries(top).filter(|path| !path.is_symlink()).flat_map(|path| all_but(&path, hidden)).collect()
}

fn is_terminal(device: &Path) -> bool {
    let name = device.file_name().unwrap_or_default().to_string_lossy();
    TERMINAL_NAMES.iter().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn move_across_folders(abi: ABI) -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let top = folder.path().to_owned();
        fs::create_dir(top.join("out"))?;
        fs::write(top.join("built"), "")?;
        let confined = thread::spawn(move || {
            enforce(abi, DEVICES, &[], std::slice::from_ref(&top)).map_err(io::Error::other)?;
            fs::rename(top.join("built"), top.join("out/built"))
        });
        confined.join().expect("it does not panic")
    }

    /// This is why pitcrew does not use Landlock's first version.
    #[test]
    fn only_the_first_version_refuses_a_rename_within_a_writable_folder() {
        let refusal = move_across_folders(ABI::V1).map_err(|error| error.kind());
        assert_eq!(refusal, Err(io::ErrorKind::CrossesDevices));
        assert!(move_across_folders(ABI::V2).is_ok());
    }
}
