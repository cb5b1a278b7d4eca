//! Where a user's editors keep their files.

use std::env;
use std::path::{Path, PathBuf};

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are names")]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

/// One user's folders.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) system: System,
    pub(crate) home: PathBuf,
    variable: fn(&str) -> Option<PathBuf>,
}

impl Machine {
    /// A machine on which no variable moves a folder.
    pub fn new(system: System, home: PathBuf) -> Self {
        Self { system, home, variable: |_| None }
    }

    /// The machine that this runs on, or `None` if the user has no home folder.
    pub fn from_env() -> Option<Self> {
        let system = match env::consts::OS {
            "macos" => System::MacOs,
            "windows" => System::Windows,
            _ => System::Linux,
        };
        let variable = |name: &str| std::path::absolute(env::var_os(name)?).ok();
        Some(Self { system, home: env::home_dir()?, variable })
    }

    /// The folder that `variable` names, or else `usual` in the home folder.
    pub(crate) fn folder(&self, variable: &str, usual: impl AsRef<Path>) -> PathBuf {
        (self.variable)(variable).unwrap_or_else(|| self.home.join(usual))
    }

    /// The folder for documents, which a Linux desktop names in the user's language.
    pub(crate) fn documents(&self) -> PathBuf {
        let named = || {
            let folders =
                pitcrew_storage::read_text(&self.applications().join("user-dirs.dirs"), 1 << 20)
                    .ok()?;
            let words = shlex::split(&folders)?;
            let folder = words.iter().rev().find_map(|it| it.strip_prefix("XDG_DOCUMENTS_DIR="))?;
            Some(
                self.home.join(
                    folder.strip_prefix("$HOME").map_or(folder, |it| it.trim_start_matches('/')),
                ),
            )
        };
        named()
            .filter(|_| self.system == System::Linux)
            .unwrap_or_else(|| self.home.join("Documents"))
    }

    /// Where desktop programs keep their settings.
    pub(crate) fn applications(&self) -> PathBuf {
        match self.system {
            System::Linux => self.folder("XDG_CONFIG_HOME", ".config"),
            System::MacOs => self.home.join("Library/Application Support"),
            System::Windows => self.folder("APPDATA", "AppData/Roaming"),
        }
    }
}
