//! A runner's start as the probe saw it, to be repeated elsewhere for a few tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pitcrew_agent_core::secret;
use pitcrew_checks::reports::TestResult;
use serde::{Deserialize, Serialize};

use crate::contract::commands::quote;

/// They belong to one run or one shell.
const PASSING: &[&str] = &["_", "PWD", "OLDPWD", "SHLVL", "PITCREW_PROBED", "CARGO_TARGET_DIR"];
/// Options that end a run at its first failure.
const HASTY: &[&str] = &["-x", "--exitfirst", "--maxfail=", "--bail=", "-failfast", "--failfast"];
/// Options with no value, so that a word after one is a path.
const FLAGS: &[&str] = &[
    "--test",
    "--run",
    "--ci",
    "--coverage",
    "--verbose",
    "--runInBand",
    "-q",
    "-qq",
    "-s",
    "-v",
    "-vv",
    "-ra",
    "-race",
    "-short",
    "-cover",
];
const CARGO_TARGETS: &[&str] =
    &["--all-targets", "--lib", "--bins", "--tests", "--benches", "--examples", "--doc"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Call {
    runner: Runner,
    /// From the top of the project.
    pub(super) folder: PathBuf,
    words: Vec<String>,
    /// What the scripts on the way had set.
    variables: BTreeMap<String, String>,
    /// Where that top was.
    top: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Runner {
    Cargo,
    Nextest,
    Go,
    Jest,
    Node,
    Pytest,
    Unittest,
    Vitest,
}

/// A test to be repeated, with the file that declares it.
pub(super) type Wanted<'a> = (&'a TestResult, Option<&'a str>);

impl Call {
    /// From the probe's two records, and the variables that the command began with.
    pub(super) fn read(words: &str, variables: &str, outer: &str, top: &Path) -> Option<Self> {
        let mut words = words.split_terminator('\0');
        let runner = serde_json::from_value(words.next()?.into()).ok()?;
        let folder = Path::new(words.next()?).strip_prefix(top).ok()?.to_owned();
        let outer: BTreeSet<&str> = outer.split('\0').collect();
        let set = variables
            .split('\0')
            .filter(|it| !outer.contains(it))
            .filter_map(|it| it.split_once('='));
        let is_kept = |(name, value): &(&str, &str)| {
            !PASSING.contains(name)
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !secret::is_credential_name(name)
                && secret::redact(value) == *value
        };
        let variables =
            set.filter(is_kept).map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let words = words.map(|word| secret::redact(word).into_owned()).collect();
        Some(Self { runner, folder, words, variables, top: top.to_string_lossy().into_owned() })
    }

    /// Tests with different answers need runs of their own, since one's failure would stop the other.
    pub(super) fn batch_of(&self, test: &TestResult) -> String {
        match self.runner {
            Runner::Cargo | Runner::Nextest => format!("{} {}", test.package, test.unit),
            Runner::Go => format!("{} {:?}", test.unit, test.path.first()),
            _ => String::new(),
        }
    }

    /// The lines that set its variables for a run in `top`.
    pub(super) fn exports(&self, top: &Path) -> String {
        let export = |(name, value): (&String, &String)| {
            format!("export {name}={}\n", quote(&self.moved(value, top)))
        };
        self.variables.iter().map(export).collect()
    }

    /// The command line that runs `tests`, which are of one batch, and little else.
    pub(super) fn narrowed(&self, tests: &[Wanted<'_>], top: &Path) -> String {
        let is_hasty = |word: &&String| {
            HASTY.iter().any(|it| word == it || it.ends_with('=') && word.starts_with(it))
        };
        let words: Vec<_> = self
            .words
            .iter()
            .filter(|word| !is_hasty(word))
            .map(|word| self.moved(word, top))
            .collect();
        let files: Option<BTreeSet<&str>> = tests.iter().map(|(_, file)| *file).collect();
        let files = files.map(|files| {
            Vec::from_iter(files.iter().map(|file| top.join(file).to_string_lossy().into_owned()))
        });
        let (first, _) = tests[0];
        let narrowed = match (self.runner, files) {
            (Runner::Cargo | Runner::Nextest, _) => for_cargo(words, tests, top),
            (Runner::Go, _) => {
                let only = format!("-run=^{}$", first.path.first().map_or("", String::as_str));
                [self.without_paths(words), vec![first.unit.clone(), only]].concat()
            }
            (Runner::Vitest, Some(files)) => {
                let mut words = self.without_paths(words);
                words.retain(|word| !word.starts_with("--coverage"));
                [words, vec!["--coverage.enabled=false".to_owned()], files].concat()
            }
            (Runner::Jest, Some(files)) => {
                [self.without_paths(words), vec!["--runTestsByPath".to_owned()], files].concat()
            }
            (Runner::Node | Runner::Pytest, Some(files)) => {
                [self.without_paths(words), files].concat()
            }
            _ => words,
        };
        let folder = quote(&top.join(&self.folder).to_string_lossy());
        format!(
            "cd {folder} && {}",
            narrowed.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
        )
    }

    fn moved(&self, text: &str, top: &Path) -> String {
        text.replace(&self.top, &top.to_string_lossy())
    }

    /// `words` without the files, folders and packages that choose the tests.
    fn without_paths(&self, words: Vec<String>) -> Vec<String> {
        let here = Path::new(&self.top).join(&self.folder);
        let is_path = |before: &str, word: &str| {
            let is_value =
                before.starts_with('-') && !before.contains('=') && !FLAGS.contains(&before);
            let is_pattern = word.contains(['*', ':']) || word.ends_with("...");
            !is_value
                && !word.starts_with('-')
                && !word.contains("node_modules")
                && (is_pattern || here.join(word).exists())
        };
        let skipped = if self.runner == Runner::Go { 2 } else { 1 };
        let kept = words
            .iter()
            .enumerate()
            .filter(|(at, word)| *at < skipped || !is_path(&words[at - 1], word));
        kept.map(|(_, word)| word.clone()).collect()
    }
}

/// Only the target that holds `tests` is built, so another that does not compile does not matter.
fn for_cargo(words: Vec<String>, tests: &[Wanted<'_>], top: &Path) -> Vec<String> {
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let manifest =
        tests[0].0.folder.as_ref().map(|folder| {
            format!("--manifest-path={}", top.join(folder).join("Cargo.toml").display())
        });
    let is_target = |at: usize| {
        let packages = ["-p", "--package", "--exclude", "--manifest-path"]
            .iter()
            .filter(|_| manifest.is_some());
        CARGO_TARGETS.contains(&words[at].as_str())
            || manifest.is_some() && ["--workspace", "--all"].contains(&words[at].as_str())
            || ["--test", "--bin", "--target-dir"]
                .iter()
                .chain(packages)
                .any(|it| words[at].split('=').next() == Some(it) || at > 0 && words[at - 1] == *it)
    };
    let target = match tests[0].0.unit.trim_end_matches(".rs").split('/').collect::<Vec<_>>()[..] {
        ["doc"] => vec!["--doc"],
        ["tests", name] | ["tests", name, "main"] => vec!["--test", name],
        ["src", "main"] | ["src", "bin", ..] => vec!["--bins"],
        ["src", _] => vec!["--lib"],
        _ => vec!["--all-targets"],
    };
    let own = (0..end).filter(|at| !is_target(*at)).map(|at| words[at].as_str());
    let rest = words.iter().skip(end + 1).map(String::as_str);
    let line =
        own.chain(manifest.as_deref()).chain(target).chain(["--"]).chain(rest).map(str::to_owned);
    let exact = (!words.iter().any(|word| word == "--exact")).then(|| "--exact".to_owned());
    line.chain(exact)
        .chain(tests.iter().map(|(test, _)| test.path.join("::")).collect::<BTreeSet<_>>())
        .collect()
}
