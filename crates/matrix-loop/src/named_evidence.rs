//! Records the evidence that a coder names for criteria that have no tagged test.

use std::collections::BTreeMap;

use pitcrew_agent_core::{Criterion, CriterionId, secret, text};
use pitcrew_evidence::{CriterionClaim, ManualSteps};
use serde_json::Value;

use crate::error::Error;

const MAX_TESTS: usize = 50;
const MAX_TEXT_CHARS: usize = 1000;

/// Adds all of `given` to the `claims`, or none if one is malformed. An empty list takes a claim
/// back.
pub(crate) fn record(
    claims: &mut BTreeMap<CriterionId, CriterionClaim>,
    criteria: &[Criterion],
    given: &BTreeMap<String, Value>,
) -> Result<(), Error> {
    let mut new = Vec::new();
    for (name, value) in given {
        let criterion = find_criterion(criteria, name)?;
        new.push((criterion.id, parse_claim(criterion, value)?));
    }
    claims.extend(new);
    Ok(())
}

pub(crate) fn parse_claim(
    Criterion { id, text, .. }: &Criterion,
    value: &Value,
) -> Result<CriterionClaim, Error> {
    let sentence =
        |value: &Value| Some(sanitize(&strings(value)?.join(" "))).filter(|it| !it.is_empty());
    if let Some((reason, steps)) = sentence(&value["reason"]).zip(sentence(&value["steps"])) {
        return Ok(CriterionClaim::Manual {
            manual: ManualSteps { reason, steps },
            text: text.clone(),
        });
    }
    strings(value).map(CriterionClaim::Tests).ok_or_else(|| {
        Error::Evidence(format!("{id} needs up to {MAX_TESTS} test names or, if no test can show it, both a `reason` and `steps` for a person"))
    })
}

/// The one string or the list of strings in `value`, if none of them is empty.
fn strings(value: &Value) -> Option<Vec<String>> {
    let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let parts: Option<Vec<_>> =
        parts.iter().map(|part| part.as_str().map(sanitize).filter(|it| !it.is_empty())).collect();
    parts.filter(|parts| parts.len() <= MAX_TESTS)
}

/// The criterion whose id or whole text is `name`. The error names the nearest one.
fn find_criterion<'a>(criteria: &'a [Criterion], name: &str) -> Result<&'a Criterion, Error> {
    let tail = name.trim().rsplit(' ').next().unwrap_or(name);
    if let Some(found) =
        criteria.iter().find(|it| it.id.to_string().eq_ignore_ascii_case(tail) || it.text == name)
    {
        return Ok(found);
    }
    let name = sanitize(name);
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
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

/// Text from a coder as one short line with no secret in it.
pub(crate) fn sanitize(given: &str) -> String {
    text::clip(&text::one_line(&secret::redact(given)), MAX_TEXT_CHARS).into_owned()
}
