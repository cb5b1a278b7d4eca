//! What a coder says about criteria in place of tags. It is remembered.

use std::collections::BTreeMap;

use pitcrew_agent_core::{CriterionId, secret, text};
use pitcrew_evidence::{Claim, Manual};
use serde_json::Value;

use crate::{BuildLoop, Error};

const MAX_TESTS: usize = 50;
const MAX_TEXT_CHARS: usize = 1000;

impl BuildLoop<'_> {
    /// Takes all of `given` or none. An empty list forgets a criterion's claim.
    pub(crate) fn claim(&mut self, given: &BTreeMap<String, Value>) -> Result<(), Error> {
        let mut claims = self.ledger.claims.clone();
        for (name, value) in given {
            let (id, text) = self.criterion(name)?;
            let words = |value: &Value| {
                let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                let parts: Option<Vec<_>> = parts
                    .iter()
                    .map(|part| part.as_str().map(clean).filter(|it| !it.is_empty()))
                    .collect();
                parts.filter(|parts| parts.len() <= MAX_TESTS)
            };
            let sentence =
                |value: &Value| Some(clean(&words(value)?.join(" "))).filter(|it| !it.is_empty());
            let claim = match sentence(&value["reason"]).zip(sentence(&value["steps"])) {
                Some((reason, steps)) => Claim::Manual { manual: Manual { reason, steps }, text },
                None => Claim::Tests(words(value).ok_or_else(|| {
                    Error::Evidence(format!("{id} needs up to {MAX_TESTS} test names or, if no test can show it, both a `reason` and `steps` for a person"))
                })?),
            };
            claims.insert(id, claim);
        }
        self.ledger.claims = claims;
        Ok(())
    }

    fn criterion(&self, name: &str) -> Result<(CriterionId, String), Error> {
        let criteria = &self.ledger.criteria;
        let tail = name.trim().rsplit(' ').next().unwrap_or(name);
        if let Some(found) = criteria
            .iter()
            .find(|it| it.id.to_string().eq_ignore_ascii_case(tail) || it.text == name)
        {
            return Ok((found.id, found.text.clone()));
        }
        let name = clean(name);
        let likeness =
            |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
        let scored =
            criteria.iter().map(|it| (likeness(&it.id.to_string()).max(likeness(&it.text)), it));
        Err(Error::Evidence(match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, nearest)) => format!(
                "there is no criterion {name:?}. The nearest is {} ({:?})",
                nearest.id, nearest.text
            ),
            None => "there are no criteria here. Evidence is for a ticket that has some".to_owned(),
        }))
    }
}

pub(super) fn clean(given: &str) -> String {
    text::clip(&text::one_line(&secret::redact(given)), MAX_TEXT_CHARS).into_owned()
}
