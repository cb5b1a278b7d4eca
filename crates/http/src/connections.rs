//! Accepts connections, and drops those that stall, so that nobody without the token can use up the
//! server's file descriptors.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::AbortHandle;
use tower_http::timeout::RequestBodyTimeoutLayer;

use crate::Guard;

/// How long a client may take for a request's headers, or pause in its body or between requests.
const PATIENCE: Duration = Duration::from_secs(20);
/// How many connections may be open that have not shown the token. One more ends the oldest.
const MAX_STRANGERS: usize = 128;

pub(crate) async fn serve(
    mut listener: TcpListener,
    routes: Router,
    guard: Guard,
) -> io::Result<()> {
    let routes = guard.clone().protect(routes).layer(RequestBodyTimeoutLayer::new(PATIENCE));
    let routes = TowerToHyperService::new(routes);
    let mut strangers = VecDeque::<(AbortHandle, Arc<AtomicBool>)>::new();
    loop {
        let (stream, _) = Listener::accept(&mut listener).await;
        strangers.retain(|(task, has_token)| !task.is_finished() && !has_token.load(Relaxed));
        if strangers.len() >= MAX_STRANGERS {
            strangers.pop_front().into_iter().for_each(|(oldest, _)| oldest.abort());
        }

        let has_token = Arc::new(AtomicBool::new(false));
        let service = service_fn({
            let (routes, guard, has_token) =
                (routes.clone(), guard.clone(), Arc::clone(&has_token));
            move |request: hyper::Request<_>| {
                has_token.fetch_or(guard.has_token(request.headers()), Relaxed);
                routes.call(request)
            }
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
        let task = tokio::spawn(builder.serve_connection(TokioIo::new(stream), service));
        strangers.push_back((task.abort_handle(), has_token));
        // The new connection gets to show its token before many more can push it out.
        tokio::task::yield_now().await;
    }
}
