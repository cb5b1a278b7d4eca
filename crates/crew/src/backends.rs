//! What stands behind each trait through which pitcrew reaches the outside.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use pitcrew_audit::{AuditSink, Log};
use pitcrew_downstream::pool::Pool;
use pitcrew_downstream::{ForgeConnector, TrackerConnector};
use pitcrew_sandbox::Executor;

use crate::error::Error;

/// Makes a project's audit sink from the path of its audit log.
pub(crate) type OpenAudit = Arc<dyn Fn(&Path) -> Arc<dyn AuditSink> + Send + Sync>;

/// The forges, trackers, executor and audit sink that a [`Crew`](crate::Crew) works with.
///
/// The default has none of them: it reads only local tickets, runs no command and records nothing.
#[derive(Clone, Default)]
pub struct Backends {
    pub(crate) forges: Vec<Arc<dyn ForgeConnector>>,
    pub(crate) trackers: Vec<Arc<dyn TrackerConnector>>,
    pub(crate) executor: Option<Arc<dyn Executor>>,
    pub(crate) audit: Option<OpenAudit>,
    /// The other MCP servers that have been started.
    pub(crate) pool: Pool,
}

impl Backends {
    /// Adds kinds of forge. A project uses the first one that connects.
    #[must_use]
    pub fn with_forges(
        mut self,
        forges: impl IntoIterator<Item: ForgeConnector + 'static>,
    ) -> Self {
        self.forges.extend(forges.into_iter().map(|forge| Arc::new(forge) as _));
        self
    }

    /// Adds kinds of tracker. A ticket is read from the first one that may have its key and connects.
    #[must_use]
    pub fn with_trackers(
        mut self,
        trackers: impl IntoIterator<Item: TrackerConnector + 'static>,
    ) -> Self {
        self.trackers.extend(trackers.into_iter().map(|tracker| Arc::new(tracker) as _));
        self
    }

    /// Has `executor` run all commands.
    #[must_use]
    pub fn with_executor(self, executor: impl Executor + 'static) -> Self {
        Self { executor: Some(Arc::new(executor)), ..self }
    }

    /// Sends each project's events to the sink that `open` makes. It is given the path of the file
    /// from which that project's history and metrics are read.
    #[must_use]
    pub fn with_audit<S: AuditSink + 'static>(
        self,
        open: impl Fn(&Path) -> S + Send + Sync + 'static,
    ) -> Self {
        Self { audit: Some(Arc::new(move |file| Arc::new(open(file)))), ..self }
    }

    /// What a crew has until it is given other backends.
    pub(crate) fn built_in() -> Self {
        Self::default()
            .with_forges(pitcrew_downstream::forges())
            .with_trackers(pitcrew_downstream::trackers())
            .with_audit(|file| Log::at(file))
    }

    /// The CI files of these forges and of the built-in ones. All are protected in every project,
    /// since it may be mirrored to a forge that the user has no account at.
    pub(crate) fn ci_paths(&self) -> Vec<String> {
        let given = self.forges.iter().map(|forge| forge.facts());
        let all = given.chain(pitcrew_downstream::forges().map(|forge| forge.facts()));
        let paths = BTreeSet::from_iter(all.flat_map(|facts| facts.ci_paths));
        paths.into_iter().map(|path| (*path).to_owned()).collect()
    }

    /// The path of pitcrew's own program, for editors and coders that start it again.
    pub(crate) fn program(&self) -> Result<&Path, Error> {
        self.executor.as_ref().and_then(|it| it.program()).ok_or(Error::NoExecutor)
    }
}
