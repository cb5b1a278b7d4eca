//! Draws up a batch's contract from the settings, the goal and the files of the base.

mod dependencies;
pub(crate) mod scope;

use std::collections::BTreeSet;

use pitcrew_agent_core::{RepoPath, TreeId};
use pitcrew_ecosystems::commands::completed;
use pitcrew_ecosystems::paths::{is_source, is_test_code};

use crate::bundle::parse::Bundle;
use crate::commands;
use crate::contract::{Contract, ContractSettings};
use crate::error::Error;
use crate::file_names::{CONTROL_FILES, SETTINGS};
use crate::location::LoopLocation;
use crate::paths::{self, PathSet};

const DEFAULT_REPAIRS: usize = 5;

/// The contract for `goal`. All that it takes from the project comes from `base`, which a coder
/// cannot change.
pub(crate) fn contract(
    location: &LoopLocation,
    base: &TreeId,
    goal: &str,
    settings: ContractSettings,
    ci_paths: Vec<String>,
) -> Result<Contract, Error> {
    let files = location.snapshots.files(base)?;
    let read = |path: &str| location.snapshots.read(base, path);
    let own_files = CONTROL_FILES.iter().chain([&SETTINGS]).map(|it| (*it).to_owned());
    let language = language(&settings.named).or_else(|| language(&files));
    let mut contract = Contract {
        refactored: settings.is_refactoring.then(|| product_files_in(&settings.named, &files)),
        forbidden: own_files.chain(ci_paths).chain(settings.forbidden).collect(),
        dependencies: [settings.dependencies, dependencies::asked_for(goal)].concat(),
        is_configured: settings.commands.is_some(),
        max_repairs: settings.max_repairs.unwrap_or(DEFAULT_REPAIRS),
        settings: location.settings_digest(),
        requires_failure: settings.requires_failure,
        approves_manual: settings.approves_manual,
        is_strict: settings.is_strict,
        language: language.unwrap_or_default().to_owned(),
        ..Contract::default()
    };
    match Bundle::read(read)? {
        Some(bundle) => bundle.apply_to(&mut contract),
        None => contract.allow(scope::likely_paths(goal, &settings.named, &files)),
    }
    contract.allow(settings.allowed.iter().map(|pattern| paths::normalize(pattern)));
    contract.commands = settings
        .commands
        .unwrap_or_else(|| completed(&contract.commands, commands::infer(&files, read)));
    let mut seen = BTreeSet::new();
    contract.forbidden.retain(|pattern| seen.insert(pattern.clone()));
    // A pattern that is no glob is refused here, and not first by a check.
    PathSet::new(&contract.allowed).and(PathSet::in_any_case(&contract.forbidden))?;
    Ok(contract)
}

/// The source files, tests aside, that are `named` or lie in a folder that is.
fn product_files_in(named: &[RepoPath], files: &[RepoPath]) -> Vec<String> {
    let is_named = |file: &&RepoPath| {
        named.iter().any(|it| it == *file || file.folder().starts_with(&format!("{it}/")))
    };
    let product = files.iter().filter(|file| is_source(file) && !is_test_code(file));
    product.filter(is_named).map(RepoPath::to_string).collect()
}

/// The most common extension among the source `files`.
fn language(files: &[RepoPath]) -> Option<&str> {
    let mut extensions: Vec<_> =
        files.iter().filter(|file| is_source(file)).map(RepoPath::extension).collect();
    extensions.sort_unstable();
    extensions.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0])
}
