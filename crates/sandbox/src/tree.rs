//! A working tree in which git may run, and the questions that can be asked about its files.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::RepoPath;
use pitcrew_storage::Root;

use crate::refs::store;
use crate::{Error, Git, exclude};

/// The checkout or a sandbox. Git runs nowhere else, since only this crate can make one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub(crate) path: PathBuf,
    pub(crate) git_dir: PathBuf,
}

impl Tree {
    /// The tree's folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where pitcrew keeps what is about this working tree alone.
    pub fn state_dir(&self) -> PathBuf {
        self.git_dir.join("pitcrew")
    }

    /// The tree's files, for reading by names that come from outside.
    pub fn root(&self) -> Result<Root, Error> {
        Ok(Root::open(&self.path)?)
    }

    /// Every file that is tracked, or new and not ignored, in order.
    pub fn files(&self, git: &Git) -> Result<Vec<RepoPath>, Error> {
        let listed =
            git.run(self, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        Ok(paths(&listed).into_iter().collect())
    }

    /// Every file that differs from where the tree left `base`, committed or not, in order.
    pub fn changes_since(&self, base: &str, git: &Git) -> Result<Vec<RepoPath>, Error> {
        let fork = git.run(self, &["merge-base", "--end-of-options", base, "HEAD"])?;
        let edited = git.run(
            self,
            &[
                "diff",
                "--name-only",
                "-z",
                "--no-renames",
                "--ignore-submodules=dirty",
                fork.trim(),
                "--",
            ],
        )?;
        let litter = exclude::litter_options();
        let mut list = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        list.extend(litter.iter().map(String::as_str));
        let new = git.run(self, &list)?;
        Ok(paths(&(edited + &new)).into_iter().collect())
    }

    /// The message and the files of the newest `count` commits that are no merges.
    pub fn log(&self, count: usize, git: &Git) -> Result<Vec<(String, Vec<String>)>, Error> {
        let options = [
            "--no-merges",
            "--no-renames",
            "--no-show-signature",
            "--name-only",
            "-z",
            "--format=%x01%B",
        ];
        let log = git.run(self, &[&["log", &format!("-{count}")][..], &options].concat())?;
        let commit = |entry: &str| {
            let (message, files) = entry.split_once('\0')?;
            Some((
                message.to_owned(),
                files.trim_start_matches('\n').split_terminator('\0').map(str::to_owned).collect(),
            ))
        };
        Ok(log.split('\u{1}').filter_map(commit).collect())
    }

    /// A text that changes whenever [`log`](Self::log) would: with the commit, and with the depth
    /// of a shallow clone.
    pub fn log_version(&self, git: &Git) -> String {
        let commit = self.open().ok().and_then(|it| store::commit(&it, "HEAD"));
        let commit = commit.map(|id| id.to_string());
        format!(
            "{commit:?} {:?}",
            std::fs::read_to_string(git.repo.common_dir.join("shallow")).ok()
        )
    }

    /// A fresh view of its repository, which has cached nothing from before a `git` command.
    pub(crate) fn open(&self) -> Result<gix::Repository, Error> {
        gix::open(&self.git_dir).map_err(Error::unreadable)
    }

    /// Whether the switch `key` is on in its git config.
    pub(crate) fn is_set(&self, key: &str) -> Result<bool, Error> {
        Ok(self.open()?.config_snapshot().boolean(key) == Some(true))
    }

    /// Whether the folder's `.git` leads to this tree's git folder, and not to some other's.
    pub(crate) fn is_linked(&self) -> bool {
        let real = pointer(&self.path).and_then(|target| dunce::canonicalize(target).ok());
        real.is_some_and(|real| real == self.git_dir)
    }

    /// Whether a tracked file has changes that are not committed.
    pub(crate) fn is_dirty(&self, git: &Git) -> Result<bool, Error> {
        Ok(!git.run(self, &["status", "--porcelain", "--untracked-files=no"])?.is_empty())
    }
}

/// Where the `.git` of `folder` leads, whether or not anything is there.
pub(crate) fn pointer(folder: &Path) -> Option<PathBuf> {
    let git = folder.join(".git");
    if git.is_dir() { Some(git) } else { gix::discover::path::from_gitdir_file(&git).ok() }
}

/// The names in git's `-z` output.
pub(crate) fn paths(listed: &str) -> BTreeSet<RepoPath> {
    listed.split('\0').filter_map(RepoPath::new).collect()
}

#[cfg(unix)]
pub(crate) fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(crate) fn link(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}
