//! `config.json` in pitcrew's home: what one person has saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Once;

use etcetera::BaseStrategy;
use pitcrew_agent_core::secret::Secret;
use pitcrew_downstream::pool::ServerConfig;
use pitcrew_downstream::{SavedAccounts, Service};
use pitcrew_storage::{Format, Store};
use pitcrew_swarm::CoderConfig;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::error::Error;

/// pitcrew's folders among the user's own. A user may have none.
#[derive(Clone, Debug)]
pub(crate) struct Home {
    config: Option<PathBuf>,
    caches: Option<PathBuf>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct UserConfig {
    /// The project for editors that start the server in no project's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default_project: Option<PathBuf>,
    /// What is saved for each project, by the path of its checkout.
    projects: BTreeMap<PathBuf, Defaults>,
    #[serde(skip_serializing_if = "SavedAccounts::is_empty")]
    pub(crate) services: SavedAccounts,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) mcp_servers: BTreeMap<String, ServerConfig>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) runners: BTreeMap<String, CoderConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) http_token: Option<Secret>,
    /// The store writes the version itself. It is read here so that it does not count as unknown.
    #[serde(rename = "version", skip_serializing)]
    _version: u32,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Defaults {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rules_files: Option<Vec<String>>,
    /// Where sandboxes go, unless the team has said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sandbox_dir: Option<String>,
    /// What `pitcrew trust` last approved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) trusted: Option<Grants>,
    /// Why runs have a private network whatever the team's settings say now, if they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) private_network: Option<PrivateBy>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PrivateBy {
    /// The user chose it in `setup`.
    User,
    /// The team's settings have asked for it, and no person has approved opening it since.
    Team,
}

/// Everything in a project's settings that needs a person's approval. It is approved as a whole,
/// and any change to it ends the approval.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Grants {
    pub(crate) allow: Vec<String>,
    /// Configured commands that the policy would not allow.
    pub(crate) commands: Vec<String>,
    /// `NAME=value` for a variable that is set, and `NAME` for one that is let through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) env: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) readable: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) writable: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) hosts: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) host_ports: Vec<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) before_run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) after_run: Option<String>,
}

impl Format for UserConfig {
    const VERSION: u32 = 1;
    const IS_PRIVATE: bool = true;
}

impl UserConfig {
    /// What is in the file and is ignored. Each text goes on from the file's name.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let of_projects = self.projects.values().flat_map(|it| it.unknown.keys());
        let setting = |name| format!("has the unknown setting `{name}`, which is ignored");
        let service = |id| {
            format!(
                "has the unknown service `{id}`, which is ignored. In this version a service is {}.",
                Service::choices()
            )
        };
        let settings = self.unknown.keys().chain(of_projects).map(setting);
        settings.chain(self.services.unknown().map(service)).collect()
    }
}

impl Home {
    pub(crate) fn at(folder: Option<PathBuf>) -> Self {
        Self { caches: folder.as_ref().map(|folder| folder.join("caches")), config: folder }
    }

    pub(crate) fn from_env() -> Self {
        let named =
            std::env::var_os("PITCREW_HOME").and_then(|home| std::path::absolute(home).ok());
        match (named, etcetera::choose_base_strategy()) {
            (None, Ok(usual)) => Self {
                config: Some(usual.config_dir().join("pitcrew")),
                caches: Some(usual.cache_dir().join("pitcrew")),
            },
            (named, _) => Self::at(named),
        }
    }

    /// A folder among the caches whose name is made from `name` and the path `owner`.
    pub(crate) fn cache(&self, name: &str, owner: &Path) -> Option<PathBuf> {
        let digest = Sha256::digest(owner.as_os_str().as_encoded_bytes());
        let tag: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        Some(self.caches.as_ref()?.join(format!("{name}-{tag}")))
    }

    pub(crate) fn config(&self) -> Result<UserConfig, Error> {
        static WARNING: Once = Once::new();
        let Ok(file) = self.config_file() else { return Ok(UserConfig::default()) };
        let config: UserConfig = Store::at(&file).load()?;
        WARNING.call_once(|| {
            config.warnings().iter().for_each(|it| tracing::warn!("{} {it}", file.display()));
        });
        Ok(config)
    }

    pub(crate) fn defaults(&self, project: &Path) -> Result<Defaults, Error> {
        Ok(self.config()?.projects.remove(project).unwrap_or_default())
    }

    pub(crate) fn save(
        &self,
        project: &Path,
        change: impl FnOnce(&mut Defaults),
    ) -> Result<(), Error> {
        self.update(|config| change(config.projects.entry(project.to_owned()).or_default()))
    }

    pub(crate) fn update<R>(&self, change: impl FnOnce(&mut UserConfig) -> R) -> Result<R, Error> {
        Ok(Store::at(self.config_file()?).update(change)?)
    }

    pub(crate) fn config_file(&self) -> Result<PathBuf, Error> {
        Ok(self.config.as_ref().ok_or(Error::NoHome)?.join("config.json"))
    }
}
