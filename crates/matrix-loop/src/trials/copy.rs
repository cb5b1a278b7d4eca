//! Prepares the copy in which a snapshot is run.
//!
//! The copy for a ticket or a branch is what a fresh clone would be: the snapshot's files, with the dependencies that
//! its own manifests name. They are installed as the sandbox's were, and stay from run to run for
//! as long as the manifests are the same.
//!
//! For a batch with no ticket, or where installing fails, the copy borrows the working tree's dependencies.
//! Those are the wrong ones for a snapshot with other manifests, and its runs say so.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, TreeId};
use pitcrew_ecosystems::{Files, commands, runners, tools};
use pitcrew_evidence::{Trial, TrialMode, TrialPurpose};
use pitcrew_sandbox::{Access, Builds, Mirror, Sandbox, Snapshots};
use pitcrew_storage::{Format, Lock, Store};
use serde::{Deserialize, Serialize};

use super::host::TrialHost;
use crate::error::{Error, HostError};
use crate::ids;

/// The copy's folder in the scratch folder.
const COPY: &str = "tree";
pub(super) const MAX_LOG_BYTES: u64 = 80 << 20;
const OTHER_DEPENDENCIES: &str = "its own versions of the dependencies could not be installed";

/// See [`prepare_copy`](super::prepare_copy).
pub type GiveInstall<'a> = &'a dyn Fn(&TreeId, &Path, &Path) -> Result<bool, HostError>;

/// Makes the copy for each trial of one change.
pub(super) struct Copier<'a> {
    pub(super) host: &'a dyn TrialHost,
    pub(super) snapshots: &'a Snapshots,
    /// The ticket's sandbox, if the change has one.
    pub(super) sandbox: Option<&'a Sandbox>,
    /// The snapshot that the working tree holds.
    pub(super) head: &'a TreeId,
    /// Whether the copy gets dependencies of its own.
    pub(super) installs: Cell<bool>,
    /// Whether a copy must do without the ignored files that it otherwise borrows from the sandbox.
    pub(super) is_fresh_clone: bool,
}

/// A folder that is ready for a run.
pub(super) struct PreparedFolder {
    pub(super) folder: Sandbox,
    pub(super) access: Access,
    /// Why a failure here says nothing about the code.
    pub(super) obstacle: Option<String>,
}

/// What is installed in the copy.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Installed {
    /// The digest of the scripts that were run, and of the manifests and lockfiles.
    digest: String,
    /// The files and folders that the install made.
    products: Vec<String>,
    /// The snapshot that it ran on, if it may have built something from that snapshot's source.
    built_from: Option<TreeId>,
    /// Whether that snapshot had the change's code, and not the base's.
    has_change: bool,
}

impl Installed {
    /// Whether what the install built, if anything, is fit for `trial`.
    ///
    /// A run of a few tests may use what was built from the base's code. If they then fail on the
    /// change, the whole command is run, and that always has a build of its own.
    fn is_built_for(&self, trial: &Trial<'_>, head: &TreeId) -> bool {
        let may_use_old_build = matches!(trial.mode, TrialMode::Only(..) | TrialMode::Named(..))
            && (!self.has_change
                || trial.purpose != TrialPurpose::Base && self.built_from.as_ref() == Some(head));
        self.built_from.as_ref().is_none_or(|tree| tree == trial.tree || may_use_old_build)
    }
}

impl Format for Installed {
    const VERSION: u32 = 1;
}

impl Copier<'_> {
    /// Makes the copy hold the tree of `trial`, which has `files`.
    pub(super) fn prepare(
        &self,
        trial: &Trial<'_>,
        files: &Files<'_>,
        is_set_up: bool,
    ) -> Result<PreparedFolder, Error> {
        let scratch = self.scratch_for(trial)?;
        let _lock = lock(&scratch)?;
        let can_install = self.installs.get() && is_set_up;
        if can_install && let Some(mut copy) = self.installed_copy(trial, files, &scratch, None)? {
            // The coder may have installed a part of the project that no manifest led us to.
            self.snapshots.lend_to(&mut copy, &|path| self.is_missed_install(path, trial))?;
            let access = self.access(&copy, Some(&scratch.join("installed")));
            return Ok(PreparedFolder { folder: copy.place, access, obstacle: None });
        }

        // With no sandbox nothing has shown that an install can work, so it is not tried again.
        self.installs.set(self.installs.get() && self.sandbox.is_some());
        record(&scratch).save(&Installed::default())?;
        let builds = if self.sandbox.is_some() { Builds::Left } else { Builds::Copied };
        let copy = self.snapshots.mirror(trial.tree, &scratch.join(COPY), builds)?;
        let is_borrowing_other = !copy.lent.is_empty() || self.sandbox.is_some();
        let obstacle = (is_borrowing_other && !self.has_same_manifests(trial.tree, self.head)?)
            .then(|| OTHER_DEPENDENCIES.to_owned());
        Ok(PreparedFolder { access: self.access(&copy, None), folder: copy.place, obstacle })
    }

    /// Installs the dependencies of the head in the copy, unless a check has made that already.
    pub(super) fn install_ahead(&self, give_install: GiveInstall<'_>) -> Result<(), Error> {
        let scratch = self.host.scratch()?;
        let _lock = lock(&scratch)?;
        if scratch.join(COPY).exists() {
            return Ok(());
        }
        let paths = self.snapshots.files(self.head)?;
        let read = |path: &str| self.snapshots.read(self.head, path);
        let mut trial = Trial::new(self.head, "", TrialMode::KeepGoing);
        trial.purpose = TrialPurpose::Base;
        self.installed_copy(&trial, &Files::new(&paths, &read), &scratch, Some(give_install))
            .map(drop)
    }

    /// The folder of the copy for `trial`. A branch runs in the copy itself, so a base with other
    /// manifests gets a second one. Otherwise every turn between the two would cost an install.
    fn scratch_for(&self, trial: &Trial<'_>) -> Result<PathBuf, Error> {
        let scratch = self.host.scratch()?;
        let needs_own = self.sandbox.is_none()
            && self.installs.get()
            && !self.has_same_manifests(trial.tree, self.head)?;
        Ok(if needs_own { scratch.join("base") } else { scratch })
    }

    /// A copy with its own dependencies, unless they cannot be installed.
    fn installed_copy(
        &self,
        trial: &Trial<'_>,
        files: &Files<'_>,
        scratch: &Path,
        give_install: Option<GiveInstall<'_>>,
    ) -> Result<Option<Mirror>, Error> {
        let tree = trial.tree;
        let (scripts, may_build): (Vec<String>, bool) = match self.host.setup_commands() {
            Some(configured) => (configured.to_vec(), !configured.is_empty()),
            None => {
                let installs = commands::installs(files);
                let may_build = installs.iter().any(|it| it.may_build);
                (installs.into_iter().map(|it| it.script).collect(), may_build)
            }
        };
        let digest = ids::sha256(scripts.join("\0") + &self.manifests(tree)?);
        let last = record(scratch).load().unwrap_or_default();
        let is_current = last.digest == digest && last.is_built_for(trial, self.head);

        let kept = if is_current { last.products } else { Vec::new() };
        let mut copy = self.snapshots.clean_copy(tree, &scratch.join(COPY), &kept)?;
        self.snapshots.complete(&copy)?;
        if self.sandbox.is_some() {
            self.snapshots.seed_builds(&copy, tree)?;
        }
        self.snapshots.lend_to(&mut copy, &|path| self.is_users_own(path))?;
        if is_current {
            return Ok(Some(copy));
        }

        // An install that is cut short must not pass for the one before it.
        record(scratch).save(&Installed::default())?;
        let install_folder = scratch.join("installed");
        fs::create_dir_all(&install_folder).map_err(pitcrew_sandbox::Error::Run)?;
        let before = self.snapshots.added_to(&copy)?;
        let is_given =
            give_install.map_or(Ok(false), |give| give(tree, &copy.place.path, &install_folder))?;
        for script in scripts.iter().filter(|_| !is_given) {
            let mut access = self.access(&copy, Some(&install_folder));
            access.is_install = true;
            access.reach.hosts = commands::registries(files);
            access.label = Some("the install in a clean copy".to_owned());
            // The audit log records a run's line, and a script is too long for that.
            access.prelude += &format!("{script}\n");
            if self.host.run("# install in a copy", &copy.place, access)?.0.exit_code != Some(0) {
                return Ok(None);
            }
        }

        let mut products = self.snapshots.added_to(&copy)?;
        products.retain(|path| !before.contains(path) && !tools::is_cache_folder(name(path)));
        let has_built = may_build || products.iter().any(|path| is_built(path));
        let built_from = has_built.then(|| tree.clone());
        let has_change = trial.purpose != TrialPurpose::Base;
        record(scratch).save(&Installed { digest, products, built_from, has_change })?;
        Ok(Some(copy))
    }

    /// What a run in `copy` may reach. It cannot read the sandbox, so it cannot load the wrong
    /// source.
    fn access(&self, copy: &Mirror, install_folder: Option<&Path>) -> Access {
        let mut access = Access::default();
        access.prelude = runners::copy_prelude(install_folder);
        access.writable.extend(install_folder.map(Path::to_owned));
        access.hidden.extend(self.sandbox.map(|sandbox| sandbox.path.clone()));
        access.readable.clone_from(&copy.lent);
        access
    }

    /// Whether the copy gets the ignored file at `path`, because the user's checkout has it too.
    fn is_users_own(&self, path: &Path) -> bool {
        if self.sandbox.is_none() {
            is_variables_file(path)
        } else if self.is_fresh_clone {
            is_users_variables_file(self.snapshots, path)
        } else {
            self.snapshots.is_as_in_checkout(path)
        }
    }

    /// Whether an ignored `path` holds dependencies that `trial` cannot get in another way. An
    /// interpreter's environment is made again by the tools that need it, unless a command names
    /// it.
    fn is_missed_install(&self, path: &Path, trial: &Trial<'_>) -> bool {
        if self.is_fresh_clone && self.snapshots.is_installed_by_hand(path) {
            return false;
        }
        let path = path.to_string_lossy();
        let is_environment =
            tools::all(|tools| tools.environments).any(|it| it.folder == name(&path));
        tools::is_dependency_folder(name(&path))
            && (!is_environment || trial.command.contains(&format!("{}/", name(&path))))
    }

    pub(super) fn has_same_manifests(&self, one: &TreeId, other: &TreeId) -> Result<bool, Error> {
        Ok(one == other || self.manifests(one)? == self.manifests(other)?)
    }

    /// The names and contents of the files of `tree` that decide what is installed.
    fn manifests(&self, tree: &TreeId) -> Result<String, Error> {
        let paths = self.snapshots.files(tree)?;
        let read = |path: &str| self.snapshots.read(tree, path);
        let inputs = commands::install_inputs(&Files::new(&paths, &read));
        let entry = |path: &str| format!("{path}\0{}\0", read(path).unwrap_or_default());
        Ok(inputs.iter().map(|path| entry(path.as_str())).collect())
    }
}

/// The files that are in the copy now, and not in its snapshot.
pub(crate) fn files_added_to_copy(
    snapshots: &Snapshots,
    scratch: &Path,
) -> Result<Vec<String>, Error> {
    Ok(snapshots.files_added_to(&scratch.join(COPY))?)
}

/// A test for whether the last install has made a file in the copy just as `sandbox` has it.
pub(crate) fn installed_files(scratch: PathBuf, sandbox: &Path) -> impl Fn(&RepoPath) -> bool {
    let products = record(&scratch).load().unwrap_or_default().products;
    move |file: &RepoPath| {
        products.iter().any(|product| Path::new(file.as_str()).starts_with(product))
            && is_same(&scratch.join(COPY).join(file), &sandbox.join(file))
    }
}

/// An ignored folder that the `log` of a run in `copy` names and that only the working tree has, as
/// after a build by hand. The tests that need that folder fail in any copy, whatever its code.
pub(super) fn missed_ignored_folder(
    snapshots: &Snapshots,
    copy: &Path,
    log: &Path,
) -> Result<Option<String>, Error> {
    let log = pitcrew_storage::read_output(log, MAX_LOG_BYTES).unwrap_or_default();
    let is_named = |folder: &str| {
        let starts_word =
            |at: usize| !log[..at].ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c));
        log.match_indices(&format!("{folder}/")).any(|(at, _)| starts_word(at))
    };
    let ignored = snapshots.ignored(&[])?;
    let mut folders = ignored.iter().map(|(path, ..)| path.as_str().trim_end_matches('/'));
    let missed = folders.find(|folder| {
        is_built(folder)
            && !tools::is_cache_folder(name(folder))
            && !copy.join(folder).exists()
            && is_named(folder)
    });
    Ok(missed.map(str::to_owned))
}

/// Whether the ignored file at `path` holds variables, and is the same in the user's checkout.
/// Every developer makes such a file, so even a fresh clone may count on it.
pub(crate) fn is_users_variables_file(snapshots: &Snapshots, path: &Path) -> bool {
    is_variables_file(path) && snapshots.is_as_in_checkout(path)
}

fn is_variables_file(path: &Path) -> bool {
    name(&path.to_string_lossy()).starts_with(".env")
}

/// Where the copy is, in the `scratch` folder.
pub(super) fn folder(scratch: &Path) -> PathBuf {
    scratch.join(COPY)
}

/// Whether both are folders, or files with the same content.
fn is_same(one: &Path, other: &Path) -> bool {
    one.is_dir() && other.is_dir() || fs::read(one).is_ok_and(|it| fs::read(other).ok() == Some(it))
}

/// Waits until nobody fills the copy in the `scratch` folder.
pub fn lock(scratch: &Path) -> Result<Lock, Error> {
    Ok(Lock::acquire(&scratch.join("copy.lock"))?)
}

fn record(scratch: &Path) -> Store<Installed> {
    Store::at(scratch.join("installed.json"))
}

/// Whether an install may have made `path` from the project's own source.
fn is_built(path: &str) -> bool {
    let alone = Vec::from_iter(RepoPath::new(path));
    let is_lockfile = !commands::install_inputs(&Files::new(&alone, &|_| None)).is_empty();
    !name(path).starts_with('.') && !tools::is_dependency_folder(name(path)) && !is_lockfile
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
