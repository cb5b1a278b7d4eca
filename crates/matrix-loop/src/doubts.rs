//! Gives doubts their ids, and keeps the coder's answers to them.

use std::collections::BTreeMap;

use pitcrew_agent_core::rule_id;
use pitcrew_evidence::Doubt;

use crate::error::Error;
use crate::ids;
use crate::issue::Issue;
use crate::named_evidence::sanitize;
use crate::verdict::Verdict;

/// Adds the `given` answers to the `known` ones: all of them, or none if one is for a doubt that
/// the `last` verdict does not have. An empty answer takes an earlier one back.
pub(crate) fn record_answers(
    known: &mut BTreeMap<String, String>,
    last: Option<&Verdict>,
    given: &BTreeMap<String, String>,
) -> Result<(), Error> {
    let open = last.map_or(&[][..], |verdict| &verdict.doubts);
    let mut answers = Vec::new();
    for (id, answer) in given {
        let doubt = open.iter().find(|it| it.id.eq_ignore_ascii_case(id.trim()));
        let doubt = doubt.ok_or_else(|| Error::UnknownDoubt(sanitize(id)))?;
        answers.push((doubt.id.clone(), sanitize(answer)));
    }
    known.extend(answers);
    known.retain(|_, answer| !answer.is_empty());
    Ok(())
}

/// Makes a doubt of each removed test, and gives every doubt its id and its answer.
pub(crate) fn finish(
    issues: &mut Vec<Issue>,
    doubts: &mut Vec<Doubt>,
    answers: &BTreeMap<String, String>,
) {
    let removed = issues.extract_if(.., |issue| issue.finding.rule == rule_id::TEST_REMOVED);
    doubts.extend(removed.map(|issue| Doubt::from(issue.finding)));
    for doubt in doubts {
        let finding = doubt.to_finding();
        let path = finding.path.as_deref().unwrap_or_default();
        doubt.id = format!("D-{}", &ids::short(&[&finding.rule, path, &finding.message])[..8]);
        doubt.answer = answers.get(&doubt.id).cloned();
    }
}
