//! The checks that every request must pass: its host, its token, its size and the load.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;

use crate::{MAX_BODY_BYTES, rest};

const LOOPBACK: &[&str] = &["localhost", "127.0.0.1", "[::1]"];
/// How many requests may be open at once. A stream counts for as long as it is open.
const MAX_REQUESTS: usize = 512;

/// The token that a client must send, and the host names under which the server answers.
#[derive(Clone)]
pub struct Guard {
    token: Arc<str>,
    hosts: Arc<[String]>,
    permits: Arc<Semaphore>,
}

impl Guard {
    /// A guard that allows `hosts` in the `Host` and `Origin` headers, besides the loopback names.
    pub fn new(token: &str, hosts: impl IntoIterator<Item = String>) -> Self {
        let hosts = LOOPBACK.iter().map(|&name| name.to_owned()).chain(hosts).collect();
        Self { token: token.into(), hosts, permits: Arc::new(Semaphore::new(MAX_REQUESTS)) }
    }

    pub(crate) fn protect(self, routes: Router) -> Router {
        routes
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(self, admit))
    }

    /// Whether `Host` or `Origin` has a name that is not allowed. A web page can send requests
    /// here, under a name of its own that resolves to this machine.
    fn has_foreign_host(&self, headers: &HeaderMap) -> bool {
        let is_ours = |value: &[u8]| {
            Uri::try_from(value).is_ok_and(|uri| {
                self.hosts
                    .iter()
                    .any(|it| uri.host().is_some_and(|host| it.eq_ignore_ascii_case(host)))
            })
        };
        !headers.get(HOST).is_some_and(|it| is_ours(it.as_bytes()))
            || headers.get_all(ORIGIN).iter().any(|it| !is_ours(it.as_bytes()))
    }

    pub(crate) fn has_token(&self, headers: &HeaderMap) -> bool {
        let given =
            headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into()
        })
    }
}

async fn admit(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    if guard.has_foreign_host(request.headers()) {
        return rest::refusal(
            StatusCode::FORBIDDEN,
            "This server does not answer to that Host or Origin. Start it with that name as an allowed host.",
        );
    }
    if !guard.has_token(request.headers()) {
        let refusal = rest::refusal(
            StatusCode::UNAUTHORIZED,
            "Send the server's token as `Authorization: Bearer TOKEN`.",
        );
        return ([(WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
    }
    let Ok(permit) = guard.permits.try_acquire_owned() else {
        let refusal = rest::refusal(
            StatusCode::TOO_MANY_REQUESTS,
            &format!("{MAX_REQUESTS} requests are open. Try again."),
        );
        return ([(RETRY_AFTER, "1")], refusal).into_response();
    };
    let response = next.run(request).await;
    if axum::body::HttpBody::size_hint(response.body()).exact().is_some() {
        return response;
    }
    // The stream holds the permit until it is dropped.
    response.map(|body| Body::from_stream(body.into_data_stream().inspect(move |_| _ = &permit)))
}
