use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

const INTERVAL: Duration = Duration::from_secs(3);

/// Tells a client that asked for it that its call is still under way. It never ends.
pub(crate) async fn report<T>(context: &RequestContext<RoleServer>) -> T {
    let mut waited = Duration::ZERO;
    loop {
        tokio::time::sleep(INTERVAL).await;
        waited += INTERVAL;
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, waited.as_secs_f64());
            // A client that has gone will not miss it.
            let _ = context
                .peer
                .notify_progress(progress.with_message(format!("Running for {waited:?}")))
                .await;
        }
    }
}
