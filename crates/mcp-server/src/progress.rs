use std::sync::Arc;
use std::time::{Duration, Instant};

use pitcrew_crew::Progress;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::mpsc::{self, Receiver};

const INTERVAL: Duration = Duration::from_secs(3);
/// Lines past these are dropped, so that a client that does not read holds up no work.
const QUEUE_LENGTH: usize = 32;

/// Where a call puts its lines, and where [`report`] takes them from.
pub(crate) fn channel() -> (Progress, Receiver<String>) {
    let (lines, receiver) = mpsc::channel(QUEUE_LENGTH);
    (Arc::new(move |line| drop(lines.try_send(line.to_owned()))), receiver)
}

/// Tells a client that asked for it what its call is doing, or that it is still under way. It never ends.
pub(crate) async fn report<T>(
    context: &RequestContext<RoleServer>,
    mut lines: Receiver<String>,
) -> T {
    let started = Instant::now();
    loop {
        let message = tokio::select! {
            Some(line) = lines.recv() => line,
            () = tokio::time::sleep(INTERVAL) => format!("Running for {}s", started.elapsed().as_secs()),
        };
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, started.elapsed().as_secs_f64());
            // A client that has gone will not miss it.
            let _ = context.peer.notify_progress(progress.with_message(message)).await;
        }
    }
}
