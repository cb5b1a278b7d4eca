//! Sets up a run's home folder.
//!
//! A run has a home folder of its own, so that every tool's cache lands there. It gets what tools
//! need from the user's home, and no credentials.

use std::env;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::secret;
use pitcrew_ecosystems::quote;
use pitcrew_ecosystems::tools::{self, Download, HomeFile};
use pitcrew_storage::{Error, read_text, write_atomic};

use crate::{Git, Job};

const MAX_SETTINGS_BYTES: u64 = 256 << 10;
/// What a test needs of the user's git config in order to make a repository and commit in it.
const GIT_SETTINGS: &[(&str, &str)] =
    &[("user", "name"), ("user", "email"), ("init", "defaultBranch"), ("safe", "directory")];

/// Makes a run's home folder. One that exists is left alone, because a coder may have put links in
/// it, and writing would follow those.
pub(crate) fn create_home(job: &Job<'_>) -> Result<(), Error> {
    if job.home.symlink_metadata().is_ok() { Ok(()) } else { fill_home(job.home, job.git) }
}

/// Writes what runs need of the user's settings into `home`, in which no coder's code may have run.
pub fn fill_home(home: &Path, git: &Git) -> Result<(), Error> {
    for file in tools::all(|tools| tools.settings_files) {
        let source = real_path(file);
        let target = home.join(file.path);
        copy_settings(file, &source, &target)?;
        for inner in entries(&source) {
            copy_settings(file, &inner, &target.join(inner.file_name().unwrap_or_default()))?;
        }
    }
    for (path, text) in tools::all(|tools| tools.home_files) {
        write_atomic(&home.join(path), text)?;
    }
    if let Some(config) = git_config(&git.repo.common_dir) {
        write_atomic(&home.join(".gitconfig"), config)?;
    }
    write_atomic(&home.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")
}

/// The texts of the user's settings that [`fill_home`] takes from.
pub fn users_settings() -> Vec<String> {
    let sources = tools::all(|tools| tools.settings_files).map(real_path);
    let files =
        sources.flat_map(|source| Vec::from_iter(entries(&source)).into_iter().chain([source]));
    files.map(|file| read_text(&file, MAX_SETTINGS_BYTES).unwrap_or_default()).collect()
}

/// Writes to `target` what a run may have of the settings at `source`, if there are any.
fn copy_settings(file: &HomeFile, source: &Path, target: &Path) -> Result<(), Error> {
    // An earlier copy must not outlive its source. Mostly there is none.
    let _ = std::fs::remove_file(target);
    let Ok(settings) = read_text(source, MAX_SETTINGS_BYTES) else { return Ok(()) };
    let kept = match file.filter {
        Some(filter) => filter(&settings).filter(|kept| secret::redact(kept) == *kept),
        None => Some(settings.split_inclusive('\n').filter(|line| is_copied(line)).collect()),
    };
    kept.map_or(Ok(()), |kept| write_atomic(target, kept))
}

/// The shell commands that link the user's downloads, and the folders that a person has shared,
/// into the run's home. They run confined, since a coder may have left links of its own there.
pub(crate) fn linking_commands(job: &Job<'_>) -> String {
    let mut commands = String::new();
    let mut bring = |program: &str, from: &Path, to: PathBuf| {
        if cfg!(unix) && from.exists() && to.symlink_metadata().is_err() {
            let folder = quote(&to.parent().unwrap_or(job.home).to_string_lossy());
            let from = quote(&from.to_string_lossy());
            commands += &format!("{{ mkdir -p {folder} && {program} {from} {folder}; }} 2>&-; ");
        }
    };
    for download in tools::all(|tools| tools.downloads) {
        let source = source_of(download);
        let target = job.home.join(download.folder);
        for name in download.copied {
            bring("cp", &source.join(name), target.join(name));
        }
        let mut linked = downloaded(download);
        for _ in 1..download.depth {
            linked = linked.iter().flat_map(|folder| entries(folder)).collect();
        }
        linked.retain(|path| {
            !download.unlinked.iter().any(|it| path.extension() == Some(it.as_ref()))
        });
        for path in &linked {
            if let Ok(inner) = path.strip_prefix(&source) {
                bring("ln -s", path, target.join(inner));
            }
        }
    }
    let real_home = env::home_dir().unwrap_or_default();
    for path in &job.access.linked_into_home {
        if let Ok(inner) = path.strip_prefix(&real_home) {
            bring("ln -s", path, job.home.join(inner));
        }
    }
    commands
}

/// The folders that a tool has downloaded for the user. Its other files are not for a run to read.
pub(super) fn downloaded(download: &Download) -> Vec<PathBuf> {
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    entries(&source_of(download)).filter(|path| path.is_dir() && !is_hidden(path)).collect()
}

/// The files beside those downloads of which a run gets a copy.
pub(super) fn copied(download: &Download) -> Vec<PathBuf> {
    download.copied.iter().map(|name| source_of(download).join(name)).collect()
}

/// The path of the user's own `file`.
pub(crate) fn real_path(file: &HomeFile) -> PathBuf {
    let moved = file.folder_variable.and_then(env::var_os);
    match moved.zip(Path::new(file.path).file_name()) {
        Some((folder, name)) => Path::new(&folder).join(name),
        None => env::home_dir().unwrap_or_default().join(file.path),
    }
}

/// Whether the settings file at `path` can be read, and has no line that may hold a credential.
pub(super) fn has_no_credentials(path: &Path) -> bool {
    read_text(path, MAX_SETTINGS_BYTES).is_ok_and(|text| !text.lines().any(may_be_credential))
}

fn source_of(download: &Download) -> PathBuf {
    let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let in_moved_cache =
        || Some(named("XDG_CACHE_HOME")?.join(download.folder.strip_prefix(".cache/")?));
    named(download.variable)
        .or_else(in_moved_cache)
        .unwrap_or_else(|| env::home_dir().unwrap_or_default().join(download.folder))
}

/// What is in `folder`, or nothing if it cannot be read.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_copied(line: &str) -> bool {
    let name = line.split('=').next().unwrap_or_default().trim();
    let names_a_place = tools::all(|tools| tools.dropped_settings).any(|dropped| *dropped == name);
    !names_a_place && !may_be_credential(line)
}

/// A setting is written as `name = value` or, in YAML, as `name: value`.
fn may_be_credential(line: &str) -> bool {
    let names = [line.split_once('='), line.split_once(": "), line.split_once("\" ")];
    let is_named = |(name, _): (&str, &str)| {
        secret::is_credential_name(name.trim()) || name.contains("npmAuth")
    };
    names.into_iter().flatten().any(is_named) || secret::redact(line) != line
}

fn git_config(common_dir: &Path) -> Option<String> {
    let repository = gix::open(common_dir).ok()?;
    let config = repository.config_snapshot();
    let mut text = String::new();
    for (section, name) in GIT_SETTINGS {
        for value in config.strings(format!("{section}.{name}").as_str()).into_iter().flatten() {
            text += &format!("[{section}]\n\t{name} = {}\n", config_value(&value.to_string()));
        }
    }
    Some(text)
}

/// `value` in the quotes of a git config file.
pub(crate) fn config_value(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}
