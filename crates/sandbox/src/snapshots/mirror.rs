//! Fills a scratch folder with a snapshot, so that tests can run on it without disturbing anybody.
//!
//! 1. The snapshot is checked out with an index that is kept beside the folder. Git then rewrites
//!    only the files that differ from the last run, and incremental builds stay valid.
//! 2. All that earlier runs have left is removed, apart from what the caller keeps and the build
//!    folders that know when they are stale.
//! 3. The caller may have ignored files lent from the working tree. Dependencies are linked, as
//!    they are large. The rest is copied, so that a run cannot change the originals.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use ignore::WalkBuilder;
use pitcrew_ecosystems::{runners, tools};
use pitcrew_storage::Root;

use super::Snapshots;
use super::index::Index;
use crate::exclude::literal;
use crate::tree::link;
use crate::{Cloner, Error, Sandbox, include};

/// An ignored file or folder that is larger than this is not copied.
const MAX_COPIED_BYTES: u64 = 64 << 20;
const MAX_COPIED_FILES: usize = 5000;

/// What becomes of ignored folders outside `src`, which the working tree's source may have been
/// built into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Builds {
    /// The mirror has them too.
    Copied,
    /// The mirror lacks them, since they would bring in the working tree's code.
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
    /// Of earlier runs only the build folders are left that know when they are stale.
    pub fn mirror(&self, snapshot: &str, folder: &Path, builds: Builds) -> Result<Mirror, Error> {
        let mut mirror = self.clean_copy(snapshot, folder, &[])?;
        self.lend_to(&mut mirror, &|path| {
            let from = self.tree.path.join(path);
            let is_among_source =
                path.parent().is_some_and(|parent| parent.iter().any(|part| part == "src"));
            builds == Builds::Copied || is_among_source || !from.is_dir() || is_third_party(&from)
        })?;
        Ok(mirror)
    }

    /// Makes `folder` hold `snapshot` as a fresh clone would. Of what earlier runs have made, the
    /// paths in `kept` stay, and so do the build folders that know when they are stale.
    #[doc(hidden)]
    pub fn clean_copy(
        &self,
        snapshot: &str,
        folder: &Path,
        kept: &[String],
    ) -> Result<Mirror, Error> {
        fs::create_dir_all(folder).map_err(Error::Run)?;
        let place = self.sandbox_at(folder)?;
        let index = self.index_of(&place);
        index.check_out(&place.tree(), snapshot)?;

        let kept =
            kept.iter().map(String::as_str).chain(runners::kept_in_copy().map(|it| it as &str));
        let exceptions: Vec<_> = kept.map(|path| format!("--exclude=/{}", literal(path))).collect();
        let mut clean = vec!["clean", "-ffdxq"];
        clean.extend(exceptions.iter().map(String::as_str));
        index.run_with(&place.tree(), &[], &clean, "")?;
        crate::run::relink(&place)?;
        Ok(Mirror { place, lent: Vec::new() })
    }

    /// Gives a `copy` of `snapshot` the dependencies that the working tree has compiled, if it has no
    /// build of its own yet.
    #[doc(hidden)]
    pub fn seed_builds(&self, copy: &Mirror, snapshot: &str) -> Result<(), Error> {
        for build in tools::all(|tools| tools.reused_builds) {
            let [from, to] = [&self.tree.path, &copy.place.path].map(|top| top.join(build.folder));
            if from.is_symlink()
                || !from.join(build.mark).is_file()
                || to.symlink_metadata().is_ok()
            {
                continue;
            }
            // The folder gets its name only when it is whole, and older than all the source. What was
            // built from the working tree's own source then counts as stale.
            let partial = to.with_added_extension("partial");
            if Cloner::new(&build.choose).copy(&from, &partial).is_ok() {
                self.touch_all(copy, snapshot)?;
                fs::rename(&partial, to).map_err(Error::Run)?;
            }
            crate::remove_folder(&partial)?;
        }
        Ok(())
    }

    /// Writes the files in which the snapshot `to` differs from `from` into `folder`. It says no, and
    /// writes nothing, if laying those over `from` would not give `to`.
    #[doc(hidden)]
    pub fn write_differences(&self, from: &str, to: &str, folder: &Path) -> Result<bool, Error> {
        let list = ["diff-tree", "-r", "-z", "--no-renames", "--name-status", from, to];
        let listed = if from == to { String::new() } else { self.git.run(&self.tree, &list)? };
        let fields = Vec::from_iter(listed.split_terminator('\0'));
        let (entries, _) = fields.as_chunks::<2>();
        if entries.iter().any(|[status, _]| !["A", "M"].contains(status)) {
            return Ok(false);
        }
        fs::create_dir_all(folder).map_err(Error::Run)?;
        let files: String = entries.iter().map(|[_, path]| format!("{path}\0")).collect();
        if !files.is_empty() {
            let check_out = ["checkout-index", "-z", "--stdin"];
            Index::of(self, to)?.run_with(
                &self.sandbox_at(folder)?.tree(),
                &[],
                &check_out,
                &files,
            )?;
        }
        Ok(true)
    }

    fn touch_all(&self, copy: &Mirror, snapshot: &str) -> Result<(), Error> {
        let files = self.files(snapshot)?.into_iter().map(|file| copy.place.path.join(file));
        let mut plain = files.filter(|it| it.symlink_metadata().is_ok_and(|it| it.is_file()));
        plain
            .try_for_each(|it| fs::File::open(it)?.set_modified(SystemTime::now()))
            .map_err(Error::Run)
    }

    /// Gives a clean copy what a new sandbox gets too: its submodules' committed files, and the
    /// checkout's files that `.worktreeinclude` names.
    #[doc(hidden)]
    pub fn complete(&self, mirror: &Mirror) -> Result<(), Error> {
        let place = &mirror.place;
        self.copy_submodules(&self.tree, &place.path, &index_file(place))?;
        // If the list cannot be followed, the user was told so when the sandbox was made.
        let _ = include::copy(&self.git, &place.tree(), &mut Vec::new());
        Ok(())
    }

    /// Gives `mirror` those of the working tree's ignored files and submodules that are wanted, and
    /// that it does not have. Dependencies and submodules are linked, and the rest is copied.
    #[doc(hidden)]
    pub fn lend_to(
        &self,
        mirror: &mut Mirror,
        is_wanted: &dyn Fn(&Path) -> bool,
    ) -> Result<(), Error> {
        let root = Root::open(&mirror.place.path)?;
        for path in self.paths_outside_snapshot(&self.index_of(&mirror.place))? {
            let from = self.tree.path.join(&path);
            let to = root.path().join(&path);
            let has_place = to.parent().is_some_and(|parent| root.resolve(parent).is_ok());
            if has_place
                && is_wanted(&path)
                && self.lend(&from, &to, root.path()).map_err(Error::Run)?
            {
                mirror.lent.push(from);
            }
        }
        Ok(())
    }

    /// The files and folders in `mirror` that are not of its snapshot.
    #[doc(hidden)]
    pub fn added_to(&self, mirror: &Mirror) -> Result<Vec<String>, Error> {
        let list = ["ls-files", "-z", "--others", "--directory"];
        let listed = self.index_of(&mirror.place).run_with(&mirror.place.tree(), &[], &list, "")?;
        Ok(listed.split_terminator('\0').map(|it| it.trim_end_matches('/').to_owned()).collect())
    }

    /// Whether a file that `mirror` has from its snapshot has been edited or removed.
    #[doc(hidden)]
    pub fn is_edited(&self, mirror: &Mirror) -> Result<bool, Error> {
        let list = ["ls-files", "--modified"];
        Ok(!self.index_of(&mirror.place).run_with(&mirror.place.tree(), &[], &list, "")?.is_empty())
    }

    /// The files of the copy in `folder` that are not of its snapshot, without the usual
    /// dependencies and caches.
    #[doc(hidden)]
    pub fn files_added_to(&self, folder: &Path) -> Result<Vec<String>, Error> {
        let copy = &self.sandbox_at(folder)?;
        let litter = crate::exclude::litter_options();
        let mut list = vec!["ls-files", "-z", "--others"];
        list.extend(litter.iter().map(String::as_str));
        let listed = self.index_of(copy).run_with(&copy.tree(), &[], &list, "")?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    fn sandbox_at(&self, folder: &Path) -> Result<Sandbox, Error> {
        let path = Root::open(folder)?.path().to_owned();
        Ok(Sandbox::with_no_branch(path.clone(), path, self.tree.git_dir.clone()))
    }

    fn index_of(&self, mirror: &Sandbox) -> Index<'_> {
        Index::kept(self, index_file(mirror))
    }

    /// What a snapshot lacks: ignored files and folders, and submodules.
    fn paths_outside_snapshot(&self, index: &Index<'_>) -> Result<Vec<PathBuf>, Error> {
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
            Ok(_) if let Some(own) = self_locating(from) => link_all_but(own, from, to)?,
            // Tools write these again whenever they are started, which a link would not let them
            // do.
            Ok(_) if tools::is_rewritten_folder(name) => return copy(from, to).map(|()| false),
            Ok(_) if is_submodule || is_third_party(from) && !from.join(".git").exists() => {
                link(from, to)?
            }
            Ok(file)
                if file.is_file()
                    || file.is_dir()
                        && !name.starts_with('.')
                        && !tools::is_cache_folder(name)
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
            let from = from.join(&name);
            let to = to.join(&name);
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

pub(super) fn index_file(mirror: &Sandbox) -> PathBuf {
    mirror.path.with_added_extension("index")
}

/// The entries of the `folder` of dependencies that would lead to the working tree's source.
fn self_locating(folder: &Path) -> Option<&'static [&'static str]> {
    let mut known = tools::all(|tools| tools.self_locating);
    let found = known.find(|(name, own)| folder.ends_with(name) && folder.join(own[0]).exists());
    found.map(|(_, own)| *own)
}

/// Makes `to` a folder with copies of the `own` entries of `from`, and links to the others.
fn link_all_but(own: &[&str], from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in from.read_dir()? {
        let name = entry?.file_name();
        let bring = if own.iter().any(|it| name == *it) { copy } else { link };
        bring(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

/// Whether `folder` holds other people's code.
fn is_third_party(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    tools::is_dependency_folder(&name) || folder.join(".git").exists()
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
