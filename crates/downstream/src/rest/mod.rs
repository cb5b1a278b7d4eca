//! Requests to one service: only to its own origin, within a deadline, and again where that is safe.

mod failure;
mod pages;

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use pitcrew_agent_core::secret::Secret;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Host, Url};

use self::failure::Failure;
use crate::{Account, Error};

const MAX_REPLY_BYTES: usize = 32 << 20;
const MAX_ATTEMPTS: u32 = 4;
const MAX_REDIRECTS: usize = 5;
/// A request waits for a rate limit this many times as long as for its answer.
const RATE_LIMIT_FACTOR: u32 = 3;
const JSON: &str = "application/json";

/// A function that is told of each [`Call`].
pub type Observer = Arc<dyn Fn(Call<'_>) + Send + Sync>;

/// One request to a service, or one call of a server's tool.
#[derive(Debug)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The service's or the server's name.
    pub to: &'a str,
    /// Whether it is to an MCP server.
    pub is_tool: bool,
    /// What was asked, and what came of it.
    pub detail: &'a str,
    /// Whether it worked.
    pub ok: bool,
    /// How long it took.
    pub took: Duration,
}

pub(crate) type Query<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub(crate) struct Api {
    pub(crate) account: Account,
    client: Client,
}

struct Request<'a> {
    method: Method,
    url: Url,
    accept: &'a str,
    body: Option<&'a Value>,
    /// Whether doing it twice is as good as doing it once.
    is_repeatable: bool,
}

struct Reply {
    headers: HeaderMap,
    text: String,
}

/// A client that follows no redirect out of `origin`, and asks no proxy for this machine.
pub(crate) fn client(origin: &Url) -> Result<Client, Error> {
    let own = origin.origin();
    let redirects = Policy::custom(move |next| {
        let is_near = next.url().origin() == own && next.previous().len() <= MAX_REDIRECTS;
        if is_near { next.follow() } else { next.stop() }
    });
    let mut client = Client::builder()
        .user_agent(concat!("pitcrew/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects);
    if is_loopback(origin) {
        client = client.no_proxy();
    }
    if origin.scheme() == "http" {
        // Reading the system's certificates takes longer than such a request does.
        client = client.tls_certs_only([]);
    }
    client.build().map_err(|cause| Error::Setting {
        setting: "TLS".to_owned(),
        fault: format!(
            "cannot be set up: {}. Install the system's certificates, or set SSL_CERT_FILE.",
            failure::root(&cause)
        ),
    })
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Does `write`, which looks at what is there before it adds to it. If the answer to it is lost, it
/// looks again: so it is neither left undone nor done twice.
pub(crate) async fn retry_if_answer_lost<T, F: Future<Output = Result<T, Error>>>(
    write: impl Fn() -> F,
) -> Result<T, Error> {
    again_if_answer_lost(write().await, write).await
}

/// The `result` of a write, or else that of `again` if it is unknown whether the write was done.
pub(crate) async fn again_if_answer_lost<T, F: Future<Output = Result<T, Error>>>(
    result: Result<T, Error>,
    again: impl Fn() -> F,
) -> Result<T, Error> {
    if !result.as_ref().is_err_and(Error::may_have_written) {
        return result;
    }
    // A write whose answer was lost may still be under way.
    tokio::time::sleep(Duration::from_secs(1)).await;
    again().await
}

impl Api {
    pub(crate) fn new(account: Account) -> Result<Self, Error> {
        Ok(Self { client: client(&account.url)?, account })
    }

    pub(crate) async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query<'_>,
    ) -> Result<T, Error> {
        let request = Request::get(self.url(path, query), JSON);
        self.parse(&request, &self.send(&request).await?)
    }

    pub(crate) async fn text(&self, path: &str, accept: &str) -> Result<String, Error> {
        Ok(self.send(&Request::get(self.url(path, &[]), accept)).await?.text)
    }

    pub(crate) async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &Value,
    ) -> Result<T, Error> {
        self.submit(Method::POST, self.url(path, &[]), body, false).await
    }

    pub(crate) async fn patch<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &Value,
    ) -> Result<T, Error> {
        self.submit(Method::PATCH, self.url(path, &[]), body, true).await
    }

    pub(crate) async fn put(&self, path: &str, body: &Value) -> Result<(), Error> {
        self.submit::<Value>(Method::PUT, self.url(path, &[]), body, true).await.map(drop)
    }

    /// A POST that only reads.
    pub(crate) async fn search<T: DeserializeOwned>(
        &self,
        url: Url,
        body: &Value,
    ) -> Result<T, Error> {
        self.submit(Method::POST, url, body, true).await
    }

    async fn submit<T: DeserializeOwned>(
        &self,
        method: Method,
        url: Url,
        body: &Value,
        is_repeatable: bool,
    ) -> Result<T, Error> {
        let request = Request { method, url, accept: JSON, body: Some(body), is_repeatable };
        self.parse(&request, &self.send(&request).await?)
    }

    fn url(&self, path: &str, query: Query<'_>) -> Url {
        let mut url = self.account.join(path);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    async fn send(&self, request: &Request<'_>) -> Result<Reply, Error> {
        let mut deadline = Instant::now() + self.account.timeout;
        let mut patience = self.account.timeout * RATE_LIMIT_FACTOR;
        let mut attempts = 0;
        loop {
            let started = Instant::now();
            let result = self.attempt(request, deadline.saturating_duration_since(started)).await;
            let ending =
                result.as_ref().map_or_else(|failure| format!(": {failure}"), |_| String::new());
            (self.account.observer)(Call {
                to: self.account.service.name(),
                is_tool: false,
                detail: &format!("{}{ending}", request.line()),
                ok: result.is_ok(),
                took: started.elapsed(),
            });
            let failure = match result {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            attempts += 1;
            let pause =
                failure.pause(attempts, request.is_repeatable).filter(|_| attempts < MAX_ATTEMPTS);
            match pause {
                Some(pause) if failure.is_rate_limit() && pause <= patience => {
                    patience -= pause;
                    deadline += pause;
                    tokio::time::sleep(pause).await;
                }
                Some(pause) if pause < deadline.saturating_duration_since(Instant::now()) => {
                    tokio::time::sleep(pause).await;
                }
                _ => return Err(failure.into_error(&self.account, request.line())),
            }
        }
    }

    async fn attempt(&self, request: &Request<'_>, timeout: Duration) -> Result<Reply, Failure> {
        let Account { service, email, token, .. } = &self.account;
        let mut builder = self.client.request(request.method.clone(), request.url.clone());
        builder = match (email, token) {
            (Some(email), Some(token)) => builder.basic_auth(email, Some(token.expose())),
            (None, Some(token)) => {
                let scheme = (service.row().scheme)(token.expose());
                builder.header(AUTHORIZATION, format!("{scheme}{}", token.expose()))
            }
            (_, None) => builder,
        };
        if let Some(body) = request.body {
            builder = builder.json(body);
        }
        let response = builder.header(ACCEPT, request.accept).timeout(timeout).send().await?;
        let status = response.status();
        let headers = response.headers().clone();
        let text = self.scrubbed(read(response).await?);
        if status.is_success() {
            Ok(Reply { headers, text })
        } else {
            Err(Failure::refusal(status, &headers, &text))
        }
    }

    /// A service or a proxy may quote the request's headers back.
    fn scrubbed(&self, text: String) -> String {
        let Account { email, token, secrets, .. } = &self.account;
        let pair = email
            .as_ref()
            .zip(token.as_ref())
            .map(|(email, token)| format!("{email}:{}", token.expose()));
        let basic = pair.map(|pair| Secret::new(BASE64_STANDARD.encode(pair)));
        secrets.iter().chain(&basic).fold(text, |text, secret| secret.scrub(text))
    }

    fn parse<T: DeserializeOwned>(&self, request: &Request<'_>, reply: &Reply) -> Result<T, Error> {
        serde_json::from_str(&reply.text).map_err(|cause| {
            match reply.text.trim_start().starts_with('<') {
                true => self.unusable(request, "it is a web page, such as one to log in on"),
                false => self
                    .unusable(request, &format!("it is not the JSON that was expected ({cause})")),
            }
        })
    }

    fn unusable(&self, request: &Request<'_>, cause: &str) -> Error {
        Failure::Unusable(cause.to_owned()).into_error(&self.account, request.line())
    }
}

impl<'a> Request<'a> {
    fn get(url: Url, accept: &'a str) -> Self {
        Self { method: Method::GET, url, accept, body: None, is_repeatable: true }
    }

    fn line(&self) -> String {
        format!("{} {}", self.method, self.url.path())
    }
}

async fn read(mut response: Response) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_REPLY_BYTES {
            return Err(Failure::Unusable(format!("it is over {} MiB", MAX_REPLY_BYTES >> 20)));
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
