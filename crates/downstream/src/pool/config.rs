//! A server as the user describes it, and what it takes to reach it.

use std::collections::BTreeMap;
use std::time::Duration;

use pitcrew_agent_core::secret::{self, Secret};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::presets::{self, PRESETS, Preset};
use crate::{Accounts, Error};

const DEFAULT_TIMEOUT: u64 = 60;
const DEFAULT_IDLE: u64 = 300;
const MAX_SECONDS: u64 = 24 * 3600;

/// What any program needs to run and to fetch itself. No other variable is handed on unasked.
const BASICS: &[&str] = &[
    "PATH",
    "HOME",
    "LANG",
    "TMPDIR",
    "TEMP",
    "TMP",
    "SYSTEMROOT",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "PATHEXT",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
];

/// One of the `mcpServers` in the user's config.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ServerConfig(Map<String, Value>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    preset: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    timeout: Option<u64>,
    idle_timeout: Option<u64>,
    /// Tools that may be called without `post`. A `*` ends a prefix.
    approved: Vec<String>,
}

/// A server with every variable filled in. A running one serves only while this stays the same.
#[derive(Clone, PartialEq)]
pub(super) struct Server {
    pub(super) name: String,
    pub(super) address: Address,
    pub(super) timeout: Duration,
    pub(super) idle: Duration,
    approved: Vec<String>,
    secrets: Vec<Secret>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Address {
    Program { words: Vec<String>, variables: BTreeMap<String, String> },
    Web { url: Url, headers: BTreeMap<String, String> },
}

impl ServerConfig {
    pub(super) fn is_disabled(&self) -> bool {
        self.0.get("disabled") == Some(&true.into()) || self.0.get("enabled") == Some(&false.into())
    }

    /// Whether the server of this name is that preset's.
    pub(super) fn is_preset(&self, name: &str, preset: &str) -> bool {
        self.0.get("preset").and_then(Value::as_str).unwrap_or(name).eq_ignore_ascii_case(preset)
    }

    pub(super) fn resolve(&self, name: &str, accounts: &Accounts) -> Result<Server, Error> {
        let fault = |fault: String| Error::Server {
            server: name.to_owned(),
            fault: format!("{fault}. Correct it under `mcpServers` in your config."),
        };
        let fields = Fields::deserialize(Value::from(self.0.clone()))
            .map_err(|cause| fault(format!("is described wrongly: {cause}")))?;
        let preset = match (&fields.preset, fields.command.as_ref().or(fields.url.as_ref())) {
            (None, Some(_)) => None,
            (named, _) => {
                Some(presets::find(named.as_deref().unwrap_or(name)).ok_or_else(|| {
                    let known: Vec<_> = PRESETS.iter().map(|preset| preset.name).collect();
                    fault(format!(
                        "needs a `command`, a `url`, or one of these as its `preset`: {}",
                        known.join(", ")
                    ))
                })?)
            }
        };

        let mut secrets = accounts.secrets();
        let mut fill = |text: &String| {
            filled(text, accounts, &mut secrets)
                .map_err(|unset| fault(format!("needs the variable {unset}, which is not set")))
        };
        let mut fill_all = |pairs: &BTreeMap<String, String>| -> Result<BTreeMap<_, _>, Error> {
            pairs.iter().map(|(name, value)| Ok((name.clone(), fill(value)?))).collect()
        };
        let own = fill_all(&fields.env)?;
        let headers = fill_all(&fields.headers)?;
        let address = match &fields.url {
            Some(url) => Address::Web {
                url: fill(url)?
                    .parse()
                    .map_err(|_| fault("has a `url` that is no web address".to_owned()))?,
                headers,
            },
            None => {
                let words =
                    |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
                let (start, flags) =
                    preset.map(|it| (words(it.start), words(it.flags))).unwrap_or_default();
                let start = fields
                    .command
                    .as_ref()
                    .map(&mut fill)
                    .transpose()?
                    .map_or(start, |it| vec![it]);
                let arguments = fields.args.iter().map(fill).collect::<Result<_, _>>()?;
                let variables = variables(preset, accounts)?.into_iter().chain(own).collect();
                Address::Program { words: [start, arguments, flags].concat(), variables }
            }
        };
        let (Address::Program { variables: given, .. } | Address::Web { headers: given, .. }) =
            &address;
        let is_secret = |name: &str| {
            secret::is_credential_name(&name.replace('-', "_"))
                || name.eq_ignore_ascii_case("authorization")
        };
        secrets.extend(
            given
                .iter()
                .filter(|(name, _)| is_secret(name))
                .filter_map(|(_, it)| it.rsplit(' ').next())
                .map(Secret::new),
        );

        let seconds = |given: Option<u64>, usual| {
            Duration::from_secs(given.unwrap_or(usual).clamp(1, MAX_SECONDS))
        };
        let reads = preset.iter().flat_map(|it| it.reads).map(|start| format!("{start}*"));
        Ok(Server {
            name: name.to_owned(),
            address,
            timeout: seconds(fields.timeout, DEFAULT_TIMEOUT),
            idle: seconds(fields.idle_timeout, DEFAULT_IDLE),
            approved: fields.approved.into_iter().chain(reads).collect(),
            secrets,
        })
    }
}

impl Server {
    pub(super) fn approves(&self, tool: &str) -> bool {
        self.approved
            .iter()
            .any(|it| it.strip_suffix('*').map_or(it == tool, |start| tool.starts_with(start)))
    }

    /// `text` without the credentials that the server was given.
    pub(super) fn scrub(&self, text: String) -> String {
        self.secrets.iter().fold(text, |text, secret| secret.scrub(text))
    }

    pub(super) fn fault(&self, fault: impl Into<String>) -> Error {
        Error::Server { server: self.name.clone(), fault: self.scrub(fault.into()) }
    }
}

fn variables(preset: Option<&Preset>, accounts: &Accounts) -> Result<Vec<(String, String)>, Error> {
    let set = |names: &[&'static str]| {
        Vec::from_iter(
            names.iter().filter_map(|&name| Some((name, accounts.variable(name)?.to_owned()))),
        )
    };
    let mut variables = set(BASICS);
    if let Some(preset) = preset {
        variables.extend(preset.fixed.iter().map(|&(name, value)| (name, value.to_owned())));
        // The account's come last and together, so that its token goes with its own address.
        variables.extend(set(preset.inherited));
        if let Some((service, credentials)) = preset.account {
            variables
                .extend(accounts.at(service)?.as_ref().and_then(credentials).into_iter().flatten());
        }
    }
    Ok(variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

/// `text` with the value for each `${NAME}`, or else the name that has none.
fn filled(text: &str, accounts: &Accounts, secrets: &mut Vec<Secret>) -> Result<String, String> {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, (name, after))) =
        rest.split_once("${").and_then(|(before, it)| Some((before, it.split_once('}')?)))
    {
        let value = accounts.variable(name).ok_or(name)?;
        secrets.extend(secret::is_credential_name(name).then(|| Secret::new(value)));
        filled.extend([before, value]);
        rest = after;
    }
    Ok(filled + rest)
}
