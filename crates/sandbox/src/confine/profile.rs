use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Confinement;
use super::environment::{self, TOOL_HOMES};
use crate::Job;

const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/shm"];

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

/// Where installers put programs and their libraries, in the home folder.
const INSTALLED: &[&str] = &[
    ".local/lib",
    ".local/pipx",
    ".local/share/pipx",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".local/share/pnpm",
    ".local/share/fnm",
    ".sdkman",
];

/// Tools look for these in every folder above the project, and fail on one that they cannot read.
const LOOKED_UP: &[&str] = &[
    ".cargo/config.toml",
    ".cargo/config",
    ".editorconfig",
    ".python-version",
    ".tool-versions",
    "Cargo.toml",
    "go.work",
    "node_modules",
    "package.json",
    "pyproject.toml",
    "rust-toolchain.toml",
    "tsconfig.json",
];

/// What one run may do. Everything may be read but what is `hidden`, and in that what is `readable`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) level: Confinement,
    pub(crate) writable: Vec<PathBuf>,
    pub(crate) hidden: Vec<PathBuf>,
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) environment: BTreeMap<String, String>,
    /// Variables that come with the process, since this is written to a file.
    pub(crate) secrets: Vec<String>,
}

impl Profile {
    pub(crate) fn new(job: &Job<'_>, level: Confinement, temp: &Path, helper: &Path) -> Self {
        let (sandbox, home) = (job.sandbox, env::home_dir().unwrap_or_default());
        let writable = [job.home, temp]
            .into_iter()
            .chain((!job.access.is_read_only).then_some(&*sandbox.path))
            .map(Path::to_owned)
            .chain(DEVICES.iter().map(PathBuf::from))
            .chain(job.access.writable.clone());

        // The user's Python environment serves a sandbox that has none, active or not.
        let mut users_own =
            [".venv", "venv"].map(|name| job.git.repo.checkout().path().join(name)).to_vec();
        users_own.retain(|folder| folder.join("pyvenv.cfg").is_file());

        let cargo = env::var_os("CARGO_HOME").map(PathBuf::from).into_iter();
        let hidden = CREDENTIAL_PLACES.iter().filter_map(env::var_os).map(PathBuf::from);
        let hidden = hidden
            .chain(cargo.flat_map(|it| [it.join("credentials"), it.join("credentials.toml")]));
        let hidden =
            hidden.chain([home.clone(), "/run/secrets".into()]).chain(job.access.hidden.clone());

        let tools = TOOL_HOMES.iter().map(|(name, folder)| {
            env::var_os(name).map_or_else(|| home.join(folder), PathBuf::from)
        });
        let readable = tools
            .filter(|folder| !folder.ends_with(".local"))
            .chain(INSTALLED.iter().map(|it| home.join(it)));
        let path = env::var_os("PATH").unwrap_or_default();
        let readable = readable.chain(env::split_paths(&path).map(|it| installation(it, &home)));
        let readable = readable.chain(
            sandbox.path.ancestors().flat_map(|up| LOOKED_UP.iter().map(|name| up.join(name))),
        );
        let readable = readable
            .chain(
                [&sandbox.path, &sandbox.checkout, &job.git.repo.common_dir, helper]
                    .map(Path::to_owned),
            )
            .chain(users_own.clone())
            .chain(job.access.readable.clone());

        let mut hidden = real(hidden);
        hidden.retain(|path| path.parent().is_some());
        let secrets = job.access.secrets.iter().map(|(name, _)| name.clone()).collect();
        let environment = environment::for_run(&sandbox.path, &users_own, job.home, temp, &home);
        Self {
            level,
            writable: real(writable),
            hidden,
            readable: real(readable),
            environment,
            secrets,
        }
    }
}

/// A folder on the `PATH` with the libraries beside it, unless credentials may be beside it too.
fn installation(programs: PathBuf, home: &Path) -> PathBuf {
    let is_shared = |parent: &Path| {
        ["", ".local", ".cargo", ".docker", ".config"].iter().any(|it| parent == home.join(it))
    };
    match programs.parent() {
        Some(parent)
            if (programs.ends_with("bin") || programs.ends_with("shims")) && !is_shared(parent) =>
        {
            parent.to_owned()
        }
        _ => programs,
    }
}

/// Those of `paths` that exist, free of links.
fn real(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut real: Vec<_> = paths
        .filter(|path| path.is_absolute())
        .filter_map(|path| dunce::canonicalize(path).ok())
        .collect();
    real.sort();
    real.dedup();
    real
}
