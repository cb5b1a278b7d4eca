//! Lists the files that a working tree has and its snapshot lacks. No commit and no clone will have
//! them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ignore::{DirEntry, WalkBuilder};
use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::tools;

use super::Snapshots;
use super::index::Index;
use crate::submodules::Submodule;
use crate::{Error, Tree, include};

/// The most files that are listed for one folder. A folder with more is taken to hold something
/// that cannot be had again.
const MAX_FILES: usize = 5000;
const MAX_COMPARED_BYTES: u64 = 64 << 20;

/// A file or folder that git ignores, or an uncommitted file in a submodule.
#[derive(Debug)]
#[non_exhaustive]
pub struct LocalEntry {
    /// From the top of the working tree.
    pub path: RepoPath,
    /// The files that it is or holds, apart from dependencies and caches, which tools make again.
    /// For a folder with too many to list, this holds only the folder itself.
    pub files: Vec<RepoPath>,
}

impl Snapshots {
    /// Every [`LocalEntry`] of the working tree, in order. The loop's store and the plans are not
    /// listed.
    #[doc(hidden)]
    pub fn local_entries(&self) -> Result<Vec<LocalEntry>, Error> {
        let holder = Index::empty(self)?;
        let excludes = self.excludes(&holder)?;
        let mut paths = self.listed_by_status(&self.tree, &excludes, &|code| code == "!!")?;
        let submodules = self.git.submodules(&self.tree)?;
        for submodule in &submodules {
            paths.extend(self.listed_by_status(submodule, &excludes, &|_| true)?);
        }
        // Git never looks into the folder of a submodule that it has not filled.
        for tree in submodules.iter().chain([&self.tree]) {
            let all = Submodule::all_in(tree)?.into_iter();
            let unfilled = all.filter(|it| self.git.submodule(tree, &it.path).is_none());
            let inside = unfilled.filter_map(|it| tree.path.join(it.path).read_dir().ok());
            paths.extend(inside.flatten().flatten().map(|entry| entry.path()));
        }
        let edited: Vec<_> = paths.iter().flat_map(|it| self.edited_since_install(it)).collect();
        paths.extend(edited);

        // A name that cannot be spelt is still listed, so that nothing takes its file for absent.
        let paths = paths.iter().filter_map(|path| {
            let inside = path.strip_prefix(&self.tree.path).ok()?.to_string_lossy();
            RepoPath::new(inside.replace(char::is_control, "\u{FFFD}"))
        });
        let mut paths: Vec<_> = paths.filter(|path| !is_pitcrews_own(path)).collect();
        paths.sort();
        Ok(paths.into_iter().map(|path| LocalEntry { files: self.files_in(&path), path }).collect())
    }

    /// The files of the user's checkout that `.worktreeinclude` gives to every sandbox.
    #[doc(hidden)]
    pub fn included_files(&self) -> BTreeSet<RepoPath> {
        include::named(&self.git).unwrap_or_default()
    }

    /// Whether the user's checkout has the same file at `path`.
    #[doc(hidden)]
    pub fn is_as_in_checkout(&self, path: &Path) -> bool {
        let files = [&self.tree, self.git.repo.checkout()].map(|tree| tree.path.join(path));
        let sizes = files.each_ref().map(|file| {
            let size = file.metadata().ok().filter(fs::Metadata::is_file)?.len();
            (size <= MAX_COMPARED_BYTES).then_some(size)
        });
        // The checkout may only have a link that leads here.
        let is_apart =
            dunce::canonicalize(&files[1]).is_ok_and(|it| !it.starts_with(&self.tree.path));
        is_apart
            && sizes[0].is_some()
            && sizes[0] == sizes[1]
            && fs::read(&files[0]).is_ok_and(|ours| fs::read(&files[1]).is_ok_and(|it| it == ours))
    }

    /// Whether the folder at `path` is named like a folder of dependencies, though no install has
    /// made it.
    #[doc(hidden)]
    pub fn is_installed_by_hand(&self, path: &Path) -> bool {
        let folder = self.tree.path.join(path);
        !install_marks(&folder).is_empty() && self.installed_at(&folder).is_none()
    }

    /// Whether a sparse checkout leaves files of the snapshots out of the working tree.
    #[doc(hidden)]
    pub fn is_sparse(&self) -> bool {
        self.repository.config_snapshot().boolean("core.sparseCheckout") == Some(true)
    }

    /// The full paths that `git status` lists in `tree` with a code that is wanted.
    fn listed_by_status(
        &self,
        tree: &Tree,
        excludes: &str,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<PathBuf>, Error> {
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=all",
        ];
        let listed = self.git.run_with(tree, &[excludes], &status)?;
        let entries = listed.split('\0').filter_map(|entry| entry.get(..2).zip(entry.get(3..)));
        let wanted = entries.filter(|(code, _)| is_wanted(code));
        Ok(wanted.map(|(_, path)| tree.path.join(path)).collect())
    }

    fn files_in(&self, path: &RepoPath) -> Vec<RepoPath> {
        let top = self.tree.path.join(path);
        if tools::is_made_again(&top, &Path::exists) && !self.is_installed_by_hand(path.as_ref()) {
            return Vec::new();
        }
        if !top.is_dir() || top.is_symlink() {
            return vec![path.clone()];
        }
        let mut walk = WalkBuilder::new(&top);
        walk.standard_filters(false);
        walk.filter_entry(|entry| !tools::is_made_again(entry.path(), &Path::exists));
        let files =
            walk.build().flatten().filter(|it| it.file_type().is_none_or(|it| !it.is_dir()));
        let files =
            files.map(|file| RepoPath::new(file.path().strip_prefix(&self.tree.path).ok()?));
        let files: Option<Vec<_>> = files.take(MAX_FILES + 1).collect();
        files.filter(|files| files.len() <= MAX_FILES).unwrap_or_else(|| vec![path.clone()])
    }

    /// When an install last wrote `folder`, by the marker files that installers leave. In a
    /// workspace those are in a folder of the same name further up.
    fn installed_at(&self, folder: &Path) -> Option<SystemTime> {
        let name = folder.file_name()?;
        let above = folder.ancestors().skip(1).take_while(|it| it.starts_with(&self.tree.path));
        let marks =
            above.flat_map(|it| install_marks(folder).iter().map(|mark| it.join(name).join(mark)));
        marks.filter_map(|mark| mark.metadata().ok()?.modified().ok()).max()
    }

    /// The files of the installed packages in `folder` that were written after the install. Hidden
    /// files are left out, as tools keep caches in those. Very many such files mean another
    /// install.
    fn edited_since_install(&self, folder: &Path) -> Vec<PathBuf> {
        let Some(installed_at) = self.installed_at(folder) else { return Vec::new() };
        let is_newer = |entry: &DirEntry| {
            let written =
                entry.metadata().ok().filter(fs::Metadata::is_file).map(|it| it.modified());
            written.is_some_and(|time| time.is_ok_and(|time| time > installed_at))
        };
        let walk = WalkBuilder::new(folder).standard_filters(false).hidden(true).build().flatten();
        let edited: Vec<_> =
            walk.filter(is_newer).map(DirEntry::into_path).take(MAX_FILES).collect();
        if edited.len() < MAX_FILES { edited } else { Vec::new() }
    }
}

fn install_marks(folder: &Path) -> &'static [&'static str] {
    let known = tools::all(|tools| tools.install_marks).find(|(name, _)| folder.ends_with(name));
    known.map_or(&[], |(_, marks)| marks)
}

fn is_pitcrews_own(path: &RepoPath) -> bool {
    let name = path.as_str();
    matches!(name, ".mb" | ".matrix") || name.starts_with(".mcp-plan-") && name.ends_with(".md")
}
