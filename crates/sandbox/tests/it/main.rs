//! Sandboxes on real repositories.
#![allow(clippy::unwrap_used)]

mod create;
mod resume;

use pitcrew_sandbox::{Error, Git, Layout, Opened, Repo, Sandboxes, Worktrees};
use pitcrew_testkit::Project;

fn project() -> Project {
    Project::new(&[("README.md", "Shop\n"), (".gitignore", ".env*\n")])
}

fn open_with(project: &Project, layout: &Layout) -> Result<Opened, Error> {
    let git = Git::new(&Repo::discover(&project.path())?);
    Worktrees::new(git).open(&"FL-12".parse().unwrap(), layout)
}

fn open(project: &Project) -> Opened {
    open_with(project, &Layout::default()).unwrap()
}

fn git_in_sandbox(project: &Project, arguments: &[&str]) -> String {
    project.git(&[&["-C", "../sandbox-FL-12"], arguments].concat())
}
