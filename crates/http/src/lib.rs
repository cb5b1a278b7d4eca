//! Any MCP handler over the network: Streamable HTTP at `/mcp`, the older `/sse` and `/messages`, and REST.
//!
//! [`serve_mcp`] and [`serve_rest`] each take a listener and a [`Guard`], which holds the bearer token
//! and the names that this server answers to.
//!
//! ```
//! # tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
//! #[derive(Clone)]
//! struct NoTools;
//! impl rmcp::ServerHandler for NoTools {}
//!
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let url = format!("http://{}/openapi.json", listener.local_addr()?);
//! tokio::spawn(pitcrew_http::serve_rest(listener, NoTools, pitcrew_http::Guard::new("made-up", [])));
//!
//! let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
//! assert_eq!(client.get(&url).send().await?.status(), 401);
//! assert_eq!(client.get(&url).bearer_auth("made-up").send().await?.status(), 200);
//! # Ok::<(), Box<dyn std::error::Error>>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod connections;
mod guard;
mod rest;
mod session;
mod sse;

use std::io;
use std::sync::Arc;

use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

pub use crate::guard::Guard;

const MAX_BODY_BYTES: usize = 4 << 20;

/// Serves MCP in both transports, for as long as the future is polled.
pub async fn serve_mcp(
    listener: TcpListener,
    handler: impl ServerHandler + Clone,
    guard: Guard,
) -> io::Result<()> {
    // The guard checks both headers, for every route alike.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let routes = sse::routes(handler.clone());
    let streamable = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    connections::serve(listener, routes.route_service("/mcp", streamable), guard).await
}

/// Serves each tool as `POST /api/TOOL`, with an OpenAPI document at `/openapi.json`.
pub async fn serve_rest(
    listener: TcpListener,
    handler: impl ServerHandler + Clone,
    guard: Guard,
) -> io::Result<()> {
    connections::serve(listener, rest::routes(handler), guard).await
}
