//! Finding a text's files, and showing them.

use std::fmt;
use std::path::Path;

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{RepoPath, secret, template};
use pitcrew_sandbox::{Git, Tree};
use pitcrew_scope::{Cache, Context, Found, History, Scope};
use serde::Serialize;

use crate::project::distiller;
use crate::trail::Step;
use crate::{Error, Project};

const COMMITS: usize = 1000;
/// What is left of a reply's 8,000 characters beside the headings.
const REPLY_TOKENS: usize = 1750;

/// What [`Project::context`] is asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ContextQuery {
    /// What the work is about, in any words.
    pub query: Option<String>,
    /// Files and folders to outline, or to look for `symbol` in.
    pub paths: Vec<String>,
    /// A function or type, or lines such as `12-40`, to show in full.
    pub symbol: Option<String>,
    /// Whose sandbox to look in.
    pub ticket: Option<String>,
}

/// Code for a model to read.
#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    context: Context,
    notes: Vec<String>,
}

/// A text's files, the best first.
#[derive(Debug, Serialize)]
pub struct Ranked(Found);

struct Log<'a>(&'a Tree, Git);

impl Project {
    /// The files that `text` is about, at most `limit` of them.
    pub async fn rank(&self, text: String, limit: usize) -> Result<Ranked, Error> {
        if text.trim().is_empty() {
            return Err(Error::NoQuery);
        }
        let mut found = self
            .unrecorded()
            .blocking(move |project| {
                project.search(project.repo.here(), |scope| Ok(scope.find(&text)))
            })
            .await?;
        found.files.truncate(limit);
        Ok(Ranked(found))
    }

    /// The code for a query, the outlines of some files, or one body.
    pub async fn context(&self, request: ContextQuery) -> Result<Shown, Error> {
        self.blocking(move |project| {
            let given = |text: &Option<String>| {
                text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned)
            };
            let sandbox =
                given(&request.ticket).map(|key| project.in_sandbox(Some(&key))).transpose()?;
            let (trail, tree) = sandbox.map_or_else(
                || (project.trail.clone(), project.repo.here().clone()),
                |(project, _, sandbox)| (project.trail, sandbox.tree()),
            );
            let inside = |path: &String| {
                RepoPath::new(Path::new(path).strip_prefix(tree.path()).unwrap_or(path.as_ref()))
                    .ok_or_else(|| Error::NoFile(path.clone()))
            };
            let paths = request
                .paths
                .iter()
                .filter(|path| !matches!(path.trim(), "" | "." | "./"))
                .map(inside)
                .collect::<Result<Vec<_>, _>>()?;
            let step = Step::begin("get_context");
            let shown = project.search(&tree, |scope| {
                show(scope, given(&request.query), &paths, given(&request.symbol))
            });
            let step = step.saving(shown.as_ref().ok().map(|it| it.context.tokens_saved));
            trail.end(step, shown, |it| {
                (
                    format!("{} files", it.context.pieces.len()),
                    pitcrew_agent_core::text::estimate_tokens(&it.to_string()),
                )
            })
        })
        .await
    }

    /// Does `work` with a scope of `tree`.
    pub(crate) fn search<T>(
        &self,
        tree: &Tree,
        work: impl FnOnce(&Scope<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (root, mut files, distiller) = (tree.root()?, tree.files(&self.git())?, distiller());
        files.retain(|file| !pitcrew_matrix_loop::is_own_file(file));
        // Whether git is asked depends on the cache, and the audit log should not.
        let log = Log(tree, self.unrecorded().git());
        let progress = |done: usize, all: usize| tracing::info!(target: "pitcrew::progress", "Indexed {done} of {all} files");
        let cache = Cache::at(self.repo.state_dir().join("cache"));
        work(
            &Scope::new(&root, &files, &distiller)
                .with_cache(cache)
                .with_history(&log)
                .with_progress(&progress),
        )
    }
}

fn show(
    scope: &Scope<'_>,
    query: Option<String>,
    paths: &[RepoPath],
    symbol: Option<String>,
) -> Result<Shown, Error> {
    if let Some(stranger) = scope.strangers(paths).next() {
        return Err(Error::NoFile(stranger.to_string()));
    }
    let (context, notes) = match (symbol, query) {
        (Some(symbol), _) => match scope.body(paths, &symbol, REPLY_TOKENS) {
            context if context.pieces.is_empty() => return Err(Error::NoSymbol(symbol)),
            context => (context, Vec::new()),
        },
        (None, Some(query)) => {
            let found =
                scope.find(&paths.iter().fold(query, |text, path| format!("{text}\n{path}")));
            (scope.pack(&found, REPLY_TOKENS), found.notes)
        }
        (None, None) if paths.is_empty() => return Err(Error::NoQuery),
        (None, None) => (scope.outline(paths, REPLY_TOKENS), Vec::new()),
    };
    Ok(Shown { context, notes })
}

/// `context` as Markdown.
pub(crate) fn page(context: &Context) -> String {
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

impl History for Log<'_> {
    fn version(&self) -> String {
        self.0.log_version(&self.1)
    }

    /// A repository with no commit has none.
    fn commits(&self) -> Vec<(String, Vec<String>)> {
        self.0.log(COMMITS, &self.1).unwrap_or_default()
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", page(&self.context))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "Note: {note}"))?;
        f.write_str("Next: for a body, call again with its file in `paths`, and its name or lines as `symbol`.")?;
        if self.context.pieces.iter().any(|piece| piece.cut) {
            f.write_str(" `pitcrew distill FILE` prints a whole skeleton.")?;
        }
        Ok(())
    }
}

impl Ranked {
    /// The related tests, and what was not searched.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let tests = self.0.tests.iter().map(|test| format!("Related test: {}", test.path));
        let none = self.0.files.is_empty().then(|| "No source file has these words.".to_owned());
        none.into_iter().chain(tests).chain(self.0.notes.iter().map(|note| format!("Note: {note}")))
    }

    /// Each file's path and reason.
    pub fn files(&self) -> impl Iterator<Item = (&RepoPath, &str)> {
        self.0.files.iter().map(|hit| (&hit.path, hit.why.as_str()))
    }
}
