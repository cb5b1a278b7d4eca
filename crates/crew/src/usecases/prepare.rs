//! `prepare`: what `do` starts in the background, while the coder reads the plan.

use std::time::{Duration, Instant};

use pitcrew_sandbox::Snapshots;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::session::SandboxSession;
use crate::runtime::shared_install::SharedInstall;
use crate::runtime::workspace::Workspace;
use crate::runtime::{confined, install};

/// An install that is quicker can wait until a check needs the clean copy.
const LEAST_INSTALL_TIME: Duration = Duration::from_secs(3);

/// Installs the dependencies in the ticket's sandbox, and then in its clean copy.
pub(crate) async fn prepare(
    workspace: &Workspace,
    backends: &Backends,
    ticket: String,
) -> Result<(), Error> {
    let backends = backends.clone();
    confined::cancellable(workspace, move |workspace, cancelled| {
        let started = Instant::now();
        let session = SandboxSession::open(workspace, &backends, Some(&ticket), cancelled.clone())?;
        let has_failed = install::ensure(&session)?.failure.is_some();
        let base =
            Snapshots::new(workspace.git(), session.sandbox.tree())?.fork(&session.sandbox)?;
        let is_shared = SharedInstall::of(workspace)?.is_movable_for(&base);
        if has_failed || !is_shared && started.elapsed() < LEAST_INSTALL_TIME {
            return Ok(());
        }
        LoopHost::new(&session.workspace, &backends, Some(&session.key), cancelled)?.prepare_copy()
    })
    .await
}
