//! Confinement on Linux: by Landlock where that is usable, and else by a mount namespace.
//!
//! Landlock's first version, in Linux 5.13 to 5.18, refuses every rename and link across folders,
//! and no rule can allow one. rustc, npm and uv cannot work under it, so it is never used.

mod landlock;
mod layers;
mod mounts;
mod namespace;
mod network;
mod syscalls;

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, io};

use ::landlock::ABI;
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

pub(crate) use self::network::receive_listener;
use super::{Confinement, Profile};
use crate::run::HELPER_FLAG;

/// Set to `1`, it has pitcrew work as it does on a kernel with only that version of Landlock.
const ASKED_ABI: &str = "PITCREW_LANDLOCK_ABI";

/// How far a run would be confined here.
pub(crate) fn probe(helper: &Path) -> Confinement {
    let asks_for_first = env::var_os(ASKED_ABI).is_some_and(|abi| abi == "1");
    level(landlock::version(), asks_for_first, || has_mounts(helper))
}

/// Whether this system lets a run rearrange the mounts of its namespace.
pub(crate) fn has_mounts(helper: &Path) -> bool {
    static HAS_MOUNTS: OnceLock<bool> = OnceLock::new();
    *HAS_MOUNTS.get_or_init(|| succeeds_in_child(helper, "mounts"))
}

/// Whether this system lets a run have a mount namespace.
pub(crate) fn has_namespaces(helper: &Path) -> bool {
    static HAS_NAMESPACES: OnceLock<bool> = OnceLock::new();
    *HAS_NAMESPACES.get_or_init(|| succeeds_in_child(helper, "terminals"))
}

/// Whether this system lets a confined run have a network of its own.
pub(crate) fn has_private_network(helper: &Path) -> bool {
    static HAS_NETWORK: OnceLock<bool> = OnceLock::new();
    probe(helper) != Confinement::Unconfined
        && *HAS_NETWORK.get_or_init(|| succeeds_in_child(helper, "network"))
}

/// Tries `feature` in the child that [`succeeds_in_child`] starts.
pub(crate) fn try_out(feature: &OsStr) -> io::Result<()> {
    namespace::enter()?;
    match feature.to_str() {
        Some("mounts") => syscalls::make_read_only(Path::new("/"), true),
        Some("network") => network::enter(),
        _ => Ok(()),
    }
}

/// Confines this process for good, and gives the command to replace it with.
pub(crate) fn command(profile: &Profile, program: &OsStr) -> io::Result<Command> {
    let mut profile = profile.clone();
    if profile.has_namespace {
        namespace::enter()?;
        profile.writable.extend([namespace::TERMINALS, namespace::NEW_TERMINAL].map(Into::into));
        layers::mount_all(&profile.mounts)?;
    }
    if profile.is_isolated {
        layers::hide_servers()?;
        layers::separate_shared_memory()?;
    }
    if let Some(private) = &profile.network {
        network::enter()?;
        network::send_listeners(private)?;
    }
    match profile.level {
        Confinement::Unconfined => {}
        Confinement::Namespace => {
            mounts::restrict(&profile)?;
            drop_privileges()?;
        }
        _ => {
            if profile.lists_folders_above {
                mounts::restrict(&profile)?;
            } else if profile.has_namespace {
                profile.emptied.iter().try_for_each(|file| namespace::empty(file))?;
            }
            drop_privileges()?;
            landlock::restrict(&profile)?;
        }
    }
    Ok(Command::new(program))
}

/// Chooses how to confine. Asking for Landlock's first version never leaves a run unconfined if the
/// kernel could confine it.
fn level(abi: ABI, asks_for_first: bool, has_mounts: impl FnOnce() -> bool) -> Confinement {
    let by_landlock = match abi {
        ABI::Unsupported | ABI::V1 => Confinement::Unconfined,
        ABI::V2 => Confinement::LandlockPartial,
        _ => Confinement::Landlock,
    };
    let needs_mounts = asks_for_first || by_landlock == Confinement::Unconfined;
    if needs_mounts && has_mounts() { Confinement::Namespace } else { by_landlock }
}

/// A process cannot leave a namespace that turns out to be useless, as it does under Ubuntu's
/// AppArmor rules. So a child tries it first.
fn succeeds_in_child(helper: &Path, feature: &str) -> bool {
    let mut command = Command::new(helper);
    command.args([HELPER_FLAG, "try", feature]).env_clear();
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}

/// Keeps only root's capabilities for files. The others reach past confinement: one reads the
/// environment of any process, with its tokens, and another undoes mounts.
fn drop_privileges() -> io::Result<()> {
    let for_files = CapabilitySet::CHOWN | CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER;
    let kept = capabilities(None)?.effective & for_files;
    let sets =
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    set_capabilities(None, sets)?;
    // Without this, root would get them all back with the next program that it starts.
    Ok(rustix::thread::set_no_new_privs(true)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_is_the_one_that_is_enforced() {
        assert_eq!(level(ABI::V1, false, || true), Confinement::Namespace);
        assert_eq!(level(ABI::V1, false, || false), Confinement::Unconfined);
        assert_eq!(level(ABI::Unsupported, false, || true), Confinement::Namespace);
        assert_eq!(level(ABI::V2, false, || true), Confinement::LandlockPartial);
        assert_eq!(level(ABI::V3, false, || true), Confinement::Landlock);
        assert_eq!(level(ABI::V3, true, || true), Confinement::Namespace);
        assert_eq!(level(ABI::V3, true, || false), Confinement::Landlock);
    }
}
