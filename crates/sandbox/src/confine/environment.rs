//! The variables of a run: the user's own, without credentials and paths that the run cannot use.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::{env, thread};

use pitcrew_agent_core::secret;
use pitcrew_ecosystems::tools::{self, Surroundings, Value};

/// These variables change how a shell starts, or give the working folder of the user's own shell.
const SHELL_VARIABLES: &[&str] = &["BASH_ENV", "CDPATH", "ENV", "OLDPWD", "PWD"];
/// The prefixes of variables that are about the user's session, or about pitcrew's own call.
const SESSION_FAMILIES: &[&str] = &["BASH_FUNC_", "DBUS_", "GIT_", "PITCREW_", "XDG_"];
/// The prefixes of variables that give access to the user's accounts, whatever the rest of the name
/// is.
const ACCOUNT_FAMILIES: &[&str] = &["AWS_ACCESS", "JIRA_", "SSH_"];

const PROXY_VARIABLES: &[&str] =
    &["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"];

/// `NO_COLOR` is not set, since a project's tests may look at it. Colours are taken out of the
/// output instead.
const ALWAYS_SET: &[(&str, &str)] = &[("PAGER", "cat"), ("GIT_OPTIONAL_LOCKS", "0")];

/// The folders that a run's variables point to.
pub(super) struct Folders<'a> {
    pub(super) sandbox: &'a Path,
    /// The programs of the environments in the user's checkout.
    pub(super) users_programs: &'a [PathBuf],
    pub(super) home: &'a Path,
    /// Another path of that home, which those of all the project's runs have.
    pub(super) common_home: Option<&'a Path>,
    pub(super) temp: &'a Path,
    pub(super) real_home: &'a Path,
}

/// A run with a private network has a `proxy_port`.
pub(super) fn for_run(folders: &Folders<'_>, proxy_port: Option<u16>) -> BTreeMap<String, String> {
    let mut variables: BTreeMap<_, _> = inherited()
        .filter(|(name, value)| !is_unusable(name, value) && !is_credential(name, value))
        .collect();
    for tool in tools::all(|tools| tools.homes) {
        let folder = folders.real_home.join(tool.folder);
        if folder.is_dir() {
            variables.entry(tool.variable.to_owned()).or_insert_with(|| text(&folder));
        }
    }

    let mut set = |name: &str, value: String| variables.insert(name.to_owned(), value);
    if let Ok(path) = env::join_paths(search_path(folders)) {
        set("PATH", text(path.as_ref()));
    }
    set("HOME", text(folders.home));
    // Run by root, Yarn would not look in the home folder for its cache.
    set("XDG_CACHE_HOME", text(&folders.home.join(".cache")));
    for name in ["TMPDIR", "TMP", "TEMP"] {
        set(name, text(folders.temp));
    }
    for (name, value) in ALWAYS_SET {
        set(name, (*value).to_owned());
    }
    if let Some(port) = proxy_port {
        let proxy = format!("http://127.0.0.1:{port}");
        for name in PROXY_VARIABLES.iter().chain(tools::all(|tools| tools.proxy_variables)) {
            set(name, proxy.clone());
        }
        for name in ["NO_PROXY", "no_proxy"] {
            set(name, "localhost,127.0.0.1,::1".to_owned());
        }
    }
    let surroundings = Surroundings {
        proxy_port,
        home: folders.home,
        temp: folders.temp,
        processors: thread::available_parallelism().map_or(1, NonZero::get),
        variable: &|name| {
            env::var(name).ok().filter(|it| !is_credential(name, it)).unwrap_or_default()
        },
        users_folder: &|it| {
            Some(folders.real_home.join(it)).filter(|it| it.is_dir()).map(|it| text(&it))
        },
    };
    for (name, value) in tools::all(|tools| tools.run_variables) {
        let value = match value {
            Value::Text(value) => (*value).to_owned(),
            Value::InHome(folder) => text(&folders.home.join(folder)),
            Value::InCommonHome(folder) => match folders.common_home {
                Some(home) => text(&home.join(folder)),
                None => continue,
            },
            Value::InTemp(folder) => text(&folders.temp.join(folder)),
            Value::Computed(compute) => match compute(&surroundings) {
                Some(value) => value,
                None => continue,
            },
        };
        set(name, value);
    }
    variables
}

/// The names of pitcrew's own variables that a run does not get, since they may be credentials.
pub(crate) fn withheld() -> impl Iterator<Item = String> {
    inherited()
        .filter(|(name, value)| !is_unusable(name, value) && is_credential(name, value))
        .map(|(name, _)| name)
}

fn search_path(folders: &Folders<'_>) -> Vec<PathBuf> {
    let mut path = Vec::new();
    path.extend(tools::all(|tools| tools.project_programs).map(|it| folders.sandbox.join(it)));
    path.extend(tools::all(|tools| tools.home_programs).map(|it| folders.home.join(it)));
    path.extend_from_slice(folders.users_programs);
    path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    path
}

fn inherited() -> impl Iterator<Item = (String, String)> {
    env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

/// Whether the variable names a place that a run cannot write, or belongs to the user's session.
fn is_unusable(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    if name.starts_with("GIT_SSL_CA") {
        return false;
    }
    // Without such a variable the tool looks in the run's home, where the user's downloads are
    // linked.
    let moves_downloads = Path::new(value).is_absolute()
        && tools::all(|tools| tools.downloads).any(|download| download.variable == name);
    moves_downloads
        || SHELL_VARIABLES.contains(&name.as_str())
        || SESSION_FAMILIES.iter().any(|start| name.starts_with(start))
        || tools::all(|tools| tools.dropped_variables).any(|dropped| *dropped == name)
}

fn is_credential(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    ACCOUNT_FAMILIES.iter().any(|start| name.starts_with(start))
        || secret::is_credential_name(&name)
        || tools::is_login_variable(&name)
        || secret::redact(value) != value
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
