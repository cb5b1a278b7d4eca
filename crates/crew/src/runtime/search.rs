//! Searches a working tree for the code that a text is about.

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{secret, template};
use pitcrew_distiller::TreeSitter;
use pitcrew_sandbox::{Git, Tree};
use pitcrew_scope::{Cache, Context, History, Scope};

use crate::error::Error;
use crate::runtime::workspace::Workspace;

/// How many of the latest commits count towards a file's rank.
const COMMITS: usize = 1000;

struct GitHistory<'a>(&'a Tree, Git);

/// Does `work` with a scope of `tree`.
pub(crate) fn with_scope<T>(
    workspace: &Workspace,
    tree: &Tree,
    work: impl FnOnce(&Scope<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let root = tree.root()?;
    let mut files = tree.files(&workspace.git())?;
    let distiller = TreeSitter::default();
    files.retain(|file| !pitcrew_matrix_loop::is_own_file(file));
    // Whether git is asked depends on the cache. The audit log should not, so this is not recorded.
    let log = GitHistory(tree, workspace.unrecorded().git());
    let progress = |done: usize, all: usize| tracing::info!(target: "pitcrew::progress", "Indexed {done} of {all} files");
    let cache = Cache::at(workspace.repo.state_dir().join("cache"));
    work(
        &Scope::new(&root, &files, &distiller)
            .with_cache(cache)
            .with_history(&log)
            .with_progress(&progress),
    )
}

/// `context` as Markdown.
pub(crate) fn markdown(context: &Context) -> String {
    let pieces = context
        .pieces
        .iter()
        .map(|it| context! { text => &*secret::redact(&it.text), ..value(it) });
    render(
        template!("context.md"),
        context! { pieces => Value::from_iter(pieces), ..value(context) },
    )
    .trim_end()
    .to_owned()
}

impl History for GitHistory<'_> {
    fn version(&self) -> String {
        self.0.log_version(&self.1)
    }

    /// A repository with no commit has no history.
    fn commits(&self) -> Vec<(String, Vec<String>)> {
        self.0.log(COMMITS, &self.1).unwrap_or_default()
    }
}
