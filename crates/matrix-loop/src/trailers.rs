//! The trailers by which a ticket's commit carries its links to tests, so that `verify` reaches the
//! same table wherever it runs.
//!
//! ```text
//! Pitcrew-Evidence: SHOP-2 AC1 5c1d09be ["rounds_down"]
//! Pitcrew-Evidence: SHOP-2 AC3 0be7a412 {"reason":"It takes a printer.","steps":"Print one."}
//! ```
//!
//! The third word is a digest of the criterion's text, since an edited ticket gives other ids to
//! someone who reads it for the first time. The newest commit with such trailers has them all.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::{Criterion, CriterionId, TicketKey};
use pitcrew_evidence::{CriterionClaim, ManualSteps};
use serde_json::{Value, json};

use crate::ids;
use crate::named_evidence::parse_claim;

const NAME: &str = "Pitcrew-Evidence:";

pub(crate) type Claims = BTreeMap<CriterionId, CriterionClaim>;

/// The trailers that a new commit needs. It needs none if the branch's `messages`, the newest
/// first, say the same already, or if the tags in the code say it all.
pub(crate) fn needed(
    key: &TicketKey,
    criteria: &[Criterion],
    claims: &Claims,
    messages: &[String],
) -> Vec<String> {
    let line = |criterion: &Criterion| {
        let claim = claim_of(criterion, claims);
        format!("{NAME} {key} {} {} {claim}", criterion.id, digest(criterion))
    };
    let lines: Vec<_> = criteria.iter().map(line).collect();
    let is_implied = |(criterion, number): (&Criterion, u32)| {
        criterion.id == CriterionId(number) && claim_of(criterion, claims) == json!([])
    };
    match newest(key, messages) {
        recorded if recorded.is_empty() && criteria.iter().zip(1..).all(is_implied) => Vec::new(),
        recorded if recorded == lines => Vec::new(),
        _ => lines,
    }
}

/// `message` with `trailers` at its end. Git takes only the last paragraph for trailers, so they
/// join any that are there.
pub(crate) fn appended(message: &str, trailers: &[String]) -> String {
    let is_trailer =
        |line: &str| line.split_once(": ").is_some_and(|(name, _)| !name.contains(' '));
    let ends_in_trailers =
        message.rsplit_once("\n\n").is_some_and(|(_, last)| last.lines().all(is_trailer));
    let gap = if ends_in_trailers { "\n" } else { "\n\n" };
    [message, gap, &trailers.join("\n")].concat().trim_end().to_owned()
}

/// Gives `criteria` the ids that the commits with these `messages` record, and returns what they
/// claim. A criterion that is not recorded keeps its id if that is free.
pub(crate) fn apply(key: &TicketKey, criteria: &mut [Criterion], messages: &[String]) -> Claims {
    let lines = newest(key, messages);
    let mut recorded: BTreeMap<_, _> = lines.iter().filter_map(|line| parse(line)).collect();
    let mut claims = Claims::new();
    let mut taken = BTreeSet::new();
    let mut unrecorded = Vec::new();
    for criterion in criteria.iter_mut() {
        match recorded.remove(&*digest(criterion)).filter(|(id, _)| taken.insert(*id)) {
            Some((id, claim)) => {
                criterion.id = id;
                claims.extend(parse_claim(criterion, &claim).ok().map(|claim| (id, claim)));
            }
            None => unrecorded.push(criterion),
        }
    }
    for criterion in unrecorded {
        while !taken.insert(criterion.id) {
            criterion.id.0 += 1;
        }
    }
    claims
}

/// The trailers about `key` of the first of `messages` that has any.
fn newest<'a>(key: &TicketKey, messages: &'a [String]) -> Vec<&'a str> {
    let start = format!("{NAME} {key} ");
    let of_message = |message: &'a String| {
        Vec::from_iter(message.lines().map(str::trim).filter(|line| line.starts_with(&start)))
    };
    messages.iter().map(of_message).find(|lines| !lines.is_empty()).unwrap_or_default()
}

/// The digest in one trailer, with its id and its claim.
fn parse(line: &str) -> Option<(&str, (CriterionId, Value))> {
    let [_, _, id, digest, claim] = line.splitn(5, ' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((digest, (id.to_owned().try_into().ok()?, serde_json::from_str(claim).ok()?)))
}

/// A claim as `matrix_check` takes it.
fn claim_of(criterion: &Criterion, claims: &Claims) -> Value {
    match claims.get(&criterion.id) {
        Some(CriterionClaim::Tests(names)) => json!(names),
        Some(CriterionClaim::Manual { manual: ManualSteps { reason, steps }, text })
            if *text == criterion.text =>
        {
            json!({"reason": reason, "steps": steps})
        }
        _ => json!([]),
    }
}

fn digest(criterion: &Criterion) -> String {
    ids::short(&[&criterion.text])[..8].to_owned()
}
