//! The one place that starts `git`.

#[cfg(unix)]
mod hindrance;
mod launch;
#[cfg(unix)]
mod on_behalf;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use pitcrew_storage::{Lock, Root};

use self::launch::Launch;
use crate::tree::pointer;
use crate::{Error, Repo, Tree, process};

const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// Runs git with an array of arguments and no shell, in a [`Tree`] of one repository. It runs a hook
/// only confined, since hooks may be files that a coder can edit.
#[derive(Clone)]
pub struct Git {
    pub(crate) repo: Repo,
    observer: Arc<dyn Fn(GitCall<'_>) + Send + Sync>,
    lock: Option<Arc<Lock>>,
}

/// One run of git, for an observer.
#[derive(Debug)]
#[non_exhaustive]
pub struct GitCall<'a> {
    /// Such as `fetch`.
    pub subcommand: &'a str,
    /// The command as a person would type it.
    pub line: &'a str,
    /// What it printed, or why it failed.
    pub result: Result<&'a str, &'a Error>,
    /// How long it took.
    pub took: Duration,
}

impl Git {
    /// The gateway for `repo`.
    pub fn new(repo: &Repo) -> Self {
        Self { repo: repo.clone(), observer: Arc::new(|_| {}), lock: None }
    }

    /// The same gateway, telling `observer` of every run.
    pub fn observed(self, observer: impl Fn(GitCall<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self }
    }

    /// The same gateway, holding the lock `name` of the repository's state. So does each git that it starts,
    /// so that the next holder waits even for one that has outlived a killed pitcrew.
    pub(crate) fn holding(&self, name: &str) -> Result<Self, Error> {
        let lock = Lock::acquire(&self.repo.state_dir().join(name))?;
        Ok(Self { lock: Some(lock.into()), ..self.clone() })
    }

    /// That of the `git` on the `PATH`, such as `2.47.3`.
    pub fn version() -> Result<String, Error> {
        let nowhere = Tree { path: std::env::temp_dir(), git_dir: PathBuf::new() };
        let launch = Launch::new(&nowhere, &["version"]);
        Ok(launch
            .printed(&launch.output(None)?)?
            .trim()
            .trim_start_matches("git version ")
            .to_owned())
    }

    /// Makes a new repository of the files in `folder`, with one commit on `main`. Its commits are
    /// pitcrew's own, unsigned and free of the user's hooks.
    pub fn init(folder: &Path) -> Result<Repo, Error> {
        let tree = Tree { path: folder.to_owned(), git_dir: folder.join(".git") };
        for arguments in [
            &["init", "--initial-branch=main"][..],
            &["config", "user.name", "pitcrew"],
            &["config", "user.email", "pitcrew@localhost"],
            &["config", "commit.gpgSign", "false"],
            &["config", "core.hooksPath", ".git/hooks"],
            &["add", "--all"],
            &["commit", "--message=Start the project"],
        ] {
            let launch = Launch {
                config: &["init.defaultRefFormat=files"],
                ..Launch::new(&tree, arguments)
            };
            launch.printed(&launch.output(None)?)?;
        }
        Repo::discover(folder)
    }

    /// A repository for a folder that has none. It is kept in `git_dir`, and the folder gets no `.git`.
    pub fn init_apart(folder: &Path, git_dir: &Path) -> Result<Repo, Error> {
        std::fs::create_dir_all(git_dir).map_err(Error::Run)?;
        let [path, git_dir] =
            [folder, git_dir].map(|it| Root::open(it).map(|root| root.path().to_owned()));
        let tree = Tree { path: path?, git_dir: git_dir? };
        let _lock = Lock::acquire(&tree.git_dir.join("init.lock"))?;
        if !tree.git_dir.join("objects").exists() {
            let launch = Launch {
                config: &["init.defaultRefFormat=files"],
                ..Launch::new(&tree, &["init", "--template="])
            };
            launch.printed(&launch.output(None)?)?;
        }
        Ok(Repo::of(tree))
    }

    pub(crate) fn run(&self, tree: &Tree, arguments: &[&str]) -> Result<String, Error> {
        self.feed(tree, arguments, "")
    }

    /// With a deadline of its own.
    pub(crate) fn run_for(
        &self,
        deadline: Duration,
        tree: &Tree,
        arguments: &[&str],
    ) -> Result<String, Error> {
        let started = Instant::now();
        let is_late = || started.elapsed() > deadline;
        self.watch(&Launch { must_stop: Some(&is_late), ..Launch::new(tree, arguments) }, |_| {})
    }

    pub(crate) fn feed(
        &self,
        tree: &Tree,
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        self.patiently(&Launch { input, ..Launch::new(tree, arguments) })
    }

    pub(crate) fn on_index(
        &self,
        (tree, index): (&Tree, &Path),
        config: &[&str],
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        self.patiently(&Launch {
            config,
            input,
            index: Some(index),
            ..Launch::new(tree, arguments)
        })
    }

    pub(crate) fn add_all(
        &self,
        (tree, index): (&Tree, &Path),
        config: &[&str],
        must_stop: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let started = Instant::now();
        let must_stop = || must_stop() || started.elapsed() > launch::LOCAL_DEADLINE;
        let launch = Launch {
            config,
            index: Some(index),
            must_stop: Some(&must_stop),
            ..Launch::new(tree, &["add", "--all"])
        };
        self.watch(&launch, |_| {}).map(drop)
    }

    /// Git looks into a tracked repository with that one's own config, which a coder can write.
    pub(crate) fn refuse_foreign(
        &self,
        mut nested: impl Iterator<Item = PathBuf>,
    ) -> Result<(), Error> {
        let is_foreign = |folder: &PathBuf| {
            let git_dir = pointer(folder).and_then(|git_dir| dunce::canonicalize(git_dir).ok());
            git_dir.is_some_and(|git_dir| !git_dir.starts_with(&self.repo.common_dir))
        };
        nested.find(is_foreign).map_or(Ok(()), |folder| Err(Error::NestedRepository(folder)))
    }

    /// An editor's own git takes locks all the time, and lets go of them in a moment.
    fn patiently(&self, launch: &Launch<'_>) -> Result<String, Error> {
        let started = Instant::now();
        let has_time = || started.elapsed() < LOCK_PATIENCE;
        loop {
            match self.watch(launch, |_| {}) {
                Err(Error::GitLocked(lock)) if has_time() => {
                    while lock.exists() && has_time() {
                        std::thread::sleep(process::TICK);
                    }
                }
                result => return result,
            }
        }
    }

    /// What `launch` printed, if it worked. `inspect` sees its output either way.
    fn watch(
        &self,
        launch: &Launch<'_>,
        inspect: impl FnOnce(&std::process::Output),
    ) -> Result<String, Error> {
        let started = Instant::now();
        let result = if launch.tree.git_dir.starts_with(&self.repo.common_dir) {
            launch
                .output(self.lock.as_deref())
                .inspect(inspect)
                .and_then(|output| launch.printed(&output))
        } else {
            Err(launch.failure("that tree belongs to another repository"))
        };
        let (subcommand, line) = (launch.arguments[0], &launch.line());
        (self.observer)(GitCall {
            subcommand,
            line,
            result: result.as_deref(),
            took: started.elapsed(),
        });
        result
    }
}

impl fmt::Debug for Git {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Git").field("repo", &self.repo).finish_non_exhaustive()
    }
}
