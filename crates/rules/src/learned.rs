//! Stores the rules that a team has taught pitcrew.

use std::path::PathBuf;

use pitcrew_agent_core::{RepoPath, secret, text};
use pitcrew_storage::{Format, Store};
use regex::RegexBuilder;
use serde::{Deserialize, Serialize};

use crate::{Error, RuleSet, RuleSource};

const MAX_RULES: usize = 50;
const MAX_CHARS: usize = 300;
const MAX_COMPILED_BYTES: usize = 1 << 20;

/// The rules that a project has been taught: at most 50, of one line each.
#[derive(Debug)]
pub struct Learned {
    store: Store<StoredRules>,
}

/// One thing to do or avoid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LearnedRule {
    /// `R1`, `R2` and so on. An id is never given out twice.
    pub id: String,
    /// One line of at most 300 characters.
    pub rule: String,
    /// A regular expression for code that breaks the rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// How often it has been put in a plan or taught again.
    pub uses: u64,
}

/// What teaching a rule did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TeachOutcome {
    /// The rule as it is kept.
    pub kept: LearnedRule,
    /// Whether it was known already.
    pub known: bool,
    /// Whether it had to be shortened.
    pub shortened: bool,
    /// The rule that made room for it.
    pub dropped: Option<LearnedRule>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct StoredRules {
    last_id: u64,
    rules: Vec<LearnedRule>,
}

impl Format for StoredRules {
    const VERSION: u32 = 1;
}

impl Learned {
    /// The [`source`](crate::Rule::source) of these rules in a [`RuleSet`].
    pub const SOURCE: &str = "learned rules";

    /// The rules kept at `path`.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { store: Store::at(path) }
    }

    /// All of them, oldest first.
    pub fn list(&self) -> Result<Vec<LearnedRule>, Error> {
        Ok(self.store.load()?.rules)
    }

    /// Keeps `rule`. Past the limit the least used of the others goes, and of equals the oldest.
    pub fn teach(&self, rule: &str, pattern: Option<&str>) -> Result<TeachOutcome, Error> {
        let whole = text::one_line(&secret::redact(rule));
        let rule = text::clip(&whole, MAX_CHARS).into_owned();
        if rule.is_empty() {
            return Err(Error::EmptyRule);
        }
        let pattern = pattern.filter(|it| !it.trim().is_empty()).map(checked).transpose()?;
        let shortened = rule != whole;
        Ok(self.store.update(|stored| {
            let same = |known: &&mut LearnedRule| known.rule.to_lowercase() == rule.to_lowercase();
            if let Some(known) = stored.rules.iter_mut().find(same) {
                known.uses += 1;
                known.pattern = pattern.or(known.pattern.take());
                return TeachOutcome { kept: known.clone(), known: true, shortened, dropped: None };
            }
            let least_used = (0..stored.rules.len()).min_by_key(|&index| stored.rules[index].uses);
            let is_full = stored.rules.len() >= MAX_RULES;
            let dropped = least_used.filter(|_| is_full).map(|index| stored.rules.remove(index));
            stored.last_id += 1;
            let kept = LearnedRule { id: format!("R{}", stored.last_id), rule, pattern, uses: 0 };
            stored.rules.push(kept.clone());
            TeachOutcome { kept, known: false, shortened, dropped }
        })?)
    }

    /// Removes the rule with this id, which may be written `R7`, `r7` or `7`.
    pub fn remove(&self, id: &str) -> Result<LearnedRule, Error> {
        let wanted = format!("R{}", id.trim().trim_start_matches(['R', 'r']));
        let removed = self.store.update(|stored| {
            let index = stored.rules.iter().position(|rule| rule.id == wanted)?;
            Some(stored.rules.remove(index))
        })?;
        removed.ok_or_else(|| Error::UnknownId(text::clip(id, 40).into_owned()))
    }

    /// Counts one use of each rule that stands in `plan`.
    pub fn count_uses(&self, plan: &str) -> Result<(), Error> {
        if self.list()?.is_empty() {
            return Ok(());
        }
        let is_used = |rule: &&mut LearnedRule| plan.contains(&rule.rule);
        Ok(self
            .store
            .update(|stored| stored.rules.iter_mut().filter(is_used).for_each(|it| it.uses += 1))?)
    }
}

impl RuleSource for Learned {
    fn contribute(&self, _: &[RepoPath], set: &mut RuleSet) -> Result<(), Error> {
        let list: String = self.list()?.iter().map(|it| format!("- {}\n", it.rule)).collect();
        if !list.is_empty() {
            set.apply(Self::SOURCE, "the team taught them".to_owned(), &list);
        }
        Ok(())
    }
}

fn checked(pattern: &str) -> Result<String, Error> {
    let fault = if pattern.chars().count() > MAX_CHARS || pattern.contains(['\n', '\r']) {
        format!("it must be one line of at most {MAX_CHARS} characters")
    } else if secret::redact(pattern) != pattern {
        "it holds something like a credential".to_owned()
    } else {
        match RegexBuilder::new(pattern).size_limit(MAX_COMPILED_BYTES).build() {
            Ok(regex) if regex.is_match("") => "it matches an empty line".to_owned(),
            Ok(_) => return Ok(pattern.to_owned()),
            Err(error) => error.to_string(),
        }
    };
    Err(Error::Pattern(fault))
}
