//! Ctrl-C and SIGTERM. Dying of one would leave a coder's prompt and settings in the temp folder.

/// What `work` gives, or `None` if the process is asked to end first.
pub async fn until_interrupted<T>(work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        // So that both are listened for before the work starts.
        biased;
        Ok(()) = tokio::signal::ctrl_c() => None,
        Some(()) = terminated() => None,
        result = work => Some(result),
    }
}

async fn terminated() -> Option<()> {
    cfg_select! {
        unix => {
            use tokio::signal::unix::{SignalKind, signal};
            signal(SignalKind::terminate()).ok()?.recv().await
        }
        _ => { None }
    }
}
