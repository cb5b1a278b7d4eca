//! `sandbox.env`, `sandbox.readable` and `sandbox.writable`: what a run gets beyond the usual.

use std::collections::BTreeMap;
use std::path::{Component, PathBuf};

use pitcrew_storage::expand_home;
use schemars::JsonSchema;
use serde::Deserialize;

/// They make a run's confinement work, so the settings cannot change them.
const RESERVED: &[&str] = &["HOME", "PATH", "PWD", "TEMP", "TMP", "TMPDIR"];
const RESERVED_FAMILY: &str = "PITCREW_";
const MAX_VARIABLES: usize = 200;
const MAX_VALUE_BYTES: usize = 32 << 10;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a list of names, or an object that gives each name a text or `true`"
)]
pub(super) enum Variables {
    Named(Vec<String>),
    Given(BTreeMap<String, VariableValue>),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum VariableValue {
    LetThrough(bool),
    Text(String),
    Number(serde_json::Number),
}

/// One entry of `sandbox.env`.
pub(crate) struct Variable {
    pub(crate) name: String,
    /// With none, the run gets the user's own value.
    pub(crate) value: Option<String>,
}

impl Variables {
    pub(super) fn to_vec(&self) -> Vec<Variable> {
        match self {
            Self::Named(entries) => entries.iter().map(|entry| Variable::parse(entry)).collect(),
            Self::Given(values) => {
                values.iter().filter_map(|(name, value)| Variable::given(name, value)).collect()
            }
        }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        let variables = self.to_vec();
        if variables.len() > MAX_VARIABLES {
            return Err(format!("it may have at most {MAX_VARIABLES} variables"));
        }
        variables.iter().try_for_each(Variable::validate)
    }
}

impl Variable {
    /// The entry as a person approves it, and as the approval is stored.
    pub(crate) fn to_grant(&self) -> String {
        match &self.value {
            Some(value) => format!("{}={value}", self.name),
            None => self.name.clone(),
        }
    }

    fn parse(entry: &str) -> Self {
        match entry.split_once('=') {
            Some((name, value)) => Self { name: name.to_owned(), value: Some(value.to_owned()) },
            None => Self { name: entry.to_owned(), value: None },
        }
    }

    fn given(name: &str, value: &VariableValue) -> Option<Self> {
        let value = match value {
            VariableValue::LetThrough(false) => return None,
            VariableValue::LetThrough(true) => None,
            VariableValue::Text(text) => Some(text.clone()),
            VariableValue::Number(number) => Some(number.to_string()),
        };
        Some(Self { name: name.to_owned(), value })
    }

    fn validate(&self) -> Result<(), String> {
        let name = &self.name;
        let value = self.value.as_deref().unwrap_or_default();
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name {
            Err(format!("{name:?} is no variable's name, which has letters, digits and `_`"))
        } else if RESERVED.contains(&name.as_str()) || name.starts_with(RESERVED_FAMILY) {
            Err(format!("{name} is pitcrew's to set"))
        } else if value.contains('\0') || value.len() > MAX_VALUE_BYTES {
            Err(format!("the value of {name} may have {MAX_VALUE_BYTES} bytes, and no NUL"))
        } else {
            Ok(())
        }
    }
}

/// A relative path is refused, since a later commit could turn it into a link to anywhere.
pub(super) fn validate_path(written: &str) -> Result<(), String> {
    let path: PathBuf = expand_home(written);
    if path.has_root() && !path.components().any(|part| part == Component::ParentDir) {
        Ok(())
    } else {
        Err(format!("{written:?} must start with `/` or `~/`, and have no `..`"))
    }
}
