//! The transport of protocol 2024-11-05: the server streams events, and the client POSTs each
//! message.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use axum::routing::{get, post};
use futures::channel::mpsc::Sender;
use futures::{SinkExt, StreamExt, stream};
use rmcp::ServerHandler;
use rmcp::model::ClientJsonRpcMessage;

use crate::rest::refusal;
use crate::session::Session;

const PARAMETER: &str = "sessionId";

/// The input queue of each open session, by the session's id.
#[derive(Clone, Default)]
struct SessionInputs(Arc<Mutex<HashMap<String, Sender<ClientJsonRpcMessage>>>>);

/// A session that can be posted to, for as long as its stream is open.
struct RegisteredSession {
    id: String,
    session: Session,
    inputs: SessionInputs,
}

pub(crate) fn routes(handler: impl ServerHandler + Clone) -> Router {
    let open = move |State(inputs): State<SessionInputs>| {
        std::future::ready(open(inputs, handler.clone()))
    };
    Router::new()
        .route("/sse", get(open))
        .route("/messages", post(receive))
        .with_state(SessionInputs::default())
}

fn open(inputs: SessionInputs, handler: impl ServerHandler) -> Response {
    let Ok(number) = getrandom::u64() else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let registered =
        RegisteredSession { id: format!("{number:016x}"), session: Session::open(handler), inputs };
    registered.inputs.lock().insert(registered.id.clone(), registered.session.input.clone());

    let endpoint =
        Event::default().event("endpoint").data(format!("/messages?{PARAMETER}={}", registered.id));
    let messages = stream::unfold(registered, |mut registered| async move {
        Some((
            Event::default().event("message").json_data(registered.session.output.next().await?),
            registered,
        ))
    });
    Sse::new(stream::iter([Ok(endpoint)]).chain(messages))
        .keep_alive(KeepAlive::default())
        .into_response()
}

async fn receive(
    State(inputs): State<SessionInputs>,
    Query(query): Query<HashMap<String, String>>,
    body: Bytes,
) -> Response {
    let Some(id) = query.get(PARAMETER) else {
        return refusal(
            StatusCode::BAD_REQUEST,
            "Open /sse first, and post to the endpoint that it names.",
        );
    };
    let message = match serde_json::from_slice(&body) {
        Ok(message) => message,
        Err(cause) => {
            return refusal(
                StatusCode::BAD_REQUEST,
                &format!("That is no JSON-RPC message: {cause}."),
            );
        }
    };
    let input = inputs.lock().get(id).cloned();
    if let Some(mut input) = input
        && input.send(message).await.is_ok()
    {
        return StatusCode::ACCEPTED.into_response();
    }
    refusal(StatusCode::NOT_FOUND, "That session has ended. Open /sse again.")
}

impl SessionInputs {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Sender<ClientJsonRpcMessage>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for RegisteredSession {
    fn drop(&mut self) {
        self.inputs.lock().remove(&self.id);
    }
}
