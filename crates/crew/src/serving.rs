//! What a server needs beyond the use cases: its token, its bounds, and its log of messages.

use std::path::{Path, PathBuf};
use std::{env, fs};

use jiff::Timestamp;
use pitcrew_agent_core::secret::{self, Secret};
use pitcrew_sandbox::{Repo, real_path};
use pitcrew_storage::Journal;
use serde_json::{Value, json};

use crate::{Crew, Error};

const TOKEN_VARIABLE: &str = "PITCREW_TOKEN";
const TOKEN_BYTES: usize = 32;

/// The token that clients on the network must bring.
#[non_exhaustive]
pub struct Token {
    /// Its value.
    pub secret: Secret,
    /// Where a person finds it.
    pub source: String,
}

/// The projects that a client on the network may name.
#[derive(Clone, Debug)]
pub struct Served(Vec<PathBuf>);

/// Every call and its reply, without credentials.
#[derive(Clone, Debug)]
pub struct MessageLog {
    journal: Journal,
    secrets: Vec<Secret>,
}

impl Crew {
    /// That of the environment, or else the one in the user's config, which is made if need be.
    pub fn token(&self) -> Result<Token, Error> {
        if let Some(token) = env::var(TOKEN_VARIABLE).ok().filter(|it| !it.trim().is_empty()) {
            return Ok(Token { secret: Secret::new(token), source: format!("${TOKEN_VARIABLE}") });
        }
        let mut random = [0_u8; TOKEN_BYTES];
        getrandom::fill(&mut random).map_err(|_| Error::NoToken)?;
        let fresh =
            Secret::new(random.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
        let secret = self.home.update(|config| {
            config.http_token.take_if(|token| token.expose().is_empty());
            config.http_token.get_or_insert(fresh).clone()
        })?;
        Ok(Token {
            secret,
            source: format!("`httpToken` in {}", self.home.config_file()?.display()),
        })
    }

    /// The crew's own project, and `more`.
    pub fn served(&self, more: &[PathBuf]) -> Served {
        let own = self
            .named(None)
            .map(Path::to_owned)
            .or_else(|| Some(self.open(None).ok()?.path().to_owned()));
        Served(own.iter().chain(more).map(|folder| real_path(folder)).collect())
    }

    /// A log of this server's messages in `folder`.
    pub fn message_log(&self, folder: &Path) -> Result<MessageLog, Error> {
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
        let config = self.home.config()?;
        let secrets = set.chain(config.services.secrets()).chain(config.http_token).collect();
        Ok(MessageLog { journal: Journal::at(folder.join(name)), secrets })
    }
}

impl Served {
    /// Refuses a folder that is in none of them, nor in one of their sandboxes.
    pub fn admit(&self, folder: &Path) -> Result<(), Error> {
        let is_served = |folder: &Path| self.0.iter().any(|project| folder.starts_with(project));
        let real = real_path(folder);
        let is_sandbox = || {
            Repo::discover(&real)
                .is_ok_and(|repo| repo.ticket().is_some() && is_served(repo.checkout().path()))
        };
        if folder.as_os_str().is_empty() || is_served(&real) || is_sandbox() {
            Ok(())
        } else {
            Err(Error::NotServed(folder.to_owned()))
        }
    }
}

impl MessageLog {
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
