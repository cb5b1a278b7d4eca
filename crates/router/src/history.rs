//! Keeps the id of each criterion steady while its ticket is edited.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use pitcrew_agent_core::{Criterion, CriterionId};
use serde::{Deserialize, Serialize};

use crate::criteria::Draft;

/// The share of words that a reworded criterion must keep to keep its id.
const SAME_CRITERION: f64 = 0.5;
/// The share of words that a removed criterion must keep to get its id back.
const RETURNED_CRITERION: f64 = 0.85;

/// Every criterion that a ticket has had, with its latest wording.
///
/// A criterion keeps its id when it is moved or reworded, and the id of one that was removed is not
/// given to another. Where the author numbers every criterion, those numbers are the ids.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CriteriaHistory {
    wordings: BTreeMap<CriterionId, String>,
    #[serde(default)]
    removed: BTreeSet<CriterionId>,
}

impl CriteriaHistory {
    pub(crate) fn identify(&mut self, drafts: Vec<Draft>) -> Vec<Criterion> {
        let numbers: HashSet<u32> = drafts.iter().filter_map(|draft| draft.number).collect();
        let ids = if numbers.len() == drafts.len() {
            drafts.iter().map(|draft| draft.number.map(CriterionId)).collect()
        } else {
            self.recognise(&drafts)
        };
        let enter = |(draft, id): (Draft, Option<CriterionId>)| {
            let unused =
                CriterionId(self.wordings.last_key_value().map_or(0, |(last, _)| last.0) + 1);
            let id = id.unwrap_or(unused);
            self.wordings.insert(id, draft.text.clone());
            Criterion::new(id, draft.text)
        };
        let criteria: Vec<_> = drafts.into_iter().zip(ids).map(enter).collect();
        let is_gone = |id: &CriterionId| criteria.iter().all(|criterion| criterion.id != *id);
        self.removed = self.wordings.keys().copied().filter(is_gone).collect();
        criteria
    }

    /// Pairs drafts with known criteria, the most alike first.
    fn recognise(&self, drafts: &[Draft]) -> Vec<Option<CriterionId>> {
        let known: Vec<_> =
            self.wordings.iter().map(|(&id, text)| (id, text, words(text))).collect();
        let mut pairs = Vec::new();
        for (index, draft) in drafts.iter().enumerate() {
            let new = words(&draft.text);
            for (id, text, old) in &known {
                let shared =
                    2.0 * new.intersection(old).count() as f64 / (new.len() + old.len()) as f64;
                let likeness = if **text == draft.text { f64::INFINITY } else { shared };
                let enough =
                    if self.removed.contains(id) { RETURNED_CRITERION } else { SAME_CRITERION };
                if likeness >= enough {
                    pairs.push((likeness, index, *id));
                }
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ids = vec![None; drafts.len()];
        let mut taken = HashSet::new();
        for (_, index, id) in pairs {
            if ids[index].is_none() && taken.insert(id) {
                ids[index] = Some(id);
            }
        }
        ids
    }
}

/// The words that carry meaning. Short ones are shared by any two sentences, unless they are numbers.
fn words(text: &str) -> HashSet<String> {
    let carries_meaning = |word: &&str| {
        (word.len() > 2 || word.starts_with(|c: char| c.is_ascii_digit()))
            && !["the", "and", "with", "are", "given", "when", "then", "should", "can"]
                .contains(word)
    };
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(carries_meaning).map(str::to_owned).collect()
}
