//! Keeps the files that are taken out of a sandbox, so that they can be put back.

use std::collections::BTreeSet;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pitcrew_agent_core::RepoPath;
use pitcrew_storage::{Format, Lock, Root, Store};
use serde::{Deserialize, Serialize};

use crate::Error;

const MAX_PATHS: usize = 1000;

/// Files taken out of a sandbox, kept so that they can be put back.
#[derive(Debug)]
pub struct Trash {
    sandbox: Root,
    folder: PathBuf,
}

/// The paths that were discarded, oldest first. Each is kept under the name of its index.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Index {
    paths: Vec<String>,
    /// The entries that stand for a file which was absent, so that putting one back removes the file.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    absent: BTreeSet<usize>,
}

/// What the trash has for a path.
enum TrashEntry {
    At(PathBuf),
    /// The entry with this number says that nothing was there.
    Absence(usize),
}

impl Format for Index {
    const VERSION: u32 = 1;
}

impl Trash {
    /// The trash of `sandbox`, kept in `folder`.
    pub fn new(sandbox: Root, folder: PathBuf) -> Self {
        Self { sandbox, folder }
    }

    /// Moves files and folders to the trash. A link is moved itself, and not its target. If any
    /// path is wrong, nothing is moved.
    pub fn discard(&self, paths: &[PathBuf]) -> Result<Vec<RepoPath>, Error> {
        let _lock = self.lock()?;
        let mut paths = self.repo_paths(paths)?;
        paths.dedup_by(|inner, outer| Path::new(inner.as_str()).starts_with(outer.as_str()));
        if let Some(missing) = paths.iter().find(|path| !self.is_in_sandbox(path)) {
            return Err(refusal(missing, "it is not in the sandbox"));
        }
        self.take(&paths).map(|()| paths)
    }

    pub(crate) fn discard_any_number(&self, paths: &[PathBuf]) -> Result<Vec<RepoPath>, Error> {
        let moved = paths.chunks(MAX_PATHS).map(|some| self.discard(some));
        Ok(moved.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Clears `paths` for other content. [`restore`](Self::restore) undoes that, also for a path
    /// where nothing was.
    #[doc(hidden)]
    pub fn make_way(&self, paths: &[PathBuf]) -> Result<(), Error> {
        let _lock = self.lock()?;
        self.take(&self.repo_paths(paths)?)
    }

    /// Puts back what was last discarded under each path. What is at the path now goes to the trash
    /// in exchange.
    pub fn restore(&self, paths: &[PathBuf]) -> Result<Vec<RepoPath>, Error> {
        let _lock = self.lock()?;
        let paths = self.repo_paths(paths)?;
        let index = self.index().load()?;
        let sources = paths.iter().map(|path| self.newest(&index, path));
        for (path, source) in paths.iter().zip(sources.collect::<Result<Vec<_>, _>>()?) {
            if self.is_in_sandbox(path) {
                self.take(std::slice::from_ref(path))?;
            }
            match source {
                TrashEntry::At(source) => relocate(&source, &self.sandbox.path().join(path))
                    .map_err(|cause| refusal(path, cause))?,
                TrashEntry::Absence(number) => {
                    _ = self.index().update(|it| it.absent.remove(&number))?
                }
            }
        }
        Ok(paths)
    }

    /// What can be restored, oldest first.
    pub fn list(&self) -> Result<Vec<RepoPath>, Error> {
        let paths = self.index().load()?.paths.into_iter().enumerate();
        Ok(paths
            .filter(|(number, _)| is_there(&self.slot(*number)))
            .filter_map(|(_, it)| RepoPath::new(it))
            .collect())
    }

    /// Gives each path an entry, and moves what is there into it.
    fn take(&self, paths: &[RepoPath]) -> Result<(), Error> {
        let first = self.index().update(|index| {
            let first = index.paths.len();
            index.paths.extend(paths.iter().map(RepoPath::to_string));
            let absent = (first..).zip(paths).filter(|(_, path)| !self.is_in_sandbox(path));
            index.absent.extend(absent.map(|(number, _)| number));
            first
        })?;
        for (number, path) in (first..).zip(paths).filter(|(_, path)| self.is_in_sandbox(path)) {
            relocate(&self.sandbox.path().join(path), &self.slot(number))
                .map_err(|cause| refusal(path, cause))?;
        }
        Ok(())
    }

    /// The newest entry for `path`, which may be inside a folder that was discarded whole.
    fn newest(&self, index: &Index, path: &RepoPath) -> Result<TrashEntry, Error> {
        let kept = |(number, entry): (usize, &String)| {
            if index.absent.contains(&number) {
                return (entry == path.as_str()).then_some(TrashEntry::Absence(number));
            }
            let inside = Path::new(path.as_str()).strip_prefix(entry).ok()?;
            let source = inside.iter().fold(self.slot(number), |source, part| source.join(part));
            let passes_link =
                source.ancestors().skip(1).take(inside.iter().count()).any(Path::is_symlink);
            (!passes_link && is_there(&source)).then_some(TrashEntry::At(source))
        };
        let newest = index.paths.iter().enumerate().rev().find_map(kept);
        newest.ok_or_else(|| refusal(path, "it is not in the trash"))
    }

    fn is_in_sandbox(&self, path: &RepoPath) -> bool {
        is_there(&self.sandbox.path().join(path))
    }

    fn lock(&self) -> Result<Lock, Error> {
        Ok(Lock::acquire(&self.folder.join("trash.lock"))?)
    }

    fn repo_paths(&self, paths: &[PathBuf]) -> Result<Vec<RepoPath>, Error> {
        if let Some(extra) = paths.get(MAX_PATHS) {
            return Err(refusal(
                extra,
                format!("at most {MAX_PATHS} paths go at once. Name their folder"),
            ));
        }
        let mut repo_paths =
            paths.iter().map(|path| self.repo_path(path)).collect::<Result<Vec<_>, _>>()?;
        repo_paths.sort_by(|a, b| Path::new(a.as_str()).cmp(Path::new(b.as_str())));
        repo_paths.dedup();
        Ok(repo_paths)
    }

    /// `path` from the top of the sandbox, with the links in its folders followed.
    fn repo_path(&self, path: &Path) -> Result<RepoPath, Error> {
        let full = self.sandbox.path().join(path);
        let inside = full.ancestors().skip(1).find(|folder| is_there(folder)).and_then(|folder| {
            RepoPath::new(self.sandbox.resolve(folder).ok()?.join(full.strip_prefix(folder).ok()?))
        });
        let inside = inside.filter(|inside| {
            !inside.as_str().split('/').next().is_some_and(|it| it.eq_ignore_ascii_case(".git"))
        });
        inside.ok_or_else(|| refusal(path, "it is not one of the sandbox's own files"))
    }

    fn slot(&self, number: usize) -> PathBuf {
        self.folder.join(number.to_string())
    }

    fn index(&self) -> Store<Index> {
        Store::at(self.folder.join("index.json"))
    }
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn refusal(path: impl AsRef<Path>, why: impl ToString) -> Error {
    Error::Trash { path: path.as_ref().to_owned(), why: why.to_string() }
}

/// Moves a file or a folder. Go, Bazel and the like make folders read-only, and a move writes to the
/// folder that it takes from, the one that it adds to, and the one that it moves. So those are made
/// writable for that long.
fn relocate(from: &Path, to: &Path) -> io::Result<()> {
    let read_only = |folder: &Path| {
        let permissions = folder.symlink_metadata().ok().filter(|it| it.is_dir())?.permissions();
        permissions.readonly().then_some(permissions)
    };
    let mut opened = Vec::new();
    for folder in [from.parent(), to.parent(), Some(from)].into_iter().flatten() {
        let Some(permissions) = read_only(folder) else { continue };
        // If this is refused, the move says what is wrong.
        if make_writable(folder, permissions.clone()).is_ok() {
            opened.push((folder, permissions));
        }
    }
    let moved = move_entry(from, to);
    for (folder, permissions) in opened {
        let is_moved = folder == from && moved.is_ok();
        fs::set_permissions(if is_moved { to } else { folder }, permissions)?;
    }
    moved
}

fn make_writable(folder: &Path, mut permissions: fs::Permissions) -> io::Result<()> {
    #[cfg(unix)]
    permissions.set_mode(permissions.mode() | 0o200);
    #[cfg(not(unix))]
    #[allow(clippy::permissions_set_readonly_false, reason = "only Unix opens it to other users")]
    permissions.set_readonly(false);
    fs::set_permissions(folder, permissions)
}

fn move_entry(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {}
        moved => return moved,
    }
    let kind = from.symlink_metadata()?.file_type();
    if kind.is_dir() {
        fs::create_dir(to)?;
        for entry in from.read_dir()? {
            let name = entry?.file_name();
            relocate(&from.join(&name), &to.join(&name))?;
        }
        return fs::remove_dir(from);
    }
    match from.read_link() {
        #[cfg(unix)]
        Ok(target) => std::os::unix::fs::symlink(target, to)?,
        _ if kind.is_file() => _ = fs::copy(from, to)?,
        _ => return Err(io::ErrorKind::Unsupported.into()),
    }
    fs::remove_file(from)
}
