//! The `services` of the user's config.

use std::collections::BTreeMap;
use std::fmt;

use pitcrew_agent_core::secret::Secret;
use serde::de::{MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::Service;

/// The accounts that the user has saved.
#[derive(Clone, Default, PartialEq)]
pub struct SavedAccounts {
    known: BTreeMap<Service, Saved>,
    /// A newer pitcrew may know these services, so their entries are written back as they were.
    unknown: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Saved {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) token: Option<Secret>,
    /// The MCP server to read Jira through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) via: Option<String>,
}

impl SavedAccounts {
    /// Whether nothing is saved.
    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.unknown.is_empty()
    }

    /// Keeps an account in place of the service's last one. A service with a public site needs no `url`.
    pub fn put(
        &mut self,
        service: Service,
        url: Option<String>,
        email: Option<String>,
        token: Option<Secret>,
    ) {
        let saved = self.known.entry(service).or_default();
        *saved = Saved { url, email, token, via: saved.via.take() };
    }

    /// Forgets the account at `service`.
    pub fn remove(&mut self, service: Service) {
        self.known.remove(&service);
    }

    /// All saved tokens, also those of unknown services.
    pub fn secrets(&self) -> impl Iterator<Item = Secret> {
        let unknown = self.unknown.values().filter_map(|entry| entry["token"].as_str());
        self.known.values().filter_map(|saved| saved.token.clone()).chain(unknown.map(Secret::new))
    }

    /// The keys that name no [`Service`].
    pub fn unknown(&self) -> impl Iterator<Item = &str> {
        self.unknown.keys().map(String::as_str)
    }

    pub(crate) fn get(&self, service: Service) -> Option<&Saved> {
        self.known.get(&service)
    }
}

/// The entry of an unknown service is left out, since it may hold a token.
impl fmt::Debug for SavedAccounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedAccounts").field("known", &self.known).finish_non_exhaustive()
    }
}

impl Serialize for SavedAccounts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.known.iter().try_for_each(|(service, it)| map.serialize_entry(service.id(), it))?;
        self.unknown.iter().try_for_each(|(id, entry)| map.serialize_entry(id, entry))?;
        map.end()
    }
}

impl<'de> Deserialize<'de> for SavedAccounts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries)
    }
}

struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = SavedAccounts;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<SavedAccounts, A::Error> {
        let mut saved = SavedAccounts::default();
        while let Some(id) = map.next_key::<String>()? {
            match Service::from_id(&id) {
                Some(service) => drop(saved.known.insert(service, map.next_value()?)),
                None => drop(saved.unknown.insert(id, map.next_value()?)),
            }
        }
        Ok(saved)
    }
}
