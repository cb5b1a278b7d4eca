//! A server's log of the messages that it gets and sends.

use std::path::Path;
use std::{env, fs};

use jiff::Timestamp;
use pitcrew_agent_core::secret::{self, Secret};
use pitcrew_storage::Journal;
use serde_json::{Value, json};

use crate::error::Error;
use crate::runtime::home::Home;

/// Every call and its reply, without credentials.
#[derive(Clone, Debug)]
pub struct MessageLog {
    journal: Journal,
    secrets: Vec<Secret>,
}

impl MessageLog {
    /// A log of this server's messages in `folder`.
    pub(crate) fn create(home: &Home, folder: &Path) -> Result<Self, Error> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(folder)
            .map_err(|cause| pitcrew_storage::Error::Write { path: folder.to_owned(), cause })?;
        let name = format!(
            "messages-{}-{}.jsonl",
            Timestamp::now().strftime("%Y%m%d-%H%M%S"),
            std::process::id()
        );
        let set =
            env::vars_os().filter(|(name, _)| secret::is_credential_name(&name.to_string_lossy()));
        let set = set.map(|(_, value)| Secret::new(value.to_string_lossy()));
        let config = home.config()?;
        let secrets = set.chain(config.services.secrets()).chain(config.http_token).collect();
        Ok(Self { journal: Journal::at(folder.join(name)), secrets })
    }

    /// Adds one request, with what answered it.
    pub fn record(&self, transport: &str, method: &str, request: Value, reply: Value) {
        let mut entry = json!({"version": 1, "at": Timestamp::now(), "transport": transport, "method": method, "request": request, "reply": reply});
        self.redact(&mut entry);
        if let Err(error) = self.journal.append(&entry) {
            tracing::warn!("a message is missing from the log: {error}");
        }
    }

    fn redact(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                *text = self
                    .secrets
                    .iter()
                    .fold(secret::redact(text).into_owned(), |text, it| it.scrub(text))
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    if field.is_string() && secret::is_credential_name(&name.replace('-', "_")) {
                        *field = secret::MARK.into();
                    }
                    self.redact(field);
                }
            }
            _ => {}
        }
    }
}
