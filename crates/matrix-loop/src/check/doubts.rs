//! The ids of doubts, the coder's answers to them, and when they block.

use std::collections::BTreeMap;

use pitcrew_agent_core::rule_id;
use pitcrew_evidence::Doubt;

use super::named_evidence::clean;
use super::{Examination, Issue};
use crate::{BuildLoop, Contract, Error, ids};

impl BuildLoop<'_> {
    /// Remembers all of `answers` or none. An empty one takes an answer back.
    pub(super) fn answer(&mut self, answers: &BTreeMap<String, String>) -> Result<(), Error> {
        let open = self.ledger.verdict.as_ref().map_or(&[][..], |verdict| &verdict.doubts);
        let mut known = self.ledger.answers.clone();
        for (given, answer) in answers {
            let Some(doubt) = open.iter().find(|it| it.id.eq_ignore_ascii_case(given.trim()))
            else {
                return Err(Error::UnknownDoubt(clean(given)));
            };
            known.insert(doubt.id.clone(), clean(answer));
        }
        known.retain(|_, answer| !answer.is_empty());
        self.ledger.answers = known;
        Ok(())
    }

    /// Gives each doubt its id and its answer. Under strict rules each is an issue too.
    pub(super) fn settle_doubts(&self, contract: &Contract, found: &mut Examination) {
        let removed =
            found.issues.extract_if(.., |issue| issue.finding.rule == rule_id::TEST_REMOVED);
        found.doubts.extend(removed.map(|issue| Doubt::from(issue.finding)));
        for doubt in &mut found.doubts {
            let finding = doubt.to_finding();
            let path = finding.path.as_deref().unwrap_or_default();
            doubt.id = format!("D-{}", &ids::short(&[&finding.rule, path, &finding.message])[..8]);
            doubt.answer = self.ledger.answers.get(&doubt.id).cloned();
            found.issues.extend(contract.is_strict.then(|| Issue::new(finding, "")));
        }
    }
}
