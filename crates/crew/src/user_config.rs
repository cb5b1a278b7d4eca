//! `config.json` in pitcrew's home: what one person has saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Error;

/// pitcrew's folder among the user's config. A user may have none.
#[derive(Clone, Debug)]
pub(crate) struct Home(pub(crate) Option<PathBuf>);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct UserConfig {
    /// For editors that start the server in no project's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default_project: Option<PathBuf>,
    /// By the path of the checkout.
    projects: BTreeMap<PathBuf, Defaults>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Defaults {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rules_files: Option<Vec<String>>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Format for UserConfig {
    const VERSION: u32 = 1;
}

impl Home {
    pub(crate) fn config(&self) -> Result<UserConfig, Error> {
        Ok(self.store().map(|store| store.load()).transpose()?.unwrap_or_default())
    }

    pub(crate) fn defaults(&self, project: &Path) -> Result<Defaults, Error> {
        Ok(self.config()?.projects.remove(project).unwrap_or_default())
    }

    pub(crate) fn save(
        &self,
        project: &Path,
        change: impl FnOnce(&mut Defaults),
    ) -> Result<(), Error> {
        let store = self.store().ok_or(Error::NoHome)?;
        Ok(store.update(|config| change(config.projects.entry(project.to_owned()).or_default()))?)
    }

    fn store(&self) -> Option<Store<UserConfig>> {
        Some(Store::at(self.0.as_ref()?.join("config.json")))
    }
}
