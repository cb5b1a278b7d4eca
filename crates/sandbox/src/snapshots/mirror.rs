//! A scratch folder that holds a snapshot, as a place to run tests in that disturbs nobody.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, io};

use ignore::WalkBuilder;
use pitcrew_storage::Root;

use super::Snapshots;
use super::index::Index;
use crate::{Error, Sandbox, Tree};

/// Ignored folders that hold dependencies, and none of the project's own code.
const DEPENDENCIES: &[&str] = &[".venv", "node_modules", "venv", "vendor"];

const CACHES: &[&str] = &["__pycache__", "coverage", "htmlcov", "target"];
/// Of one ignored file or folder.
const MAX_COPIED_BYTES: u64 = 64 << 20;
const MAX_COPIED_FILES: usize = 5000;

/// What becomes of ignored folders outside `src`, which the working tree's source may have been built into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Builds {
    /// The mirror has them too.
    Copied,
    /// It does not, as they would bring in that source.
    Left,
}

/// A folder that [`Snapshots::mirror`] has filled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Mirror {
    /// The folder, for an [`Executor`](crate::Executor).
    pub place: Sandbox,
    /// The folders of the working tree that it links to.
    pub lent: Vec<PathBuf>,
}

impl Snapshots {
    /// Makes `folder` hold `snapshot`, with the working tree's ignored files and its dependencies.
    /// Of earlier runs only cargo's `target` is left, which knows when it is stale.
    pub fn mirror(&self, snapshot: &str, folder: &Path, builds: Builds) -> Result<Mirror, Error> {
        fs::create_dir_all(folder).map_err(Error::Run)?;
        let root = Root::open(folder)?;
        let tree = Tree { path: root.path().to_owned(), git_dir: self.tree.git_dir.clone() };
        let index = Index::kept(self, folder.with_added_extension("index"));
        // The folder has one user at a time, so a lock here is that of a git that was killed.
        let _ = fs::remove_file(folder.with_added_extension("index.lock"));
        index.run_with(
            &tree,
            &["core.sparseCheckout=false"],
            &["read-tree", "--reset", "-u", snapshot],
            "",
        )?;
        index.run_with(&tree, &[], &["clean", "-ffdxq", "-e", "/target/"], "")?;

        let mut lent = Vec::new();
        for path in self.untracked_needs(&index)? {
            let (from, to) = (self.tree.path.join(&path), root.path().join(&path));
            let has_place = to.parent().is_some_and(|parent| root.resolve(parent).is_ok());
            let is_among_source =
                path.parent().is_some_and(|parent| parent.iter().any(|part| part == "src"));
            let is_left =
                builds == Builds::Left && !is_among_source && from.is_dir() && !is_borrowed(&from);
            if has_place && !is_left && self.lend(&from, &to, root.path()).map_err(Error::Run)? {
                lent.push(from);
            }
        }
        let (checkout, Tree { path, git_dir }) = (tree.path.clone(), tree);
        let (branch, base, base_commit) = Default::default();
        let place = Sandbox { path, git_dir, checkout, branch, base, base_commit };
        crate::run::relink(&place)?;
        Ok(Mirror { place, lent })
    }

    /// What a snapshot lacks: ignored files and folders, and submodules.
    fn untracked_needs(&self, index: &Index<'_>) -> Result<Vec<PathBuf>, Error> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let ignored = index.run_with(&self.tree, &[&self.excludes(index)?], &list, "")?;
        let entries = self.repository.index_or_empty().map_err(Error::unreadable)?;
        let submodules = entries.entries().iter().filter(|entry| entry.mode.is_submodule());
        let submodules = submodules.map(|entry| entry.path(&entries).to_string().into());
        Ok(ignored
            .split_terminator('\0')
            .map(|path| path.trim_end_matches('/').into())
            .chain(submodules)
            .collect())
    }

    /// Copies a file or links a folder of dependencies, and says whether `to` now needs `from`.
    fn lend(&self, from: &Path, to: &Path, mirror: &Path) -> io::Result<bool> {
        let name = from.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_submodule = from.join(".git").exists() && fs::remove_dir(to).is_ok();
        match from.symlink_metadata() {
            _ if to.symlink_metadata().is_ok() => return Ok(false),
            Ok(_) if name == "node_modules" && from.is_dir() => {
                self.link_packages(from, to, mirror)?
            }
            Ok(_) if is_submodule || is_borrowed(from) && !from.join(".git").exists() => {
                link(from, to)?
            }
            Ok(file)
                if file.is_file()
                    || file.is_dir()
                        && !name.starts_with('.')
                        && !CACHES.contains(&name)
                        && !from.join(".git").exists() =>
            {
                return copy(from, to).map(|()| false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// One link for each package, so that tools can keep caches beside them, and so that a
    /// workspace's own packages lead to the mirror's source.
    fn link_packages(&self, from: &Path, to: &Path, mirror: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in from.read_dir()? {
            let name = entry?.file_name();
            let (from, to) = (from.join(&name), to.join(&name));
            let real = dunce::canonicalize(&from).unwrap_or_default();
            let own = real
                .strip_prefix(&self.tree.path)
                .ok()
                .filter(|it| !it.iter().any(|part| part == "node_modules"));
            match (name.as_encoded_bytes(), own) {
                (_, Some(own)) => link(&mirror.join(own), &to)?,
                ([b'@', ..] | b".bin", _) if from.is_dir() => {
                    self.link_packages(&from, &to, mirror)?
                }
                ([b'.', ..], _) if name != ".pnpm" => {}
                _ => link(&from, &to)?,
            }
        }
        Ok(())
    }
}

/// Whether `folder` holds other people's code.
fn is_borrowed(folder: &Path) -> bool {
    DEPENDENCIES.iter().any(|name| folder.ends_with(name))
        || folder.extension().is_some_and(|it| it == "egg-info")
        || folder.join(".git").exists()
}

/// Copies a file or folder, unless it is large. It may have been built from other source, so it is
/// dated long ago, for `make` to take it as stale.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let entries =
        WalkBuilder::new(from).standard_filters(false).follow_links(false).build().flatten();
    let files = entries.filter_map(|entry| {
        Some((entry.metadata().ok().filter(fs::Metadata::is_file)?.len(), entry.into_path()))
    });
    let files: Vec<_> = files.take(MAX_COPIED_FILES + 1).collect();
    if files.len() > MAX_COPIED_FILES
        || files.iter().map(|(size, _)| size).sum::<u64>() > MAX_COPIED_BYTES
    {
        return Ok(());
    }
    for (_, file) in files {
        let copy: PathBuf = to.iter().chain(file.iter().skip(from.iter().count())).collect();
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        fs::copy(file, &copy)?;
        fs::File::open(copy)?.set_modified(UNIX_EPOCH + Duration::from_secs(1))?;
    }
    Ok(())
}

#[cfg(unix)]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}
