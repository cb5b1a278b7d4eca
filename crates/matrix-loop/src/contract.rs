//! What a batch may touch and must pass.

pub(crate) mod bundle;
pub(crate) mod commands;
mod dependencies;
mod paths;

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use serde::{Deserialize, Serialize};

use self::bundle::Bundle;
pub(crate) use self::paths::Paths;
use crate::{BuildLoop, Error, ids};

pub(crate) const SETTINGS: &str = ".mcp-agent.json";
pub(crate) const EVERYTHING: &str = "**";
const WORKFLOWS: &str = ".github/workflows/";
/// In a project with no more source files than this, a guess narrows nothing.
const SMALL_PROJECT_FILES: usize = 100;
const DEFAULT_REPAIRS: usize = 5;
/// Folders of source code that are not the product's own.
const SIDE_FOLDERS: &[&str] =
    &["scripts/", "docs/", "doc/", "ci/", "deploy/", "infra/", "tools/", "vendor/", "bin/"];

/// What a team has settled, and what a goal names. A contract is drawn up from it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Terms {
    /// The check commands, in place of those that the manifests suggest.
    pub commands: Option<Vec<String>>,
    /// Files, folders and globs that every batch may touch.
    pub allowed: Vec<String>,
    /// Those that none may.
    pub forbidden: Vec<String>,
    /// Packages that may be added.
    pub dependencies: Vec<String>,
    /// How many rounds of repair there are.
    pub max_repairs: Option<usize>,
    /// Whether a criterion whose tests pass on the base too blocks a pass.
    pub requires_failure: bool,
    /// Whether one that no test can show needs a person's approval.
    pub approves_manual: bool,
    /// Whether a test that also fails on the base blocks a pass.
    pub is_strict: bool,
    /// The files and folders that the goal is about.
    pub named: Vec<RepoPath>,
    /// Whether their public API, and every test that passes, must stay as they are.
    pub is_refactoring: bool,
}

/// A batch's bounds, pinned when it is planned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Contract {
    pub(crate) is_bundle: bool,
    pub(crate) allowed: Vec<String>,
    pub(crate) forbidden: Vec<String>,
    pub(crate) required: Vec<String>,
    /// Besides those that the project has.
    pub(crate) dependencies: Vec<String>,
    pub(crate) commands: Vec<String>,
    /// Whether the team chose the commands.
    pub(crate) is_configured: bool,
    pub(crate) max_repairs: usize,
    pub(crate) requires_failure: bool,
    pub(crate) approves_manual: bool,
    /// It is left out when false, so that other contracts are stored as they always were.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_strict: bool,
    /// The usual extension of the code in question.
    pub(crate) language: String,
    /// With no ticket a coder can reach the settings, so this is the digest of those it came from.
    pub(crate) settings: Option<String>,
    /// Of a refactoring, the files whose public API may not even grow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) refactored: Option<Vec<String>>,
}

impl Contract {
    pub(crate) fn allow(&mut self, more: impl IntoIterator<Item = String>) {
        let all: BTreeSet<String> = self.allowed.drain(..).chain(more).collect();
        let covers = |outer: &String, inner: &String| {
            outer != inner
                && (outer == EVERYTHING || outer.ends_with('/') && inner.starts_with(outer))
        };
        self.allowed = all
            .iter()
            .filter(|inner| !all.iter().any(|outer| covers(outer, inner)))
            .cloned()
            .collect();
    }
}

impl BuildLoop<'_> {
    /// All that is taken from the project comes from the base, which a coder cannot change.
    pub(crate) fn draw_up(&self, goal: &str, terms: Terms) -> Result<Contract, Error> {
        let base = self.base()?;
        let (files, read) =
            (self.snapshots.files(&base)?, |path: &str| self.snapshots.read(&base, path));
        let is_named = |file: &&RepoPath| {
            terms.named.iter().any(|it| it == *file || file.folder().starts_with(&format!("{it}/")))
        };
        let refactored =
            files.iter().filter(|file| file.is_source() && !file.is_test_code()).filter(is_named);
        let mut contract = Contract {
            refactored: terms.is_refactoring.then(|| refactored.map(RepoPath::to_string).collect()),
            forbidden: [bundle::CONTROL_FILES, &[SETTINGS, WORKFLOWS]]
                .concat()
                .into_iter()
                .map(str::to_owned)
                .chain(terms.forbidden)
                .collect(),
            dependencies: [terms.dependencies, dependencies::asked_for(goal)].concat(),
            is_configured: terms.commands.is_some(),
            max_repairs: terms.max_repairs.unwrap_or(DEFAULT_REPAIRS),
            settings: self.settings_digest(),
            requires_failure: terms.requires_failure,
            approves_manual: terms.approves_manual,
            is_strict: terms.is_strict,
            language: language(&terms.named)
                .or_else(|| language(&files))
                .unwrap_or_default()
                .to_owned(),
            ..Contract::default()
        };
        match Bundle::read(read)? {
            Some(bundle) => bundle.bind(&mut contract),
            None => contract.allow(surroundings(goal, &terms.named, &files)),
        }
        contract.allow(terms.allowed.iter().map(|pattern| paths::clean(pattern)));
        contract.commands = terms.commands.unwrap_or_else(|| {
            commands::completed(&contract.commands, commands::infer(&files, read))
        });
        let mut seen = BTreeSet::new();
        contract.forbidden.retain(|pattern| seen.insert(pattern.clone()));
        Paths::new(&contract.allowed).and(Paths::in_any_case(&contract.forbidden))?;
        Ok(contract)
    }

    pub(crate) fn settings_digest(&self) -> Option<String> {
        let settings = self
            .snapshots
            .tree()
            .root()
            .ok()
            .filter(|_| self.ticket.is_none())?
            .read_text(SETTINGS, 1 << 20);
        settings.ok().map(ids::sha256)
    }
}

fn language(files: &[RepoPath]) -> Option<&str> {
    let mut extensions: Vec<_> =
        files.iter().filter(|file| file.is_source()).map(RepoPath::extension).collect();
    extensions.sort_unstable();
    extensions.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0])
}

/// The folders of the `named` files. Where those say too little, all folders of source code.
pub(crate) fn surroundings(goal: &str, named: &[RepoPath], files: &[RepoPath]) -> Vec<String> {
    let around = |path: &RepoPath| match path.folder() {
        _ if files.iter().any(|file| file.folder().starts_with(&format!("{path}/"))) => {
            format!("{path}/")
        }
        "" if path.is_source() => format!("*.{}", path.extension()),
        "" => path.to_string(),
        folder if goal.contains(path.file_name()) => folder.to_owned(),
        // A likely file says which package is meant, and little about where in it the work is.
        folder => folder.rfind("src/").map_or(folder, |at| &folder[..at + "src/".len()]).to_owned(),
    };
    let mut places: Vec<String> = named.iter().map(around).collect();
    places.extend(documents(goal, files));
    let is_product = |path: &&RepoPath| path.is_source() && !path.is_test();
    let is_said = named.iter().any(|path| goal.contains(path.file_name()) && is_product(&path));
    let is_small = files.iter().filter(is_product).count() <= SMALL_PROJECT_FILES;
    if !is_said && (is_small || !named.iter().any(|path| is_product(&path))) {
        let top = |file: &RepoPath| {
            file.as_str().split_once('/').map_or_else(|| around(file), |(top, _)| format!("{top}/"))
        };
        let tops: BTreeSet<String> = files.iter().filter(is_product).map(top).collect();
        let tops: Vec<_> = tops
            .into_iter()
            .filter(|top| !top.starts_with('.') && !SIDE_FOLDERS.contains(&top.as_str()))
            .collect();
        places.extend(if tops.is_empty() { vec![EVERYTHING.to_owned()] } else { tops });
    }
    places
}

/// The README where `goal` speaks of it, and the docs too where it speaks of those.
fn documents(goal: &str, files: &[RepoPath]) -> BTreeSet<String> {
    let words = dependencies::wanted_words(goal).concat();
    let wants_docs = words
        .iter()
        .any(|word| word == "docs" || word.starts_with("documentation") || word == "documented");
    let wants_readme = wants_docs || words.iter().any(|word| word.starts_with("readme"));
    let place = |file: &RepoPath| match file.as_str().split_once('/') {
        Some((top @ ("doc" | "docs"), _)) if wants_docs => Some(format!("{top}/")),
        None if wants_readme && file.as_str().to_lowercase().starts_with("readme") => {
            Some(file.to_string())
        }
        _ => None,
    };
    files.iter().filter_map(place).collect()
}
