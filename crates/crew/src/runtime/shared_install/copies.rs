//! Copies the shared install into a ticket's sandbox, its home and its clean copy.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use pitcrew_ecosystems::Files;
use pitcrew_ecosystems::commands::INSTALL_FOLDERS;
use pitcrew_ecosystems::tools::{self, Cloning, ReusedBuild};
use pitcrew_sandbox::{Cloner, Snapshots, fill_home, relocate, remove_folder};
use pitcrew_storage::Root;

use super::state::{Movable, SharedInstall, manifests_digest};
use crate::error::Error;
use crate::runtime::session::SandboxSession;
use crate::runtime::test_commands;

/// Some file systems keep a file's time no more exactly than this.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Folders of the shared install, each with its place for the ticket. An inner one comes first.
type Moves = [(PathBuf, PathBuf)];

impl SharedInstall {
    /// Gives a ticket in which nothing has run yet all that it can have, and says whether that is its
    /// whole install.
    pub(crate) fn give_to_sandbox(&self, session: &SandboxSession) -> Result<bool, Error> {
        let SandboxSession { workspace, sandbox, settings, shell, .. } = session;
        let home = pitcrew_sandbox::real_path(shell.home()?);
        if home.exists() {
            return Ok(false);
        }
        let snapshots = Snapshots::new(workspace.git(), sandbox.tree())?;
        let Some(base) = snapshots.newest_of_base(&settings.layout())? else { return Ok(false) };
        let _lock = self.lock()?;
        let Some(record) = self.update(session, &base)? else { return Ok(false) };

        // The home gets its name last. Until then, what is in the sandbox may be half a copy.
        let unfinished = shell.scratch()?.join("home");
        let products = record.movable.iter().flat_map(|it| &it.products).map(String::as_str);
        let builds = tools::all(|tools| tools.reused_builds).map(|it| it.folder);
        let begun = unfinished.join("begun");
        let new_paths = match fs::read_to_string(&begun) {
            Ok(listed) => listed,
            Err(_) => absent(&sandbox.path, products.chain(builds))?.join("\n"),
        };
        let undo = || {
            new_paths.lines().try_for_each(|path| remove(&sandbox.path.join(path)))?;
            remove(&unfinished)
        };
        undo()?;
        fill_home(&unfinished, &workspace.git())?;
        pitcrew_storage::write_atomic(&begun, &new_paths)?;

        let moves = [(self.tree(), sandbox.path.clone()), (self.home.clone(), home.clone())];
        let manifests = |files: &Files<'_>| manifests_digest(settings, files);
        let is_base = snapshots.head().as_ref() == Some(&base)
            && test_commands::with_files(workspace, &sandbox.tree(), manifests)?
                == record.manifests;
        let movable =
            record.movable.as_ref().filter(|it| is_base && it.fits(&sandbox.path, &moves));
        let files = sandbox.tree().files(&workspace.git())?;
        let oldest_source = oldest(files.iter().map(|file| sandbox.path.join(file)));
        let copied = match movable {
            Some(movable) => self.copy_whole(movable, &sandbox.path, &moves, &unfinished),
            None => self.copy_caches(&unfinished),
        };
        let finished = copied
            .and_then(|()| self.copy_builds(&sandbox.path, oldest_source))
            .and_then(|()| fs::rename(&unfinished, &home))
            .and_then(|()| fs::remove_file(home.join("begun")));
        if finished.is_err() {
            // The ticket's own install will say so if the disk is full.
            undo()?;
        }
        Ok(finished.is_ok() && movable.is_some())
    }

    /// Whether a clean copy of `base` could get the whole install.
    pub(crate) fn is_movable_for(&self, base: &str) -> bool {
        self.record().load().is_ok_and(|it| it.base == base && it.movable.is_some())
    }

    /// Gives the clean copy of `base` at `top` the whole install if it can, and says whether it did.
    /// What an install keeps outside the tree goes into `install_folder`. `home` is the ticket's.
    pub(crate) fn give_to_copy(
        &self,
        base: &str,
        top: &Path,
        install_folder: &Path,
        home: &Path,
    ) -> Result<bool, Error> {
        let _lock = self.lock()?;
        let record = self.record().load().unwrap_or_default();
        let outside = INSTALL_FOLDERS.map(|name| (self.home.join(name), install_folder.join(name)));
        let moves = [(self.tree(), top.to_owned()), (self.home.clone(), home.to_owned())];
        let moves = [&outside[..], &moves].concat();
        let Some(movable) = record.movable.filter(|it| record.base == base && it.fits(top, &moves))
        else {
            return Ok(false);
        };
        let mut cloner = Cloner::new(&|_| Cloning::Copy);
        cloner.moves = &moves;
        let present = outside.iter().filter(|(from, _)| from.symlink_metadata().is_ok());
        let mut places = Vec::from_iter(present.cloned());
        places.extend(movable.products.iter().map(|it| (self.tree().join(it), top.join(it))));
        movable.copy(&cloner, &places).map_err(pitcrew_sandbox::Error::Run)?;
        Ok(true)
    }

    /// The home goes to `unfinished`, though its files already name the place that `moves` has for it.
    fn copy_whole(
        &self,
        movable: &Movable,
        top: &Path,
        moves: &Moves,
        unfinished: &Path,
    ) -> io::Result<()> {
        let products = movable.products.iter().map(|it| (self.tree().join(it), top.join(it)));
        let mut cloner = Cloner::new(&|_| Cloning::Copy);
        cloner.moves = moves;
        movable.copy(&cloner, &Vec::from_iter(products))?;

        cloner.choose = &|path| {
            let is_cache = tools::all(|tools| tools.install_caches).any(|it| path == Path::new(it));
            if is_cache { Cloning::Skip } else { Cloning::Copy }
        };
        movable.copy(&cloner, &[(self.home.clone(), unfinished.to_owned())])
    }

    fn copy_caches(&self, home: &Path) -> io::Result<()> {
        let mut caches = tools::all(|it| it.shared_caches).filter(|it| self.home.join(it).is_dir());
        let cloner = Cloner::new(&|_| Cloning::Copy);
        caches.try_for_each(|cache| cloner.copy(&self.home.join(cache), &home.join(cache)))
    }

    /// A build is made older than all the source, so that what it has of the base's own code counts
    /// as stale. Nothing is linked, since a ticket could then alter the shared file.
    fn copy_builds(&self, top: &Path, oldest_source: SystemTime) -> io::Result<()> {
        for build in tools::all(|tools| tools.reused_builds) {
            let [from, to] = [&self.tree(), top].map(|top| top.join(build.folder));
            let is_wanted = from.join(build.mark).is_file() && to.symlink_metadata().is_err();
            if is_wanted && !names_own_folder(build, &from) {
                let choose = |path: &Path| match (build.choose)(path) {
                    Cloning::Skip => Cloning::Skip,
                    _ => Cloning::Copy,
                };
                let mut cloner = Cloner::new(&choose);
                cloner.newest = oldest_source - CLOCK_STEP;
                cloner.copy(&from, &to)?;
            }
        }
        Ok(())
    }
}

impl Movable {
    /// Whether the new places can be written into files, and the tree at `top` has room for the products.
    fn fits(&self, top: &Path, moves: &Moves) -> bool {
        let products = self.products.iter().map(String::as_str);
        moves.iter().all(|(_, new)| relocate::is_plain(new))
            && absent(top, products).is_ok_and(|it| it.len() == self.products.len())
    }

    /// Copies each of `places` to its new one, and corrects the paths in its files.
    fn copy(&self, cloner: &Cloner<'_>, places: &Moves) -> io::Result<()> {
        for (from, to) in places {
            cloner.copy(from, to)?;
            for inner in self.with_paths.iter().filter_map(|file| file.strip_prefix(from).ok()) {
                relocate::rewrite(&PathBuf::from_iter(to.iter().chain(inner)), cloner.moves)?;
            }
        }
        Ok(())
    }
}

/// Those of `paths` that are not there yet, and that no link leads out of `top`.
fn absent<'a>(top: &Path, paths: impl Iterator<Item = &'a str>) -> Result<Vec<&'a str>, Error> {
    let root = Root::open(top)?;
    let is_absent = |path: &&str| {
        let path = top.join(path);
        path.symlink_metadata().is_err() && path.parent().is_some_and(|it| root.resolve(it).is_ok())
    };
    Ok(paths.filter(is_absent).collect())
}

/// Whether the build in `folder` would go on using files of that folder after it has been copied.
fn names_own_folder(build: &ReusedBuild, folder: &Path) -> bool {
    let (steps, log) = build.step_logs;
    let steps = fs::read_dir(folder.join(steps)).into_iter().flatten().flatten();
    let mut logs = steps.filter_map(|step| fs::read_to_string(step.path().join(log)).ok());
    logs.any(|text| (build.has_fixed_path)(&text, &folder.to_string_lossy()))
}

fn remove(path: &Path) -> Result<(), Error> {
    if fs::remove_file(path).is_err() {
        remove_folder(path)?;
    }
    Ok(())
}

fn oldest(files: impl Iterator<Item = PathBuf>) -> SystemTime {
    let times = files.filter_map(|file| file.metadata().ok()?.modified().ok());
    times.fold(SystemTime::now(), SystemTime::min)
}
