//! Where the shared install is, and the record of what it holds.

use std::path::PathBuf;

use jiff::Timestamp;
use pitcrew_ecosystems::{Files, commands};
use pitcrew_storage::{Format, Lock, Store};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Error;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;
use crate::runtime::{shared_home, test_commands};

/// Where the shared install of a project is.
pub(crate) struct SharedInstall {
    pub(super) home: PathBuf,
}

/// What is installed there.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// A digest of the scripts, the manifests and the lockfiles.
    pub(super) manifests: String,
    /// A digest of what else decides the result: the settings, the user's own files, and the programs
    /// on the `PATH`.
    pub(super) surroundings: String,
    pub(super) made_at: Timestamp,
    /// The snapshot that was installed.
    pub(super) base: String,
    /// There is none if the install has failed, or cannot be moved.
    pub(super) movable: Option<Movable>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Movable {
    /// The files and folders that the install made in the tree.
    pub(super) products: Vec<String>,
    /// The files that hold the install's own path.
    pub(super) with_paths: Vec<PathBuf>,
}

impl Format for Record {
    const VERSION: u32 = 1;
}

impl SharedInstall {
    pub(crate) fn of(workspace: &Workspace) -> Result<Self, Error> {
        Ok(Self { home: shared_home::of(workspace)? })
    }

    /// What it takes on the disk, if it has been made.
    pub(crate) fn disk_bytes(&self) -> Option<u64> {
        self.home
            .exists()
            .then(|| pitcrew_sandbox::disk_bytes(&[self.home.clone(), self.scratch()]))
    }

    fn scratch(&self) -> PathBuf {
        self.home.with_added_extension("scratch")
    }

    pub(super) fn tree(&self) -> PathBuf {
        self.scratch().join("tree")
    }

    pub(super) fn record(&self) -> Store<Record> {
        Store::at(self.scratch().join("installed.json"))
    }

    pub(super) fn lock(&self) -> Result<Lock, Error> {
        Ok(Lock::acquire(&self.scratch().join("copy.lock"))?)
    }
}

/// The commands that build the dependencies of a project with these `files` and run no test.
pub(crate) fn builds(settings: &Settings, files: &Files<'_>, has_common_home: bool) -> Vec<String> {
    let checks = test_commands::of(settings, files);
    commands::builds_ahead(files, &checks, has_common_home)
}

/// The scripts that install the dependencies of a project with these `files`.
pub(super) fn scripts(settings: &Settings, files: &Files<'_>) -> Vec<String> {
    let inferred = || commands::installs(files).into_iter().map(|it| it.script).collect();
    settings.setup().map_or_else(inferred, <[_]>::to_vec)
}

pub(super) fn manifests_digest(settings: &Settings, files: &Files<'_>) -> String {
    let inputs = commands::install_inputs(files).into_iter();
    let inputs =
        inputs.flat_map(|file| [files.read(file.as_str()).unwrap_or_default(), file.to_string()]);
    digest(scripts(settings, files).into_iter().chain(inputs))
}

pub(super) fn digest(parts: impl Iterator<Item = String>) -> String {
    let digest = parts.fold(Sha256::new(), |digest, part| digest.chain_update(part + "\0"));
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
