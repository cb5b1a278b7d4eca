//! What the policy needs to know about a working tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pitcrew_policy::{Context, GitContext};
use pitcrew_sandbox::{Facts, Sandbox, Tree};
use pitcrew_storage::Root;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::Error;

const MAX_MANIFEST_BYTES: u64 = 1 << 20;
/// A package's folder or program is named early in a line, so only this many words are looked up.
const MAX_WORDS: usize = 40;

type Names = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    scripts: Names,
    dependencies: Names,
    dev_dependencies: Names,
    optional_dependencies: Names,
}

/// The context for running `line` in `folder`. It has the scripts and dependencies of each package
/// that holds `folder` or that `line` names.
pub(super) fn of_tree(tree: &Tree, folder: &Path, line: &str) -> Result<Context, Error> {
    let root = tree.root()?;
    let mut context = Context::new(tree.path());
    context.working_dir = folder.to_owned();

    let commands = pitcrew_policy::simple_commands(line);
    // An option may name a folder, as `--prefix=web` does.
    let words = commands.iter().flatten().flat_map(|word| word.split('='));
    let words: Vec<_> =
        words.filter(|word| !word.is_empty() && !word.starts_with('-')).take(MAX_WORDS).collect();
    let above =
        folder.ancestors().take_while(|folder| folder.starts_with(tree.path())).map(Path::to_owned);
    let packages: Vec<PathBuf> =
        above.chain(words.iter().map(|word| folder.join(word)).filter(|it| it.is_dir())).collect();
    for manifest in packages.iter().filter_map(|package| manifest(&root, package)) {
        let Manifest { scripts, dependencies, dev_dependencies, optional_dependencies } = manifest;
        context.scripts.extend(scripts.into_keys());
        context.dependencies.extend(
            [dependencies, dev_dependencies, optional_dependencies]
                .into_iter()
                .flat_map(Names::into_keys),
        );
    }

    let comes_with_dependency = |program: &&str| {
        let mut links = packages
            .iter()
            .filter_map(|it| it.join("node_modules/.bin").join(program).read_link().ok());
        links.any(|link| {
            context.dependencies.iter().any(|it| link.starts_with(Path::new("..").join(it)))
        })
    };
    let programs: Vec<_> =
        words.into_iter().filter(comes_with_dependency).map(str::to_owned).collect();
    context.dependencies.extend(programs);
    Ok(context)
}

/// The branches and remotes that a git command would touch. With no ticket, the checked-out branch
/// counts as the coder's own, unless it is a base.
pub(super) fn of_git(
    facts: Facts,
    sandbox: Option<&Sandbox>,
    configured_base: Option<&str>,
) -> GitContext {
    let bases = sandbox.map(|sandbox| sandbox.base.as_str()).into_iter().chain(configured_base);
    let branch_of = |base: &str| {
        let on_remote =
            facts.remotes.iter().find_map(|remote| base.strip_prefix(remote)?.strip_prefix('/'));
        on_remote.unwrap_or(base).to_owned()
    };
    let mut git = GitContext::default();
    git.bases = bases.map(branch_of).chain(facts.default_branch).collect();
    git.branch = sandbox.map(|sandbox| sandbox.branch.clone()).or_else(|| facts.branch.clone());
    git.head = facts.branch.or_else(|| Some("HEAD".to_owned()));
    git.remotes = facts.remotes;
    git.upstream = facts.upstream;
    git.push_default = facts.push_default;
    git.push_refspecs = facts.push_refspecs;
    git
}

/// A manifest that cannot be read declares nothing, which errs on the strict side.
fn manifest(root: &Root, package: &Path) -> Option<Manifest> {
    serde_json::from_str(&root.read_text(package.join("package.json"), MAX_MANIFEST_BYTES).ok()?)
        .ok()
}
