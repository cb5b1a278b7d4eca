//! What the program around this crate does for it.

use std::path::PathBuf;
use std::time::Duration;

use pitcrew_agent_core::{ChangeSet, RepoPath};
use pitcrew_checks::Overlay;
use pitcrew_ecosystems::runners::{Call, Wanted};

use crate::Run;

/// The error of a [`Trees`] or a [`Trials`], which [`prove`](crate::prove) hands back unchanged.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The content of a project in each of its states. A tree is known by its id.
pub trait Trees {
    /// The files of `tree`, in order.
    fn files(&self, tree: &str) -> Result<Vec<RepoPath>, Error>;

    /// The text of one file.
    fn read(&self, tree: &str, file: &RepoPath) -> Option<String>;

    /// The files that hold `word`, in any letter case.
    fn search(&self, tree: &str, word: &str) -> Result<Vec<RepoPath>, Error>;

    /// What differs between two trees.
    fn changes(&self, base: &str, head: &str) -> Result<ChangeSet, Error>;

    /// The tree that is `base` with some of the files of `head` laid over it.
    fn overlaid(
        &self,
        base: &str,
        head: &str,
        overlay: Vec<(&RepoPath, Overlay)>,
    ) -> Result<String, Error>;
}

/// Runs a project's commands.
pub trait Trials {
    /// Runs `trial` to its end. A command that fails is a [`Run`] like any other, and no error.
    fn run(&self, trial: &Trial<'_>) -> Result<Run, Error>;

    /// The folder in which traced functions make their files. A [`Run`] says which of them it made.
    fn trace_folder(&self) -> Result<PathBuf, Error>;
}

/// One run of a command on one tree.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// The content to run on.
    pub tree: &'a str,
    /// One of the request's commands.
    pub command: &'a str,
    /// How much of it to run, and where.
    pub mode: Mode<'a>,
    /// What kind of code the tree holds.
    pub purpose: Purpose,
    /// When to end it, if sooner than usual.
    pub deadline: Option<Duration>,
}

/// What kind of code a [`Trial`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The base's, with its own tests or the change's.
    Base,
    /// The change's, which may be traced or have the base's tests.
    Change,
    /// The change's, with stubs in its functions.
    Stub,
    /// The change's, with one line made wrong.
    Mutant,
}

impl<'a> Trial<'a> {
    /// A run of `command` on `tree`.
    pub fn new(tree: &'a str, command: &'a str, mode: Mode<'a>) -> Self {
        Self { tree, command, mode, purpose: Purpose::Change, deadline: None }
    }
}

/// How much of a command a [`Trial`] runs, and where.
#[derive(Clone, Copy, Debug)]
pub enum Mode<'a> {
    /// The command as a person would run it, where the change was made.
    AsWritten,
    /// The whole command in a clean copy, going on after a step or a runner has failed.
    KeepGoing,
    /// One start of a runner that the command made, repeated in a clean copy for the files of a few tests.
    Only(&'a Call, &'a [Wanted<'a>]),
    /// The same for those tests and no others.
    Named(&'a Call, &'a [Wanted<'a>]),
}
