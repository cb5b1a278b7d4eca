//! The one install of a project from which its tickets start.
//!
//! Dependencies are code that tests run, so no ticket may hand its own to another. The shared install
//! is therefore made in a copy of the base branch, with a home of its own. No ticket's code ever runs
//! there, and no run of a ticket can write there.
//!
//! 1. `update` installs the base's dependencies, unless that has been done. In a compiled language
//!    it then builds them.
//! 2. `copies` gives a ticket the whole install, if that can be moved and is of the ticket's own
//!    base. Otherwise the ticket gets the downloads, and installs for itself. It gets the build in
//!    either case.

mod copies;
mod update;

use std::path::PathBuf;

use jiff::Timestamp;
use pitcrew_ecosystems::{Files, commands, quote, tools};
use pitcrew_storage::{Format, Lock, Store};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Error;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// Where the shared install of a project is.
pub(crate) struct SharedInstall {
    home: PathBuf,
}

/// What is installed there.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// A digest of the scripts, the manifests and the lockfiles.
    manifests: String,
    /// A digest of what else decides the result: the settings, the user's own files, and the programs
    /// on the `PATH`.
    surroundings: String,
    made_at: Timestamp,
    /// The snapshot that was installed.
    base: String,
    /// There is none if the install has failed, or cannot be moved.
    movable: Option<Movable>,
}

#[derive(Serialize, Deserialize)]
struct Movable {
    /// The files and folders that the install made in the tree.
    products: Vec<String>,
    /// The files that hold the install's own path.
    with_paths: Vec<PathBuf>,
}

impl Format for Record {
    const VERSION: u32 = 1;
}

impl SharedInstall {
    pub(crate) fn of(workspace: &Workspace) -> Result<Self, Error> {
        let home =
            workspace.home.cache("base", &workspace.repo.state_dir()).ok_or(Error::NoHome)?;
        Ok(Self { home: pitcrew_sandbox::real_path(&home) })
    }

    /// What it takes on the disk, if it has been made.
    pub(crate) fn disk_bytes(&self) -> Option<u64> {
        self.home
            .exists()
            .then(|| pitcrew_sandbox::disk_bytes(&[self.home.clone(), self.scratch()]))
    }

    /// The shell lines with which a ticket's install first copies the package managers' caches, and
    /// the folders that it must read for that. The run does the copying because it is confined, and
    /// the ticket's code may have left links in its home.
    pub(crate) fn lend_caches(&self) -> (String, Vec<PathBuf>) {
        let caches = tools::all(|tools| tools.install_caches);
        let caches = Vec::from_iter(caches.filter(|it| self.home.join(it).is_dir()));
        let line = |cache: &&&str| {
            let from = quote(&self.home.join(cache).to_string_lossy());
            format!(
                "(to=~/{cache}; [ -e \"$to\" ] || {{ mkdir -p \"${{to%/*}}\" && rm -rf \"$to.part\" && cp -Rp {from} \"$to.part\" && mv \"$to.part\" \"$to\"; }})\n"
            )
        };
        (caches.iter().map(line).collect(), caches.iter().map(|it| self.home.join(it)).collect())
    }

    fn scratch(&self) -> PathBuf {
        self.home.with_added_extension("scratch")
    }

    fn tree(&self) -> PathBuf {
        self.scratch().join("tree")
    }

    fn record(&self) -> Store<Record> {
        Store::at(self.scratch().join("installed.json"))
    }

    fn lock(&self) -> Result<Lock, Error> {
        Ok(Lock::acquire(&self.scratch().join("copy.lock"))?)
    }
}

/// The commands that build the dependencies of a project with these `files` and run no test.
pub(crate) fn builds(settings: &Settings, files: &Files<'_>, has_common_home: bool) -> Vec<String> {
    let checks = super::test_commands::of(settings, files);
    commands::builds_ahead(files, &checks, has_common_home)
}

/// The scripts that install the dependencies of a project with these `files`.
fn scripts(settings: &Settings, files: &Files<'_>) -> Vec<String> {
    let inferred = || commands::installs(files).into_iter().map(|it| it.script).collect();
    settings.setup().map_or_else(inferred, <[_]>::to_vec)
}

fn manifests_digest(settings: &Settings, files: &Files<'_>) -> String {
    let inputs = commands::install_inputs(files).into_iter();
    let inputs =
        inputs.flat_map(|file| [files.read(file.as_str()).unwrap_or_default(), file.to_string()]);
    digest(scripts(settings, files).into_iter().chain(inputs))
}

fn digest(parts: impl Iterator<Item = String>) -> String {
    let digest = parts.fold(Sha256::new(), |digest, part| digest.chain_update(part + "\0"));
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
