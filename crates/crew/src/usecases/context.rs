//! `scope` and `get_context`: finds the files that a text is about, and shows their code.

use std::fmt;
use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_scope::{Context, Found, Scope};
use serde::Serialize;

use crate::error::Error;
use crate::runtime::audit::TimedStep;
use crate::runtime::search;
use crate::runtime::workspace::Workspace;

/// What is left of a reply's 8,000 characters beside the headings.
const REPLY_TOKENS: usize = 1750;

/// What [`Project::context`](crate::Project::context) is asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ContextQuery {
    /// What the work is about, in any words.
    pub query: Option<String>,
    /// Files and folders to outline, or to look for `symbol` in.
    pub paths: Vec<String>,
    /// A function or type, or lines such as `12-40`, to show in full.
    pub symbol: Option<String>,
    /// The ticket in whose sandbox to look.
    pub ticket: Option<String>,
}

/// Code for a model to read.
#[derive(Debug, Serialize)]
pub struct ContextReply {
    #[serde(flatten)]
    context: Context,
    notes: Vec<String>,
}

/// A text's files, the best first.
#[derive(Debug, Serialize)]
pub struct Ranked(Found);

/// The files that `text` is about, at most `limit` of them.
pub(crate) async fn rank(
    workspace: &Workspace,
    text: String,
    limit: usize,
) -> Result<Ranked, Error> {
    if text.trim().is_empty() {
        return Err(Error::NoQuery);
    }
    let mut found = workspace
        .unrecorded()
        .blocking(move |workspace| {
            search::with_scope(workspace, workspace.repo.here(), |scope| Ok(scope.find(&text)))
        })
        .await?;
    found.files.truncate(limit);
    Ok(Ranked(found))
}

/// The code for a query, the outlines of some files, or one body.
pub(crate) async fn get(
    workspace: &Workspace,
    request: ContextQuery,
) -> Result<ContextReply, Error> {
    workspace
        .blocking(move |workspace| {
            let given = |text: &Option<String>| {
                text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned)
            };
            let sandbox =
                given(&request.ticket).map(|key| workspace.in_sandbox(Some(&key))).transpose()?;
            let (audit, tree) = sandbox.map_or_else(
                || (workspace.audit.clone(), workspace.repo.here().clone()),
                |(workspace, _, sandbox)| (workspace.audit, sandbox.tree()),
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
            let step = TimedStep::begin("get_context");
            let shown = search::with_scope(workspace, &tree, |scope| {
                show(scope, given(&request.query), &paths, given(&request.symbol))
            });
            let step = step.saving(shown.as_ref().ok().map(|it| it.context.tokens_saved));
            audit.end(step, shown, |it| {
                (
                    format!("{} files", it.context.pieces.len()),
                    pitcrew_agent_core::text::estimate_tokens(&it.to_string()),
                )
            })
        })
        .await
}

fn show(
    scope: &Scope<'_>,
    query: Option<String>,
    paths: &[RepoPath],
    symbol: Option<String>,
) -> Result<ContextReply, Error> {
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
    Ok(ContextReply { context, notes })
}

impl fmt::Display for ContextReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", search::markdown(&self.context))?;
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
