//! A run has a home folder of its own, so that every tool's cache lands there, and no credentials.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::secret;
use pitcrew_storage::{Error, read_text, write_atomic};

/// Tools that must still find what they installed in the real home folder.
pub(super) const TOOL_HOMES: &[(&str, &str)] = &[
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("NVM_DIR", ".nvm"),
    ("PYENV_ROOT", ".pyenv"),
    ("PYTHONUSERBASE", ".local"),
    ("RUSTUP_HOME", ".rustup"),
    ("VOLTA_HOME", ".volta"),
];

/// They name places that a run cannot write or must not reach, or belong to the user's checkout.
const DROPPED: &[&str] = &[
    "BASH_ENV",
    "CARGO_HOME",
    "CARGO_TARGET_DIR",
    "CDPATH",
    "ENV",
    "GOCACHE",
    "GOMODCACHE",
    "GOPATH",
    "GRADLE_USER_HOME",
    "NPM_CONFIG_CACHE",
    "NPM_CONFIG_USERCONFIG",
    "OLDPWD",
    "PIP_CACHE_DIR",
    "PWD",
    "RUSTC_WRAPPER",
    "UV_CACHE_DIR",
    "VIRTUAL_ENV",
];
const DROPPED_FAMILIES: &[&str] =
    &["AWS_ACCESS", "BASH_FUNC_", "DBUS_", "GIT_", "JIRA_", "PITCREW_", "SSH_", "XDG_"];

/// Settings such as a team's mirror, without which no dependency could be fetched.
const SETTINGS: &[&str] = &[
    ".cargo/config.toml",
    ".npmrc",
    ".config/pip/pip.conf",
    ".pip/pip.conf",
    ".config/uv/uv.toml",
    ".config/go/env",
];
const MAX_SETTINGS_BYTES: u64 = 256 << 10;

pub(super) fn for_run(
    sandbox: &Path,
    users_own: &[PathBuf],
    home: &Path,
    temp: &Path,
    real_home: &Path,
) -> BTreeMap<String, String> {
    let inherited = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut variables: BTreeMap<_, _> =
        inherited.filter(|(name, value)| is_kept(name, value)).collect();
    let text = |path: &Path| path.to_string_lossy().into_owned();
    for (name, folder) in TOOL_HOMES.iter().filter(|(_, folder)| real_home.join(folder).is_dir()) {
        variables.entry((*name).to_owned()).or_insert_with(|| text(&real_home.join(folder)));
    }

    let own = [sandbox.join("node_modules/.bin"), sandbox.join(".venv/bin"), home.join("venv/bin")];
    let path = env::join_paths(
        own.into_iter()
            .chain(users_own.iter().map(|it| it.join("bin")))
            .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
    );
    variables.extend(path.ok().map(|path| ("PATH".to_owned(), text(path.as_ref()))));
    // Run by root, Yarn would not look in the home folder for its cache.
    let cache = home.join(".cache");
    let places = [
        ("HOME", home),
        ("XDG_CACHE_HOME", &cache),
        ("TMPDIR", temp),
        ("TMP", temp),
        ("TEMP", temp),
    ]
    .map(|(name, it)| (name, text(it)));
    // Not `NO_COLOR`, which a project's tests may look at. Colours are taken out of the output instead.
    let manners = [("PAGER", "cat"), ("npm_config_yes", "false"), ("GIT_OPTIONAL_LOCKS", "0")]
        .map(|(name, it)| (name, it.to_owned()));
    variables
        .extend(places.into_iter().chain(manners).map(|(name, value)| (name.to_owned(), value)));
    variables
}

fn is_kept(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    let is_dropped =
        DROPPED.contains(&name.as_str()) || DROPPED_FAMILIES.iter().any(|it| name.starts_with(it));
    name.starts_with("GIT_SSL_CA")
        || !is_dropped && !secret::is_credential_name(&name) && secret::redact(value) == value
}

/// Makes a run's home folder, unless it is there: a coder may have filled it with links since.
pub(crate) fn furnish_home(home: &Path) -> Result<(), Error> {
    if home.symlink_metadata().is_ok() {
        return Ok(());
    }
    let real_home = env::home_dir().unwrap_or_default();
    for name in SETTINGS {
        let moved = name
            .strip_prefix(".cargo/")
            .and_then(|file| Some(PathBuf::from(env::var_os("CARGO_HOME")?).join(file)));
        if let Ok(settings) =
            read_text(&moved.unwrap_or_else(|| real_home.join(name)), MAX_SETTINGS_BYTES)
        {
            write_atomic(
                &home.join(name),
                settings.split_inclusive('\n').filter(|line| is_plain(line)).collect::<String>(),
            )?;
        }
    }
    write_atomic(&home.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")
}

fn is_plain(setting: &str) -> bool {
    let name = setting.split_once('=').map_or("", |(name, _)| name.trim());
    !secret::is_credential_name(name) && secret::redact(setting) == setting
}
