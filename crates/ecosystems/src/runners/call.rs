//! A runner's start as the probe saw it, to be repeated in another tree for a few tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, secret};
use serde::{Deserialize, Serialize};

use super::portable::{self, shell_word};
use super::{TestRunner, Words, shard};
use crate::commands::trace::{self, Role};
use crate::reports::TestResult;
use crate::{Files, quote};

/// These variables belong to one run or one shell.
const NOT_REPEATED: &[&str] = &["_", "PWD", "OLDPWD", "SHLVL", "PITCREW_PROBED"];
/// These belong to one shard or one machine.
const NOT_PORTABLE: &[&str] = &[shard::VARIABLE, "PITCREW_NODE"];

/// One start of a test runner.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    runner: String,
    /// Where it started, from the top of the project.
    folder: PathBuf,
    /// Its command line. It is empty if the start cannot be repeated.
    words: Vec<String>,
    /// What the scripts on the way had set. Of `PATH`, it has the folders that they added.
    variables: BTreeMap<String, String>,
    /// Where the top of the project was, or the mark that stands for it in the call of a shard.
    top: String,
}

/// A test to be run again.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    /// Its earlier result.
    pub result: &'a TestResult,
    /// The file that declares it, if that is known.
    pub file: Option<&'a str>,
}

impl Call {
    /// Reads the probe's `.call` and `.env` records of a run in `top`, which began with the
    /// variables in `first`. Nothing that looks like a credential is kept.
    pub fn read(call: &str, variables: &str, first: &str, top: &Path) -> Option<Self> {
        let mut fields = call.split_terminator('\0');
        let runner = fields.next()?.to_owned();
        let folder = Path::new(fields.next()?).strip_prefix(top).ok()?.to_owned();
        let mut words: Vec<_> = fields.map(|word| secret::redact(word).into_owned()).collect();

        let first = parse_variables(first);
        let first_path: Vec<&str> = first.get("PATH").unwrap_or(&"").split(':').collect();
        let mut variables: BTreeMap<String, String> = parse_variables(variables)
            .into_iter()
            .filter(|(name, value)| first.get(name) != Some(value) && is_repeated(name, value))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        if let Some(path) = variables.get_mut("PATH") {
            let added: Vec<_> = path.split(':').filter(|it| !first_path.contains(it)).collect();
            *path = added.join(":");
        }
        variables.retain(|name, value| name != "PATH" || !value.is_empty());

        // Another tree has its own installs on the PATH, so the program is looked up again there.
        if let Some(program) = words.first_mut()
            && let Some((folder, name)) = program.rsplit_once('/')
            && first_path.contains(&folder)
        {
            *program = name.to_owned();
        }
        for text in words.iter_mut().chain(variables.values_mut()) {
            *text = portable::with_marks_of_run(text, &first);
        }
        let call =
            Self { runner, folder, words, variables, top: top.to_string_lossy().into_owned() };
        Some(match first.get(shard::VARIABLE) {
            Some(shard) => call.into_portable(shard, &first),
            None => call,
        })
    }

    /// The same call with nothing of `shard`, or of the folders that the run had on its machine.
    fn into_portable(mut self, shard: &str, first: &BTreeMap<&str, &str>) -> Self {
        self.words = portable::without_shard(self.words, shard);
        self.variables.retain(|name, value| {
            !NOT_PORTABLE.contains(&name.as_str()) && !portable::names_shard(value, shard)
        });
        for text in self.words.iter_mut().chain(self.variables.values_mut()) {
            *text = portable::with_marks(text, &self.top, first);
        }
        Self { top: portable::TOP.to_owned(), ..self }
    }

    /// Where the runner started, from the top of the project.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether a script on the way to the runner has told it of a database.
    pub fn names_database(&self) -> bool {
        const WORDS: &[&str] =
            &["DB", "DATABASE", "PGDATABASE", "DSN", "MYSQL", "SQLITE", "MONGO", "MONGODB"];
        self.variables.keys().flat_map(|name| name.split('_')).any(|word| WORDS.contains(&word))
    }

    /// Names the group of tests that `test` can be run again with, if the call can be repeated.
    pub fn batch_of(&self, test: &TestResult) -> Option<String> {
        self.known_runner().filter(|_| !self.words.is_empty()).map(|runner| (runner.batch)(test))
    }

    /// Whether the runner builds the code first, and keeps that build for its next start.
    pub fn builds(&self) -> bool {
        self.known_runner().is_none_or(|runner| runner.builds)
    }

    /// Whether `command` does nothing but make this call, which runs every test whatever fails.
    pub fn is_all_of(&self, command: &str, files: &Files<'_>) -> bool {
        let is_named = |word: &String| word.rsplit('/').next() == Some(&self.runner);
        let steps = trace::follow_line(files, "", command);
        self.known_runner().is_some_and(|runner| !runner.may_stop_early)
            && matches!(&steps[..], [step] if step.role == Role::Tests && step.call.words.iter().any(is_named))
    }

    /// Whether the file of `test` does the same by itself as in the suite of a project with `files`.
    pub fn isolates_files(&self, test: &TestResult, files: &[RepoPath]) -> bool {
        self.known_runner().is_some_and(|runner| (runner.isolates_files)(test, files))
    }

    /// The shell lines that set the call's variables again, for a tree at `top`.
    pub fn exports(&self, top: &Path) -> String {
        let export = |(name, value): (&String, &String)| {
            let rest = if name == "PATH" { r#":"$PATH""# } else { "" };
            format!("export {name}={}{rest}\n", shell_word(&self.moved(value, top)))
        };
        self.variables.iter().map(export).collect()
    }

    /// The shell line that runs `tests`, which are of one batch, in the tree of `files` at `top`. It
    /// may run the other tests of their files too.
    pub fn narrowed(&self, tests: &[Wanted<'_>], top: &Path, files: &[RepoPath]) -> String {
        self.line(tests, top, files, false)
    }

    /// The same without those other tests, if the runner can leave them out.
    pub fn narrowed_by_name(&self, tests: &[Wanted<'_>], top: &Path, files: &[RepoPath]) -> String {
        self.line(tests, top, files, true)
    }

    fn line(
        &self,
        tests: &[Wanted<'_>],
        top: &Path,
        files: &[RepoPath],
        is_by_name: bool,
    ) -> String {
        let here = top.join(&self.folder);
        let exists = |word: &str| {
            let path = here.join(word);
            let is_within = |path: &Path| files.iter().any(|file| file.as_ref().starts_with(path));
            path.strip_prefix(top).is_ok_and(is_within)
        };
        let all = self.words.iter().map(|word| self.moved(word, top)).collect();
        let words = Words { all, top, is_by_name, folder: &self.folder, exists: &exists };
        let words = match self.known_runner() {
            Some(runner) => (runner.narrow)(words, tests),
            None => words.all,
        };
        let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        format!("cd {} && {}", quote(&here.to_string_lossy()), words.join(" "))
    }

    /// `text` with its paths in the project led to the tree at `top`.
    fn moved(&self, text: &str, top: &Path) -> String {
        text.replace(&self.top, &top.to_string_lossy())
    }

    fn known_runner(&self) -> Option<&'static TestRunner> {
        super::all().flat_map(|stack| stack.runners).find(|runner| runner.name == self.runner)
    }
}

fn parse_variables(record: &str) -> BTreeMap<&str, &str> {
    record.split('\0').filter_map(|variable| variable.split_once('=')).collect()
}

fn is_repeated(name: &str, value: &str) -> bool {
    !NOT_REPEATED.contains(&name)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !secret::is_credential_name(name)
        && secret::redact(value) == value
}
