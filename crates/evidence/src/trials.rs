//! The two traits through which a proof reads trees and runs commands.

use std::path::PathBuf;
use std::time::Duration;

use pitcrew_agent_core::{ChangeSet, RepoPath, TreeId};
use pitcrew_checks::Overlay;
use pitcrew_ecosystems::runners::{Call, Wanted};

use crate::trial_run::TrialRun;

/// The error of a [`Trees`] or a [`Trials`], which [`prove`](crate::prove) hands back unchanged.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// Reads the content of a project in each of its states, and makes edited versions of it.
///
/// Equal content must have equal ids.
pub trait Trees {
    /// The files of `tree`, in order.
    fn files(&self, tree: &TreeId) -> Result<Vec<RepoPath>, Error>;

    /// The text of one file.
    fn read(&self, tree: &TreeId, file: &RepoPath) -> Option<String>;

    /// The files that hold `word`, in any letter case.
    fn search(&self, tree: &TreeId, word: &str) -> Result<Vec<RepoPath>, Error>;

    /// What differs between two trees.
    fn changes(&self, base: &TreeId, head: &TreeId) -> Result<ChangeSet, Error>;

    /// The tree that is `base` with some of the files of `head` laid over it.
    fn overlaid(
        &self,
        base: &TreeId,
        head: &TreeId,
        overlay: Vec<(&RepoPath, Overlay)>,
    ) -> Result<TreeId, Error>;
}

/// Runs a project's commands, and gives the result of each test.
///
/// A [`Probe`](crate::Probe) gets those results from the usual runners. An implementation whose
/// command writes JUnit XML can read that with `pitcrew_ecosystems::reports::junit` instead.
pub trait Trials {
    /// Runs `trial` to its end. A command that fails is a [`TrialRun`] like any other, and no
    /// error.
    fn run(&self, trial: &Trial<'_>) -> Result<TrialRun, Error>;

    /// The folder in which each traced function makes a file when it is called. The files that a
    /// trial has left there give [`TrialRun::reached`].
    fn trace_folder(&self) -> Result<PathBuf, Error>;

    /// How many starts of the runner of `call` are worth making side by side.
    #[doc(hidden)]
    fn width(&self, _call: &Call) -> usize {
        1
    }

    /// Runs `trials` side by side, if that can be done. Each is isolated: it has no network, and no
    /// other sees what it writes. A test may fail for that reason alone.
    #[doc(hidden)]
    fn run_isolated(&self, _trials: &[Trial<'_>]) -> Result<Option<Vec<TrialRun>>, Error> {
        Ok(None)
    }
}

/// One run of a command on one tree.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// The content to run on.
    pub tree: &'a TreeId,
    /// One of the request's commands.
    pub command: &'a str,
    /// How much of it to run, and where.
    pub mode: TrialMode<'a>,
    /// What kind of code the tree holds.
    pub purpose: TrialPurpose,
    /// When to end it, if sooner than usual.
    pub deadline: Option<Duration>,
    /// The environment variables to set, with any value. Each turns on an edit that the tree holds.
    pub switches: &'a [String],
}

/// What kind of code a [`Trial`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrialPurpose {
    /// The base's code, with its own tests or with those of the change.
    Base,
    /// The change's code, which may be traced or have the base's tests.
    Change,
    /// The change's code, with stubs in its functions.
    Stub,
    /// The change's code, with one line made wrong.
    Mutant,
    /// The change's code, for tests that have failed. They may run where the change was made.
    Retry,
}

impl<'a> Trial<'a> {
    /// A run of `command` on `tree`.
    pub fn new(tree: &'a TreeId, command: &'a str, mode: TrialMode<'a>) -> Self {
        Self { tree, command, mode, purpose: TrialPurpose::Change, deadline: None, switches: &[] }
    }
}

/// How much of a command a [`Trial`] runs, and where.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TrialMode<'a> {
    /// The command as a person would run it, where the change was made.
    AsWritten,
    /// The whole command in a clean copy, going on after a step or a runner has failed.
    KeepGoing,
    /// One start of a runner that the command made, repeated in a clean copy for the files of a few
    /// tests.
    Only(&'a Call, &'a [Wanted<'a>]),
    /// Like `Only`, but the runner is asked for those tests by name, and runs no others.
    Named(&'a Call, &'a [Wanted<'a>]),
}
