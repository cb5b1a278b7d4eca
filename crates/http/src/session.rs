//! Connects a handler to two queues, for the transports that the protocol library lacks.

use futures::channel::mpsc::{self, Receiver, Sender};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::{ServerHandler, ServiceExt};
use tokio_util::sync::{CancellationToken, DropGuard};

const QUEUE_LENGTH: usize = 64;

/// A running handler. Dropping the session cancels the calls that are under way.
pub(crate) struct Session {
    pub(crate) input: Sender<ClientJsonRpcMessage>,
    pub(crate) output: Receiver<ServerJsonRpcMessage>,
    _end: DropGuard,
}

impl Session {
    pub(crate) fn open(handler: impl ServerHandler) -> Self {
        let (input, received) = mpsc::channel(QUEUE_LENGTH);
        let (sent, output) = mpsc::channel(QUEUE_LENGTH);
        let end = CancellationToken::new();
        let service = handler.serve_with_ct((sent, received), end.clone());
        tokio::spawn(async move { service.await.ok()?.waiting().await.ok() });
        Self { input, output, _end: end.drop_guard() }
    }
}
