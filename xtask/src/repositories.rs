//! Public repositories to measure on, each at a pinned commit.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;
use pitcrew_testkit::Project;

use crate::{peers, workspace};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Repository {
    Hono,
    Tokio,
    Pytest,
    Sympy,
}

impl Repository {
    /// A checkout of its own, with the history.
    pub(crate) fn checkout(self) -> Result<Project> {
        let project = Project::new(&[]);
        check_out(&project, &self.fetch()?, "FETCH_HEAD");
        Ok(project)
    }

    fn fetch(self) -> Result<PathBuf> {
        let (name, commit) = match self {
            Self::Hono => ("honojs/hono", "28a9c128912de19f3fb28b00ae289c9b93f6f392"),
            Self::Pytest => ("pytest-dev/pytest", "df87db7b0462fb764ef73fa00561adf8ad047572"),
            Self::Sympy => ("sympy/sympy", "e950d313a932bc6cccbc95376b3821cd2f8b5af4"),
            Self::Tokio => ("tokio-rs/tokio", "ea91b33ca57ff0581b38e735cc108f831bccbdaa"),
        };
        fetch(name, commit)
    }
}

/// Moves `project` to `revision` of the history that [`fetch`] put in `source`.
pub(crate) fn check_out(project: &Project, source: &Path, revision: &str) {
    project.git(&["fetch", "--quiet", "--update-shallow", &source.to_string_lossy(), "pinned"]);
    project.git(&["reset", "--hard", revision]);
}

/// A bare repository whose branch `pinned` is `commit`.
///
/// It runs git with the user's settings, so `url.<base>.insteadOf` can point it at a mirror.
pub(crate) fn fetch(name: &str, commit: &str) -> Result<PathBuf> {
    let git = |folder: &Path, arguments: &[&str]| {
        workspace::run(Command::new("git").current_dir(folder).args(arguments))
    };
    peers::once(&[name, commit], |folder| {
        git(folder, &["init", "--quiet", "--bare"])?;
        git(
            folder,
            &[
                "fetch",
                "--quiet",
                "--depth=1500",
                &format!("https://github.com/{name}"),
                &format!("{commit}:refs/heads/pinned"),
            ],
        )
    })
}

/// A folder that holds `paths` of `commit`. Nothing else is downloaded, so the repository may be huge.
#[cfg(unix)]
pub(crate) fn files(name: &str, commit: &str, paths: &[&str]) -> Result<PathBuf> {
    peers::once(&[name, commit, "files"], |folder| {
        let repository = tempfile::tempdir()?;
        let git = |arguments: &[&str]| {
            workspace::run(Command::new("git").current_dir(&repository).args(arguments))
        };
        git(&["init", "--quiet"])?;
        git(&["remote", "add", "origin", &format!("https://github.com/{name}")])?;
        git(&["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit])?;
        let target = format!("--work-tree={}", folder.display());
        git(&[&[&target, "checkout", "--quiet", commit, "--"], paths].concat())
    })
}
