//! What a command may read and write, and how each system enforces it.

mod environment;
mod home;
#[cfg(target_os = "linux")]
mod linux;
mod profile;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

use serde::Serialize;

pub(crate) use self::environment::withheld;
#[cfg(unix)]
pub(crate) use self::home::config_value;
pub(crate) use self::home::{create_home, linking_commands, real_path};
pub use self::home::{fill_home, users_settings};
#[cfg(target_os = "linux")]
pub(crate) use self::linux::{
    command, has_mounts, has_namespaces, has_private_network, probe, receive_listener, try_out,
};
#[cfg(target_os = "linux")]
use self::profile::Mount;
pub(crate) use self::profile::Profile;
#[cfg(target_os = "macos")]
pub(crate) use self::seatbelt::{command, probe};

/// How strictly the system confines a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Confinement {
    /// By Landlock, on Linux 6.2 or later.
    Landlock,
    /// By Landlock, on Linux 5.19 to 6.1. A file outside the sandbox can still be truncated.
    LandlockPartial,
    /// By Seatbelt, on macOS.
    Seatbelt,
    /// Not at all. Only the environment is cleaned.
    Unconfined,
    /// By read-only mounts, on a Linux whose Landlock is off or older than 5.19.
    Namespace,
}

impl Confinement {
    /// Whether this is all that `policy.requireConfinement` asks for.
    #[doc(hidden)]
    pub fn is_full(self) -> bool {
        matches!(self, Self::Landlock | Self::Seatbelt)
    }
}

#[cfg(not(target_os = "linux"))]
fn has_namespaces(_: &std::path::Path) -> bool {
    false
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn has_private_network(helper: &std::path::Path) -> bool {
    probe(helper) == Confinement::Seatbelt
}

#[cfg(not(target_os = "linux"))]
fn has_mounts(_: &std::path::Path) -> bool {
    false
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) fn probe(_: &std::path::Path) -> Confinement {
    Confinement::Unconfined
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) fn command(
    _: &Profile,
    program: &std::ffi::OsStr,
) -> std::io::Result<std::process::Command> {
    Ok(std::process::Command::new(program))
}

impl std::fmt::Display for Confinement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
