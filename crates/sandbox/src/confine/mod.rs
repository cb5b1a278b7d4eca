//! What a command may read and write, and how each system enforces it.

mod environment;
#[cfg(target_os = "linux")]
mod landlock;
mod profile;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

use serde::Serialize;

pub(crate) use self::environment::furnish_home;
#[cfg(target_os = "linux")]
pub(crate) use self::landlock::{command, probe};
pub(crate) use self::profile::Profile;
#[cfg(target_os = "macos")]
pub(crate) use self::seatbelt::{command, probe};

/// How far the system holds a command to its profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Confinement {
    /// Linux 6.2 or later.
    Landlock,
    /// Linux 5.13 to 6.1, where a file outside can still be emptied.
    LandlockPartial,
    /// macOS.
    Seatbelt,
    /// Not at all. Only the environment is cleaned.
    Unconfined,
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) fn probe() -> Confinement {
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
