//! Which files make up the spec at a path.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::text::listed;
use pitcrew_storage::Root;

use crate::{Error, MAX_TICKET_BYTES};

/// The file that says why an OpenSpec change is made.
pub(super) const PROPOSAL: &str = "proposal.md";
const SPEC: &str = "spec.md";
/// The names of the file that holds a folder's spec. The first that is there counts.
const MAIN_FILES: &[&str] = &[SPEC, "requirements.md", "bugfix.md"];
const EXTENSIONS: &[&str] = &["md", "markdown", "feature"];
/// A walk through folders ends after this many files and folders.
const MAX_ENTRIES: usize = 100_000;
/// These folders are large, and hold no spec of the project's own.
const SKIPPED: &[&str] = &[".git", "node_modules", "target", "vendor", ".venv"];

/// One spec. Its paths start at the top of the project.
pub(super) struct SpecFiles {
    /// The spec's folder if it has one of its own, and otherwise its file.
    pub(super) name: PathBuf,
    /// There is at least one.
    pub(super) files: Vec<PathBuf>,
}

impl SpecFiles {
    /// The spec at `path`, which exists. A folder and its main file are the same spec.
    pub(super) fn at(root: &Root, path: &Path) -> Result<Self, Error> {
        if root.path().join(path).is_dir() {
            let files = in_folder(root, path);
            return match files.is_empty() {
                true => Err(no_spec_in(root, path)),
                false => Ok(Self { name: path.to_owned(), files }),
            };
        }
        if !has_extension(path, EXTENSIONS) {
            let cause = "it is neither Markdown nor Gherkin. Name a .md or a .feature file.";
            return Err(Error::Malformed { origin: slashed(path), cause: cause.to_owned() });
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let whole = folder.map(|it| Self { name: it.to_owned(), files: in_folder(root, it) });
        let whole = whole.filter(|whole| whole.files.first().is_some_and(|main| main == path));
        Ok(whole.unwrap_or_else(|| Self { name: path.to_owned(), files: vec![path.to_owned()] }))
    }
}

/// The first file or folder of the project that `is_wanted`.
pub(super) fn search(root: &Root, is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    walk(root, Path::new("")).find(|path| is_wanted(path))
}

/// `path` as it is written on every system.
pub(super) fn slashed(path: &Path) -> String {
    let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

pub(super) fn has_name(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub(super) fn too_large(folder: &Path) -> Error {
    let limit = MAX_TICKET_BYTES / 1024;
    let cause = format!("its files have over {limit} KiB together. Name one of them.");
    Error::Malformed { origin: slashed(folder), cause }
}

/// The files of the spec that `folder` stands for, with the main one first.
fn in_folder(root: &Root, folder: &Path) -> Vec<PathBuf> {
    let entries = entries(root, folder);
    let named = |name: &str| entries.iter().map(|(path, _)| path).find(|it| has_name(it, name));
    if let Some(main) = MAIN_FILES.iter().find_map(|name| named(name)) {
        return vec![main.clone()];
    }
    let is_change = folder.parent().is_some_and(|parent| has_name(parent, "changes"));
    let specs = named("specs").filter(|_| is_change || named(PROPOSAL).is_some());
    let specs = specs.into_iter().flat_map(|specs| walk(root, specs));
    named(PROPOSAL).cloned().into_iter().chain(specs.filter(|it| has_name(it, SPEC))).collect()
}

fn no_spec_in(root: &Root, folder: &Path) -> Error {
    let is_spec = |path: &PathBuf| {
        has_extension(path, &["feature"])
            || MAIN_FILES.iter().chain([&PROPOSAL]).any(|name| has_name(path, name))
    };
    let below = Vec::from_iter(walk(root, folder).filter(is_spec).map(|path| slashed(&path)));
    let fix = match below.is_empty() {
        true => "Name the file that holds the spec.".to_owned(),
        false => format!("Name one of the specs in it: {}.", listed(below, 3)),
    };
    let cause = format!("the folder has no {} or {PROPOSAL}. {fix}", MAIN_FILES.join(", "));
    Error::Malformed { origin: slashed(folder), cause }
}

/// All that is below `folder`, the nearest first. Links to folders are not followed.
fn walk(root: &Root, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut waiting = VecDeque::from(entries(root, folder));
    let next = move || {
        let (path, is_folder) = waiting.pop_front()?;
        let is_skipped = SKIPPED.iter().any(|name| has_name(&path, name));
        if is_folder && !is_skipped && waiting.len() < MAX_ENTRIES {
            waiting.extend(entries(root, &path));
        }
        Some(path)
    };
    std::iter::from_fn(next).take(MAX_ENTRIES)
}

/// What is in `folder` in the order of the names, each with whether it is a folder itself.
fn entries(root: &Root, folder: &Path) -> Vec<(PathBuf, bool)> {
    let real = root.resolve(folder).ok();
    let found = real.and_then(|real| fs::read_dir(root.path().join(real)).ok());
    let mut entries = Vec::from_iter(found.into_iter().flatten().flatten().map(|entry| {
        (folder.join(entry.file_name()), entry.file_type().is_ok_and(|kind| kind.is_dir()))
    }));
    entries.sort();
    entries
}
