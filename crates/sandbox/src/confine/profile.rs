//! What one run may read and write, in a form that every system's mechanism can enforce.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use pitcrew_ecosystems::tools;
use serde::{Deserialize, Serialize};

use super::environment::{self, Folders};
use super::{Confinement, home};
use crate::Job;
use crate::network::{self, PrivateNetwork};

/// PostgreSQL allows a name 63 bytes.
const MAX_OWNER_CHARS: usize = 30;

/// Opening `/dev/ptmx` makes a new pseudo-terminal, and gives no access to any other.
const DEVICES: &[&str] = &[
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/shm",
    "/dev/ptmx",
];

/// Variables that name a place with credentials, which may be outside the home folder.
const CREDENTIAL_PLACES: &[&str] = &[
    "AWS_SHARED_CREDENTIALS_FILE",
    "DOCKER_CONFIG",
    "GH_CONFIG_DIR",
    "GNUPGHOME",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "KUBECONFIG",
    "PITCREW_HOME",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
];

/// What one run may do. It may read everything except what is `hidden`. Inside a hidden folder it
/// may read what is `readable`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) level: Confinement,
    /// Whether the run gets a mount namespace, and in it pseudo-terminals of its own.
    pub(crate) has_namespace: bool,
    /// Whether a tool of the project must list every folder above it. Landlock allows that only for
    /// all below a folder, so the run gets it only where mounts can hide the hidden folders first.
    pub(crate) lists_folders_above: bool,
    /// The run's own network, if it is to have one and the system allows that.
    pub(crate) network: Option<PrivateNetwork>,
    /// The line that runs afterwards, however the command has ended.
    pub(crate) after: Option<String>,
    /// What is mounted for the run, in order.
    pub(crate) mounts: Vec<Mount>,
    /// Whether the run may not even reach the servers that listen on a path.
    pub(crate) is_isolated: bool,
    pub(crate) writable: Vec<PathBuf>,
    pub(crate) hidden: Vec<PathBuf>,
    pub(crate) readable: Vec<PathBuf>,
    /// Hidden files that tools insist on reading. In a namespace they read as empty.
    pub(crate) emptied: Vec<PathBuf>,
    pub(crate) environment: BTreeMap<String, String>,
    /// The team's variables. Only the confined command gets them, since one such as `LD_PRELOAD`
    /// would otherwise put a coder's code into the helpers that are not confined.
    pub(crate) variables: Vec<(String, String)>,
    /// The names of the variables with credentials. Their values come in the helper's environment,
    /// because the profile is written to a file.
    pub(crate) secrets: Vec<String>,
}

/// A change to how a run sees one folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Mount {
    /// The folder is at `alias` too.
    Alias { folder: PathBuf, alias: PathBuf },
    /// What is in `changes` lies over the folder, and all writes go there.
    Layer { folder: PathBuf, changes: PathBuf },
}

impl Profile {
    pub(crate) fn new(
        job: &Job<'_>,
        level: Confinement,
        temp: &Path,
        helper: &Path,
    ) -> io::Result<Self> {
        let real_home = env::home_dir().unwrap_or_default();
        let hidden = hidden(job, &real_home);
        let mut readable = installed(&real_home);
        let needed = [&job.sandbox.path, &job.sandbox.checkout, &job.git.repo.common_dir, helper];
        readable.extend(needed.map(Path::to_owned));
        readable.extend_from_slice(&job.access.readable);

        let mut emptied = Vec::new();
        for folder in job.sandbox.path.ancestors().skip(1) {
            readable.extend(tools::all(|tools| tools.looked_up_files).map(|it| folder.join(it)));
            for file in real(tools::all(|tools| tools.looked_up_logins).map(|it| folder.join(it))) {
                if home::has_no_credentials(&file) {
                    readable.push(file);
                } else if file.is_file() && hidden.iter().any(|it| file.starts_with(it)) {
                    emptied.push(file);
                }
            }
        }
        emptied.retain(|file| !real(job.access.readable.clone()).contains(file));

        // A sandbox with no environment of its own, such as a `.venv`, uses the one in the user's
        // checkout. That one need not be active.
        let mut users_programs = Vec::new();
        for environment in tools::all(|tools| tools.environments) {
            let folder = job.git.repo.checkout().path().join(environment.folder);
            if folder.join(environment.marker).is_file() {
                users_programs.push(folder.join(environment.programs));
                readable.push(folder);
            }
        }
        let is_private = job.access.is_private && super::has_private_network(helper);
        let network =
            is_private.then(|| PrivateNetwork::new(job.access.reach.clone())).transpose()?;
        let has_namespace = level != Confinement::Unconfined && super::has_namespaces(helper);
        if job.access.isolation.is_some() && !(has_namespace && is_private) {
            return Err(io::Error::other("this system cannot isolate a run"));
        }
        let common_home = job.access.common_home.as_deref().filter(|_| has_namespace);
        let mounts = mounts(job, common_home)?;
        let folders = Folders {
            common_home,
            sandbox: &job.sandbox.path,
            users_programs: &users_programs,
            home: job.home,
            temp,
            real_home: &real_home,
        };
        let mut environment =
            environment::for_run(&folders, network.as_ref().map(|it| it.proxy_port));
        let identity = identity(job)?;
        let with_identity = |(name, value): &(String, String)| {
            let fill_in = |text: String, (own, value): &(&str, String)| {
                text.replace(&format!("${{{own}}}"), value)
            };
            (name.clone(), identity.iter().fold(value.clone(), fill_in))
        };
        let variables = job.access.variables.iter().map(with_identity).collect();
        environment.extend(identity.map(|(name, value)| (name.to_owned(), value)));
        Ok(Self {
            level,
            network,
            after: job.access.after.clone(),
            has_namespace,
            is_isolated: job.access.isolation.is_some(),
            lists_folders_above: tools::all(|tools| tools.lists_folders_above)
                .any(|name| job.sandbox.path.join(name).exists())
                && super::has_mounts(helper),
            writable: writable(job, temp, &mounts),
            mounts,
            hidden,
            readable: real(readable),
            emptied,
            environment,
            variables,
            secrets: job.access.secrets.iter().map(|(name, _)| name.clone()).collect(),
        })
    }

    /// Whether the run may write `path`, which is free of links.
    pub(crate) fn may_write(&self, path: &Path) -> bool {
        self.writable.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether the run may read `path`. Of the rules that cover a path, the deepest decides.
    pub(crate) fn may_read(&self, path: &Path) -> bool {
        let depth = |rules: &[PathBuf]| {
            let covering = rules.iter().filter(|rule| path.starts_with(rule));
            covering.map(|rule| rule.components().count()).max()
        };
        let hidden = depth(&self.hidden);
        hidden.is_none() || depth(&self.readable) > hidden || self.may_write(path)
    }
}

/// The variables by which a run keeps apart from all others. Its name suits a database too.
fn identity(job: &Job<'_>) -> io::Result<[(&'static str, String); 3]> {
    let ticket = job.access.ticket.clone().unwrap_or_default();
    let owner = job.access.ticket.as_deref().unwrap_or("run").to_lowercase();
    let owner: String = owner.chars().take(MAX_OWNER_CHARS).collect();
    let random = RandomState::new().hash_one(job.log) as u32;
    let run = format!("{}_{random:08x}", owner.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let port = network::free_port()?.to_string();
    Ok([("PITCREW_TICKET", ticket), ("PITCREW_RUN", run), ("PITCREW_PORT", port)])
}

/// The whole home gets the common path, since a run could replace any folder in it by a link.
fn mounts(job: &Job<'_>, common_home: Option<&Path>) -> io::Result<Vec<Mount>> {
    let mut mounts = Vec::new();
    if let Some(isolation) = &job.access.isolation {
        mounts.extend([
            Mount::Layer { folder: job.sandbox.path.clone(), changes: isolation.changed_files() },
            Mount::Layer { folder: job.home.to_owned(), changes: isolation.folder.join("home") },
            Mount::Alias { folder: isolation.reports(), alias: isolation.usual_reports.clone() },
        ]);
    }
    if let Some(alias) = common_home {
        fs::create_dir_all(alias)?;
        mounts.push(Mount::Alias { folder: job.home.to_owned(), alias: alias.to_owned() });
    }
    Ok(mounts)
}

fn writable(job: &Job<'_>, temp: &Path, mounts: &[Mount]) -> Vec<PathBuf> {
    let mut paths = vec![job.home.to_owned(), temp.to_owned()];
    for mount in mounts {
        if let Mount::Alias { alias, .. } = mount {
            paths.push(alias.clone());
        }
    }
    if !job.access.is_read_only {
        paths.push(job.sandbox.path.clone());
    }
    paths.extend(DEVICES.iter().map(PathBuf::from));
    paths.extend_from_slice(&job.access.writable);
    real(paths)
}

fn hidden(job: &Job<'_>, real_home: &Path) -> Vec<PathBuf> {
    let mut paths = vec![real_home.to_owned(), "/run/secrets".into()];
    paths.extend(CREDENTIAL_PLACES.iter().filter_map(env::var_os).map(PathBuf::from));
    paths.extend(tools::all(|tools| tools.credentials_files).map(home::real_path));
    paths.extend_from_slice(&job.access.hidden);
    let mut paths = real(paths);
    // A user whose home is `/` must still be able to run programs.
    paths.retain(|path| path.parent().is_some());
    paths
}

/// The user's toolchains, programs and downloads, of which many are in the home folder.
fn installed(real_home: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for tool in tools::all(|tools| tools.homes).filter(|tool| tool.is_readable) {
        let moved = env::var_os(tool.variable).map(PathBuf::from);
        paths.push(moved.unwrap_or_else(|| real_home.join(tool.folder)));
    }
    paths.extend(tools::all(|tools| tools.installed_folders).map(|it| real_home.join(it)));
    for download in tools::all(|tools| tools.downloads) {
        paths.extend(home::downloaded(download));
        paths.extend(home::copied(download));
    }
    let search_path = env::var_os("PATH").unwrap_or_default();
    paths.extend(env::split_paths(&search_path).map(|it| installation(it, real_home)));
    paths
}

/// A folder on the `PATH` with the libraries beside it, unless credentials may be beside it too.
fn installation(programs: PathBuf, real_home: &Path) -> PathBuf {
    let may_hold_credentials = |parent: &Path| {
        let mut folders = tools::all(|tools| tools.folders_with_credentials);
        parent == real_home || folders.any(|folder| parent == real_home.join(folder))
    };
    let has_libraries_beside = programs.ends_with("bin") || programs.ends_with("shims");
    match programs.parent() {
        Some(parent) if has_libraries_beside && !may_hold_credentials(parent) => parent.to_owned(),
        _ => programs,
    }
}

/// Those of `paths` that exist, free of links.
fn real(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut real: Vec<_> = paths
        .into_iter()
        .filter(|path| path.is_absolute())
        .filter_map(|path| dunce::canonicalize(path).ok())
        .collect();
    real.sort();
    real.dedup();
    real
}
