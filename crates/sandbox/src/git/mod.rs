//! The one place that starts `git`.

mod commits;
#[cfg(unix)]
mod diagnose;
mod invocation;
#[cfg(unix)]
mod on_behalf;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use pitcrew_storage::{Lock, Root};
use tempfile::TempDir;

use self::invocation::Invocation;
use crate::tree::pointer;
use crate::{Error, Repo, Tree, process};

const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// Runs git with an array of arguments and no shell, in a [`Tree`] of one repository. It runs a hook
/// only confined, since hooks may be files that a coder can edit.
#[derive(Clone)]
pub struct Git {
    pub(crate) repo: Repo,
    observer: Arc<dyn Fn(GitCall<'_>) + Send + Sync>,
    lock: Option<Arc<Lock>>,
    /// The folder that takes the new objects, if the repository is to get none.
    new_objects: Option<Arc<TempDir>>,
}

/// One run of git, for an observer.
#[derive(Debug)]
#[non_exhaustive]
pub struct GitCall<'a> {
    /// Such as `fetch`.
    pub subcommand: &'a str,
    /// The command as a person would type it.
    pub line: &'a str,
    /// What git printed, or why it failed.
    pub result: Result<&'a str, &'a Error>,
    /// How long it took.
    pub took: Duration,
}

impl Git {
    /// The gateway for `repo`.
    pub fn new(repo: &Repo) -> Self {
        Self { repo: repo.clone(), observer: Arc::new(|_| {}), lock: None, new_objects: None }
    }

    /// The same gateway, telling `observer` of every run.
    pub fn observed(self, observer: impl Fn(GitCall<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self }
    }

    /// The same gateway, holding the lock `name` in the repository's state folder. Each git that it
    /// starts holds the lock too, so the next holder waits even for a git that has outlived a
    /// killed pitcrew.
    pub(crate) fn holding(&self, name: &str) -> Result<Self, Error> {
        let lock = Lock::acquire(&self.repo.state_dir().join(name))?;
        Ok(Self { lock: Some(lock.into()), ..self.clone() })
    }

    /// The same gateway, for callers that must leave the repository as it is. The objects that it
    /// makes, such as a snapshot's, go to a temporary folder. They are gone once the gateway and
    /// its clones are dropped.
    #[doc(hidden)]
    pub fn storing_nothing(&self) -> Result<Self, Error> {
        if self.new_objects.is_some() {
            return Ok(self.clone());
        }
        let folder = tempfile::Builder::new().prefix("pitcrew-").tempdir().map_err(Error::Run)?;
        let stored = self.repo.common_dir.join("objects");
        std::fs::create_dir(folder.path().join("info")).map_err(Error::Run)?;
        let alternates = folder.path().join("info/alternates");
        std::fs::write(alternates, stored.as_os_str().as_encoded_bytes()).map_err(Error::Run)?;
        Ok(Self { new_objects: Some(folder.into()), ..self.clone() })
    }

    /// The repository of `tree`, with the objects that this gateway sees.
    pub(crate) fn open(&self, tree: &Tree) -> Result<gix::Repository, Error> {
        let mut repository = tree.open()?;
        if let Some(folder) = self.new_objects_of(tree) {
            let hash = repository.object_hash();
            let objects = gix::odb::at(folder, hash).map_err(Error::unreadable)?;
            repository.objects = gix::odb::memory::Proxy::from(objects).with_write_passthrough();
        }
        Ok(repository)
    }

    /// The temporary folder for the new objects of `tree`, if there is one. A submodule gets none:
    /// it has objects of its own, and reading it never stores any.
    fn new_objects_of(&self, tree: &Tree) -> Option<&Path> {
        let inside = tree.git_dir.strip_prefix(&self.repo.common_dir).ok()?;
        let is_submodule = inside.iter().any(|part| part == "modules");
        self.new_objects.as_deref().map(TempDir::path).filter(|_| !is_submodule)
    }

    /// The version of the `git` on the `PATH`, such as `2.47.3`.
    pub fn version() -> Result<String, Error> {
        let nowhere = Tree { path: std::env::temp_dir(), git_dir: PathBuf::new() };
        let invocation = Invocation::new(&nowhere, &["version"]);
        Ok(invocation
            .printed(&invocation.output(None)?)?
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
            let invocation = Invocation {
                config: &["init.defaultRefFormat=files"],
                ..Invocation::new(&tree, arguments)
            };
            invocation.printed(&invocation.output(None)?)?;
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
            let invocation = Invocation {
                config: &["init.defaultRefFormat=files"],
                ..Invocation::new(&tree, &["init", "--template="])
            };
            invocation.printed(&invocation.output(None)?)?;
        }
        Ok(Repo::of(tree))
    }

    pub(crate) fn run(&self, tree: &Tree, arguments: &[&str]) -> Result<String, Error> {
        self.feed(tree, arguments, "")
    }

    /// Like `run`, with further `config` settings.
    pub(crate) fn run_with(
        &self,
        tree: &Tree,
        config: &[&str],
        arguments: &[&str],
    ) -> Result<String, Error> {
        self.run_retrying_locks(&Invocation { config, ..Invocation::new(tree, arguments) })
    }

    /// Like `run_with`, with a deadline in place of the usual one.
    pub(crate) fn run_for(
        &self,
        deadline: Duration,
        tree: &Tree,
        config: &[&str],
        arguments: &[&str],
    ) -> Result<String, Error> {
        let started = Instant::now();
        let is_late = || started.elapsed() > deadline;
        self.run_observed(
            &Invocation { config, must_stop: Some(&is_late), ..Invocation::new(tree, arguments) },
            |_| {},
        )
    }

    pub(crate) fn feed(
        &self,
        tree: &Tree,
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        self.run_retrying_locks(&Invocation { input, ..Invocation::new(tree, arguments) })
    }

    pub(crate) fn on_index(
        &self,
        (tree, index): (&Tree, &Path),
        config: &[&str],
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        self.run_retrying_locks(&Invocation {
            config,
            input,
            index: Some(index),
            ..Invocation::new(tree, arguments)
        })
    }

    pub(crate) fn add_all(
        &self,
        (tree, index): (&Tree, &Path),
        config: &[&str],
        options: &[&str],
        must_stop: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let arguments = [&["add", "--all"], options].concat();
        let started = Instant::now();
        let must_stop = || must_stop() || started.elapsed() > invocation::LOCAL_DEADLINE;
        let invocation = Invocation {
            config,
            index: Some(index),
            must_stop: Some(&must_stop),
            ..Invocation::new(tree, &arguments)
        };
        self.run_observed(&invocation, |_| {}).map(drop)
    }

    /// Fails if one of the `nested` folders is a repository that is not ours. Git would look into
    /// it with that repository's own config, which a coder can write.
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

    /// Runs git, and tries again for a moment if one of git's locks is taken. An editor's own git
    /// takes those all the time, and soon lets go.
    fn run_retrying_locks(&self, invocation: &Invocation<'_>) -> Result<String, Error> {
        let started = Instant::now();
        let has_time = || started.elapsed() < LOCK_TIMEOUT;
        loop {
            match self.run_observed(invocation, |_| {}) {
                Err(Error::GitLocked(lock)) if has_time() => {
                    while lock.exists() && has_time() {
                        std::thread::sleep(process::POLL_INTERVAL);
                    }
                }
                result => return result,
            }
        }
    }

    /// Runs git, tells the observer, and returns what git printed. `inspect` sees the output even
    /// if git fails.
    fn run_observed(
        &self,
        invocation: &Invocation<'_>,
        inspect: impl FnOnce(&std::process::Output),
    ) -> Result<String, Error> {
        let invocation =
            &Invocation { new_objects: self.new_objects_of(invocation.tree), ..*invocation };
        let started = Instant::now();
        let result = if invocation.tree.git_dir.starts_with(&self.repo.common_dir) {
            invocation
                .output(self.lock.as_deref())
                .inspect(inspect)
                .and_then(|output| invocation.printed(&output))
        } else {
            Err(invocation.failure("that tree belongs to another repository"))
        };
        let subcommand = invocation.arguments[0];
        let line = &invocation.line();
        (self.observer)(GitCall {
            subcommand,
            line,
            result: result.as_deref(),
            took: started.elapsed(),
        });
        result
    }
}

/// Asks git about the refs in `git_dir`. This only reads, in place of gix, so no observer is told.
pub(crate) fn read(git_dir: &Path, arguments: &[&str]) -> Result<String, Error> {
    let tree = Tree { path: git_dir.to_owned(), git_dir: git_dir.to_owned() };
    let invocation = Invocation::new(&tree, arguments);
    invocation.printed(&invocation.output(None)?)
}

impl fmt::Debug for Git {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Git").field("repo", &self.repo).finish_non_exhaustive()
    }
}
