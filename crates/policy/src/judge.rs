//! What is known while one command line is judged.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::expand::TildeName;
use crate::rule::{self, Rule};
use crate::team::TeamRule;
use crate::{Context, Verdict, paths};

/// The total work allowed for one line, in characters expanded, folder entries read and paths
/// followed. Loops, braces and globs multiply each other, and this bounds the time that they take.
const FUEL: usize = 2_000_000;

pub(crate) struct Judge<'a> {
    pub(crate) context: &'a Context,
    pub(crate) team: &'a [TeamRule],
    /// The sandbox, free of links.
    pub(crate) sandbox: PathBuf,
    pub(crate) worst: Verdict,
    /// Whether a person has allowed the command in hand, so that only the team's own rules hold.
    pub(crate) is_waived: bool,
    /// Whether the program in hand may change what it is only given to read, as a formatter does.
    pub(crate) is_acting: bool,
    /// Whether an earlier command may have moved a folder that is there now.
    pub(crate) has_moved_files: bool,
    /// The files that earlier redirects have written.
    pub(crate) redirected: BTreeSet<PathBuf>,
    /// The files that earlier programs were told to make, as by `go build -o app`.
    pub(crate) built: BTreeSet<PathBuf>,
    /// A variable that was set on this line and names a live environment, as `APP_ENV=prod` does.
    pub(crate) live_setting: Option<String>,
    /// Every branch that may be checked out by now.
    pub(crate) heads: Vec<String>,
    /// The states in which a loop may have been left or cut short.
    pub(crate) jumps: Vec<Shell>,
    /// The words such as `~live` that may be values of options in the command in hand.
    pub(crate) tilde_names: Vec<TildeName>,
    /// How many wrappers enclose the command in hand.
    pub(crate) depth: usize,
    fuel: usize,
}

/// One state that the shell may be in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shell {
    /// The working folder as `cd` sees it, with its links unresolved.
    pub(crate) folder: PathBuf,
    pub(crate) previous_folder: Option<PathBuf>,
    pub(crate) pushed_folders: Vec<PathBuf>,
    pub(crate) variables: BTreeMap<String, String>,
}

/// What a command reads on its standard input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stream {
    Nothing,
    /// The names of files in the sandbox.
    Names,
    /// Any other command's output.
    Piped,
    Text(String),
}

impl<'a> Judge<'a> {
    pub(crate) fn new(context: &'a Context, team: &'a [TeamRule]) -> Self {
        Self {
            context,
            team,
            sandbox: paths::real(&absolute(&context.sandbox)),
            worst: rule::allowed("everyday", "It is everyday work inside the sandbox."),
            is_waived: false,
            is_acting: false,
            has_moved_files: false,
            redirected: BTreeSet::new(),
            built: BTreeSet::new(),
            live_setting: None,
            heads: Vec::from_iter(context.git.head.clone().or_else(|| context.git.branch.clone())),
            jumps: Vec::new(),
            tilde_names: Vec::new(),
            depth: 0,
            fuel: FUEL,
        }
    }

    /// Records a verdict, if it is worse than the worst so far.
    pub(crate) fn raise(&mut self, rule: &Rule, word: &str) {
        let holds = !self.is_waived || [rule::PERSON_ONLY, rule::TOO_LARGE].contains(&rule);
        if holds && rule.decision > self.worst.decision {
            self.worst = rule.verdict(word);
        }
    }

    /// Whether there is fuel left for `work`.
    pub(crate) fn spend(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work);
        if self.fuel == 0 {
            self.raise(rule::TOO_LARGE, "the command");
        }
        self.fuel > 0
    }

    pub(crate) fn home(&self) -> &'a Path {
        self.context.home.as_deref().unwrap_or(Path::new("/"))
    }
}

impl Shell {
    pub(crate) fn starting(context: &Context) -> Self {
        Self::at(absolute(&context.working_dir))
    }

    /// The work that copying this state costs.
    pub(crate) fn weight(&self) -> usize {
        let variables = self.variables.iter().map(|(name, value)| 8 + name.len() + value.len());
        let folders =
            self.pushed_folders.iter().chain([&self.folder]).map(|it| it.as_os_str().len() / 4);
        variables.chain(folders).sum()
    }

    /// A new process, which has none of its parent's unexported variables.
    pub(crate) fn at(folder: PathBuf) -> Self {
        Self {
            folder,
            previous_folder: None,
            pushed_folders: Vec::new(),
            variables: BTreeMap::new(),
        }
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
