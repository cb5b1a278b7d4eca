//! `.mcp-agent.json`: what a team agrees on. The doc comments here are the published schema's.

mod access;
mod contract;
mod policy;

mod spelling;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::time::Duration;

use jsonc_parser::ParseOptions;
use pitcrew_agent_core::TicketKey;
use pitcrew_downstream::Service;
use pitcrew_matrix_loop::{ContractSettings, VerifyRules};
use pitcrew_sandbox::{Layout, Reach};
use pitcrew_scope::Found;
use pitcrew_storage::Root;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::access::{Variable, Variables};
use self::contract::{ContractSection, EvidenceSettings};
use self::policy::PolicySettings;
use crate::error::Error;

pub(crate) const FILE: &str = ".mcp-agent.json";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 10;
const DEFAULT_BUDGET: usize = 8000;
const MIN_BUDGET: usize = 500;
const DEFAULT_TIMEOUT: u64 = 600;
pub(crate) const MAX_TIMEOUT: u64 = 6 * 3600;
const MAX_HOSTS: usize = 100;
const MAX_BUDGET: usize = 1_000_000;

/// A team's settings for pitcrew. All are optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
#[schemars(title = ".mcp-agent.json")]
pub(crate) struct Settings {
    /// The version of this format: 1.
    version: Option<u32>,
    /// The rules files to follow: files, folders or globs. Without it, every known file.
    pub(crate) rules_files: Option<Vec<String>>,
    /// Where a ticket is worked on.
    pub(crate) sandbox: SandboxSettings,
    /// The commands that a change must pass: from the project's manifests by default.
    checks: Option<Commands>,
    /// What a change may touch.
    contract: ContractSection,
    /// How much it takes to show that a criterion is met.
    evidence: EvidenceSettings,
    /// What a coder may run, beyond the built-in policy.
    pub(crate) policy: PolicySettings,
    /// How tickets are routed.
    pub(crate) routing: Routing,
    /// The tracker of each prefix of ticket keys, such as `{"ENG": "linear"}`, if several are set up.
    trackers: BTreeMap<String, String>,
    /// The project's name on SonarQube: from sonar-project.properties by default.
    pub(crate) sonar: SonarSettings,
    /// A page on this machine that the reviewer opens in a browser. `{key}` is the ticket's key.
    pub(crate) preview_url: Option<String>,
    /// The size of a plan, in tokens of four characters: 8000 by default.
    #[schemars(range(min = MIN_BUDGET, max = MAX_BUDGET))]
    budget: Option<usize>,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
    /// Whether they are the base's in a CI job. Merging them there was their approval.
    #[serde(skip)]
    pub(crate) is_approved_for_ci: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub(crate) struct SandboxSettings {
    /// The folder, from the checkout: `../sandbox-{key}` by default.
    dir: Option<String>,
    /// The branch: `feature/{key}` by default.
    branch: Option<String>,
    /// What to branch from: the default branch by default.
    base: Option<String>,
    /// The commands that install a sandbox's dependencies: from the project's manifests by default.
    setup: Option<Commands>,
    /// Seconds after which a command is ended: 600 by default.
    #[schemars(range(min = 1, max = MAX_TIMEOUT))]
    timeout: Option<u64>,
    /// Variables for every run, after `pitcrew trust`. A text sets one, and `true` lets yours through.
    env: Option<Variables>,
    /// Hidden paths that a run may read, after `pitcrew trust`. Each starts with `/` or `~/`.
    readable: Vec<String>,
    /// Paths outside the sandbox that a run may write, after `pitcrew trust`.
    writable: Vec<String>,
    /// `private` gives each run a network of its own, with no way out but those below: `open` by default.
    pub(crate) network: NetworkSetting,
    /// The servers that a private run may reach through its proxy, after `pitcrew trust`, such as `*.example.com`.
    pub(crate) hosts: Vec<String>,
    /// The ports of this machine that a private run may reach, after `pitcrew trust`.
    pub(crate) host_ports: Vec<NonZero<u16>>,
    /// A command that starts each run, after `pitcrew trust`. It can make a database named $PITCREW_RUN.
    pub(crate) before_run: Option<String>,
    /// A command that ends each run, even one that failed or was killed, after `pitcrew trust`.
    pub(crate) after_run: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NetworkSetting {
    #[default]
    #[serde(alias = "Open", alias = "OPEN")]
    Open,
    #[serde(alias = "Private", alias = "PRIVATE")]
    Private,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a command or a list of commands")]
enum Commands {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub(crate) struct Routing {
    /// The labels that send a ticket to the refactor agent: `refactor` and `tech-debt` by default.
    pub(crate) refactor_labels: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub(crate) struct SonarSettings {
    /// The project's key.
    pub(crate) project_key: Option<String>,
    /// Its organization, on SonarQube Cloud.
    pub(crate) organization: Option<String>,
}

/// The JSON Schema of `.mcp-agent.json`.
pub fn settings_schema() -> Value {
    schemars::schema_for!(Settings).to_value()
}

impl Commands {
    fn as_slice(&self) -> &[String] {
        match self {
            Self::One(command) => std::slice::from_ref(command),
            Self::Many(commands) => commands,
        }
    }
}

impl Settings {
    pub(crate) fn read(checkout: &Root) -> Result<Self, Error> {
        let text = match checkout.read_text(FILE, MAX_BYTES) {
            Err(error) if error.is_not_found() => return Ok(Self::default()),
            text => text?,
        };
        Self::parse(&text)
            .map_err(|cause| Error::Settings { path: checkout.path().join(FILE), cause })
    }

    pub(crate) fn budget(&self) -> usize {
        self.budget.unwrap_or(DEFAULT_BUDGET)
    }

    /// The id of the tracker that is named for the prefix of `key`.
    pub(crate) fn tracker_of(&self, key: &TicketKey) -> Option<&str> {
        let (own, _) = key.as_str().rsplit_once('-')?;
        let is_own = |prefix: &str| prefix.trim_end_matches('-').eq_ignore_ascii_case(own);
        self.trackers.iter().find(|(prefix, _)| is_own(prefix)).map(|(_, id)| id.trim())
    }

    pub(crate) fn deadline(&self) -> Duration {
        Duration::from_secs(self.sandbox.timeout.unwrap_or(DEFAULT_TIMEOUT).clamp(1, MAX_TIMEOUT))
    }

    pub(crate) fn setup(&self) -> Option<&[String]> {
        self.sandbox.setup.as_ref().map(Commands::as_slice)
    }

    pub(crate) fn checks(&self) -> Option<&[String]> {
        self.checks.as_ref().map(Commands::as_slice)
    }

    /// The variables for every run. In CI the code may be a stranger's, and never gets the token of a service.
    pub(crate) fn variables(&self) -> Vec<Variable> {
        let is_token =
            |name: &str| Service::ALL.iter().any(|it| it.token_variables().contains(&name));
        let mut variables = self.sandbox.env.as_ref().map(Variables::to_vec).unwrap_or_default();
        variables
            .retain(|it| !(self.is_approved_for_ci && it.value.is_none() && is_token(&it.name)));
        variables
    }

    pub(crate) fn readable(&self) -> &[String] {
        &self.sandbox.readable
    }

    pub(crate) fn writable(&self) -> &[String] {
        &self.sandbox.writable
    }

    /// The names of the settings that give a run more access, of those that are not empty.
    pub(crate) fn access_settings(&self) -> Vec<&'static str> {
        let settings = [
            ("`sandbox.env`", self.variables().len()),
            ("`sandbox.readable`", self.readable().len()),
            ("`sandbox.writable`", self.writable().len()),
            ("`sandbox.hosts`", self.sandbox.hosts.len()),
            ("`sandbox.hostPorts`", self.sandbox.host_ports.len()),
            ("`sandbox.beforeRun`", self.sandbox.before_run.iter().len()),
            ("`sandbox.afterRun`", self.sandbox.after_run.iter().len()),
        ];
        settings.into_iter().filter(|(_, entries)| *entries > 0).map(|(name, _)| name).collect()
    }

    /// The settings for the contract of a batch that is about the files in `found`.
    pub(crate) fn contract(&self, found: &Found) -> ContractSettings {
        let ContractSection { allowed, forbidden, dependencies, max_repairs } =
            self.contract.clone();
        let mut contract = ContractSettings::default();
        contract.commands = self.checks().map(<[_]>::to_vec);
        contract.allowed = allowed;
        contract.forbidden = forbidden;
        contract.dependencies = dependencies;
        contract.max_repairs = max_repairs;
        contract.requires_failure = self.evidence.require_failure;
        contract.approves_manual = self.evidence.approve_manual;
        contract.is_strict = self.evidence.strict;
        contract.named = found.paths().cloned().collect();
        contract
    }

    /// What the settings ask of a branch.
    pub(crate) fn verify_rules(&self) -> VerifyRules {
        let mut rules = VerifyRules::default();
        rules.commands = self.checks().map(<[_]>::to_vec);
        rules.proof.requires_failure = self.evidence.require_failure;
        rules.proof.approves_manual = self.evidence.approve_manual;
        rules.proof.is_strict = self.evidence.strict;
        rules.blocks_doubts = self.evidence.strict;
        rules
    }

    /// Every command that the settings would have pitcrew run.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &String> {
        [&self.sandbox.setup, &self.checks].into_iter().flatten().flat_map(Commands::as_slice)
    }

    pub(crate) fn layout(&self) -> Layout {
        let mut layout = Layout::default();
        layout.dir.clone_from(&self.sandbox.dir);
        layout.branch.clone_from(&self.sandbox.branch);
        layout.base.clone_from(&self.sandbox.base);
        layout
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let value: Option<Value> =
            jsonc_parser::parse_to_serde_value(text, &ParseOptions::default())
                .map_err(|error| error.to_string())?;
        let Some(mut value) = value else { return Ok(Self::default()) };
        // Making the schema would slow every hook down, so that is done only for a file with a fault.
        Self::of(&value).ok().filter(|it| it.warnings.is_empty()).map_or_else(
            || {
                spelling::respell(&mut value, &settings_schema());
                Self::of(&value)
            },
            Ok,
        )
    }

    fn of(value: &Value) -> Result<Self, String> {
        // Not an error: a teammate's newer pitcrew may know the setting.
        let mut warnings = Vec::new();
        let mut warn = |path: serde_ignored::Path<'_>| match path.to_string().as_str() {
            "$schema" => {}
            name => {
                warnings.push(format!("{FILE} has the unknown setting `{name}`, which is ignored"))
            }
        };
        let settings: Self =
            serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut warn))
                .map_err(|error| error.to_string())?;

        if let Some(version) = settings.version.filter(|&version| version > VERSION) {
            return Err(format!("it has version {version}, which needs a newer pitcrew"));
        }
        if !(MIN_BUDGET..=MAX_BUDGET).contains(&settings.budget()) {
            return Err(format!("`budget` must be from {MIN_BUDGET} to {MAX_BUDGET} tokens"));
        }
        settings.policy.validate().map_err(|error| format!("policy: {error}"))?;
        if let Some(variables) = &settings.sandbox.env {
            variables.validate().map_err(|error| format!("sandbox.env: {error}"))?;
        }
        for (name, paths) in [("readable", settings.readable()), ("writable", settings.writable())]
        {
            for path in paths {
                access::validate_path(path).map_err(|error| format!("sandbox.{name}: {error}"))?;
            }
        }
        let SandboxSettings { hosts, host_ports, .. } = &settings.sandbox;
        if hosts.len().max(host_ports.len()) > MAX_HOSTS {
            return Err(format!("sandbox.hosts and hostPorts may each have {MAX_HOSTS} entries"));
        }
        for host in hosts {
            Reach::validate_host(host).map_err(|error| format!("sandbox.hosts: {error}"))?;
        }
        Ok(Self { warnings, ..settings })
    }
}
