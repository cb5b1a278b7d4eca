//! Copies of the store's fixed fields, by which an edit to the store is found and undone.
//!
//! Statuses and counters are not sealed, so Matrix Builder can work on the store between two steps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::Error;
use crate::store::{BLUEPRINT, PROJECT, Store};

const CHANGEABLE: &[&str] =
    &["current_commit_ref", "last_failing_batch", "next_batch_ordinal", "next_commit_no"];
const CHANGEABLE_IN_BATCH: &[&str] = &["status", "commit_ref"];

type Fields = Map<String, Value>;

/// The fixed fields of each file, by its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seals(BTreeMap<String, Fields>);

impl Seals {
    /// The fixed fields that `store` has now.
    pub(crate) fn of(store: &Store) -> Result<Self, Error> {
        let numbered = [
            (".mb/batches", "/batch.json"),
            (".mb/commits", "/manifest.json"),
            (".matrix/commits", ".json"),
        ];
        let names =
            numbered.into_iter().flat_map(|(folder, suffix)| store.numbered(folder, suffix));
        let seal = |name: String| {
            let mut fields: Fields = store.read(&name)?;
            fields.retain(|key, _| !is_changeable(&name, key));
            Ok((name, fields))
        };
        [PROJECT, BLUEPRINT]
            .map(str::to_owned)
            .into_iter()
            .chain(names)
            .map(seal)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// Takes in the files that are new in `now`.
    pub(crate) fn extend(&mut self, now: Self) {
        now.0.into_iter().for_each(|(name, fields)| _ = self.0.entry(name).or_insert(fields));
    }

    /// Forgets the seal of `name`, which the loop itself is about to rewrite.
    pub(crate) fn release(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// The files that differ in `now`, each with what it holds there.
    pub(crate) fn broken<'a>(
        &'a self,
        now: &'a Self,
    ) -> impl Iterator<Item = (&'a str, Option<&'a Fields>)> {
        let compared = self.0.iter().map(|(name, sealed)| (name.as_str(), sealed, now.0.get(name)));
        compared.filter(|(_, sealed, now)| Some(*sealed) != *now).map(|(name, _, now)| (name, now))
    }

    /// Writes the sealed fields of `name` back, and says whether it has any.
    pub(crate) fn restore(&self, store: &Store, name: &str) -> Result<bool, Error> {
        let Some(sealed) = self.0.get(name) else { return Ok(false) };
        let mut fields: Fields = store.read(name).unwrap_or_default();
        fields.retain(|key, _| is_changeable(name, key));
        fields.extend(sealed.clone());
        if name.ends_with("/batch.json") {
            fields.entry("status").or_insert("ready".into());
        }
        store.write(name, &fields).map(|()| true)
    }
}

fn is_changeable(name: &str, key: &str) -> bool {
    name == PROJECT && CHANGEABLE.contains(&key)
        || name.ends_with("/batch.json") && CHANGEABLE_IN_BATCH.contains(&key)
}
