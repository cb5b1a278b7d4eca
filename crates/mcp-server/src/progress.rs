use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pitcrew_crew::Progress;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::broadcast::{Receiver, Sender, WeakSender};

const INTERVAL: Duration = Duration::from_secs(3);
/// Lines past these are dropped, so that a client that does not read holds up no work.
const QUEUE_LENGTH: usize = 32;

/// The lines of each call under way, for all who have joined it.
#[derive(Clone, Default)]
pub(crate) struct News(Arc<Mutex<HashMap<String, WeakSender<String>>>>);

impl News {
    /// Where `call` puts its lines, and where [`report`] takes them from.
    pub(crate) fn of(&self, call: &str) -> (Progress, Receiver<String>) {
        let mut calls = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        calls.retain(|_, lines| lines.strong_count() > 0);
        let lines = calls
            .get(call)
            .and_then(WeakSender::upgrade)
            .unwrap_or_else(|| Sender::new(QUEUE_LENGTH));
        calls.insert(call.to_owned(), lines.downgrade());
        let receiver = lines.subscribe();
        (Arc::new(move |line| drop(lines.send(line.to_owned()))), receiver)
    }
}

/// Tells a client that asked for it what its call is doing, or that it is still under way. It never ends.
pub(crate) async fn report<T>(
    context: &RequestContext<RoleServer>,
    mut lines: Receiver<String>,
) -> T {
    let started = Instant::now();
    loop {
        let message = tokio::select! {
            Ok(line) = lines.recv() => line,
            () = tokio::time::sleep(INTERVAL) => {
                let activity = pitcrew_crew::activity().map(|it| format!(": {it}"));
                format!("Running for {}s{}", started.elapsed().as_secs(), activity.unwrap_or_default())
            }
        };
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, started.elapsed().as_secs_f64());
            // A client that has gone will not miss it.
            let _ = context.peer.notify_progress(progress.with_message(message)).await;
        }
    }
}
