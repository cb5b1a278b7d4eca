//! What went wrong with a request, whether to try it again, and what the user can do.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use pitcrew_agent_core::{secret, text};
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use crate::{Account, Error};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const SECONDARY_LIMIT_PAUSE: Duration = Duration::from_secs(60);
const MAX_SAID_CHARS: usize = 300;

pub(super) enum Failure {
    Refused {
        status: u16,
        said: String,
        wait: Option<Duration>,
    },
    /// No connection was made.
    Unreached(String),
    /// It broke off.
    Cut(String),
    Late,
    Unusable(String),
}

impl Failure {
    pub(super) fn refusal(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        // Linear tells of its limit with 400. GitHub may tell of its secondary limit in words alone, and
        // then wants a minute.
        let status = if body.contains(r#""RATELIMITED""#) { 429 } else { status.as_u16() };
        let said = said(body);
        let is_secondary_limit =
            said.contains("secondary rate limit") || said.contains("abuse detection");
        let wait = wait(headers).or(is_secondary_limit.then_some(SECONDARY_LIMIT_PAUSE));
        Self::Refused { status, said, wait }
    }

    /// What is over a rate limit has not been done.
    pub(super) fn is_rate_limit(&self) -> bool {
        matches!(
            self,
            Self::Refused { status: 429, .. } | Self::Refused { status: 403, wait: Some(_), .. }
        )
    }

    /// How long to wait before the next attempt, if one is of use.
    pub(super) fn pause(&self, attempts: u32, is_repeatable: bool) -> Option<Duration> {
        let usual = FIRST_PAUSE * 2_u32.pow(attempts - 1);
        match self {
            Self::Refused { wait, .. } if self.is_rate_limit() => Some(wait.unwrap_or(usual)),
            Self::Refused { status: 500.., wait, .. } if is_repeatable => {
                Some(wait.unwrap_or(usual))
            }
            Self::Cut(_) if is_repeatable => Some(usual),
            _ => None,
        }
    }

    pub(super) fn into_error(self, account: &Account, request: String) -> Error {
        let service = account.service;
        let url = service.url_variable();
        let token = service.token_variables()[0];
        let Self::Refused { status, said, wait } = self else {
            let fix = match self {
                Self::Late => {
                    "Try again, or give it more seconds with PITCREW_SERVICE_TIMEOUT.".to_owned()
                }
                _ => format!("Check {url} and the network, and try again."),
            };
            return Error::Unanswered {
                service: service.name(),
                request,
                cause: self.to_string(),
                fix,
            };
        };
        let fix = match (status, wait) {
            (403 | 429, Some(wait)) => {
                format!("The rate limit is used up: try again in {} s.", wait.as_secs())
            }
            (429, None) => "The rate limit is used up: try again in a minute.".to_owned(),
            _ if let Some(advice) = (service.row().advice)(account, status) => advice.to_owned(),
            (300..=399, _) => {
                format!("It redirects to another origin, which gets no token. Correct {url}.")
            }
            (401, _) if let Some(email) = service.email_variable() => {
                format!(
                    "Set a valid {token}: with {email} on Cloud, and without it on Data Center."
                )
            }
            (401, _) => format!("Set a valid {token}."),
            (403, _) => format!("Give {token} the permission for this."),
            (404, _) => format!("Check the name and {url}, and that {token} may see it."),
            (500.., _) => "The fault is the service's: try again later.".to_owned(),
            _ => "Remove that cause, and try again.".to_owned(),
        };
        let said = if said.is_empty() { said } else { format!(", saying {said:?}") };
        Error::Refused { service: service.name(), status, request, said, fix }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        match error {
            _ if error.is_timeout() => Self::Late,
            _ if error.is_builder() => {
                Self::Unusable("the token has a character that no token has".to_owned())
            }
            _ if error.is_connect() => Self::Unreached(root(&error)),
            _ => Self::Cut(root(&error)),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { status, .. } => write!(f, "{status}"),
            Self::Unreached(cause) => write!(f, "it cannot be reached ({cause})"),
            Self::Cut(cause) => write!(f, "the reply broke off ({cause})"),
            Self::Late => f.write_str("the deadline passed"),
            Self::Unusable(cause) => f.write_str(cause),
        }
    }
}

/// The innermost cause, since the outer ones only say that a request was being sent.
pub(super) fn root(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root)
}

/// The words of an error as any of the services shapes one.
fn said(body: &str) -> String {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let parts =
        ["message", "error", "errorMessages", "errors"].iter().flat_map(|name| match &body[name] {
            Value::Array(items) => items.iter().collect(),
            Value::Object(fields) => fields.values().collect(),
            one => vec![one],
        });
    let texts = parts.filter_map(|it| {
        [it, &it["msg"], &it["message"], &it["title"]].into_iter().find_map(Value::as_str)
    });
    let said = texts.collect::<Vec<_>>().join("; ");
    text::clip(&text::one_line(&secret::redact(&said)), MAX_SAID_CHARS).into_owned()
}

fn wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let until =
        |time: Timestamp| time.duration_since(Timestamp::now()).try_into().unwrap_or_default();
    if let Some(after) = header(RETRY_AFTER.as_str()) {
        let date =
            || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(after).ok().map(until);
        return after.parse().ok().map(Duration::from_secs).or_else(date);
    }
    // Linear has two limits, and gives their times in milliseconds.
    for limit in ["requests", "complexity"] {
        if header(&format!("x-ratelimit-{limit}-remaining")) == Some("0") {
            let reset = header(&format!("x-ratelimit-{limit}-reset"))?.parse().ok()?;
            return Timestamp::from_millisecond(reset).ok().map(until);
        }
    }
    header("x-ratelimit-remaining").filter(|left| *left == "0")?;
    Timestamp::from_second(header("x-ratelimit-reset")?.parse().ok()?).ok().map(until)
}
