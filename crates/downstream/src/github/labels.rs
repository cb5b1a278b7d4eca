//! Who set a pull request's labels. A label can waive a finding, and some who may set one may not push.

use std::collections::BTreeMap;

use serde_json::Value;

use super::GitHub;
use crate::Error;
use crate::forge::Label;

impl GitHub {
    /// Only the events say who set a label. They come oldest first.
    pub(super) async fn labels_of(&self, number: u64) -> Result<Vec<Label>, Error> {
        let path = self.path(format!("issues/{number}/events"));
        let events: Vec<Value> = self.api.list(&path, &[]).await?;
        let mut setters = BTreeMap::new();
        for event in &events {
            let Some(name) = event["label"]["name"].as_str() else { continue };
            // The actor is null once the account is deleted.
            let actor = event["actor"]["login"].as_str().unwrap_or_default();
            match event["event"].as_str() {
                Some("labeled") => setters.insert(name, actor),
                Some("unlabeled") => setters.remove(name),
                _ => None,
            };
        }

        let mut writers = BTreeMap::new();
        for &setter in setters.values() {
            if !writers.contains_key(setter) {
                let may_push = match self.may_push(setter).await {
                    Err(error) if error.status() == Some(404) => false,
                    answer => answer?,
                };
                writers.insert(setter, may_push);
            }
        }
        Ok(setters.into_iter().map(|(name, by)| Label::new(name, by, writers[by])).collect())
    }
}
