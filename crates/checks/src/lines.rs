//! Added lines that should not be there.

use pitcrew_agent_core::{FileChange, Finding, rule_id};
use regex::Regex;

use crate::Check;

pub(crate) struct Conflicts;

impl Check for Conflicts {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let is_marker = |(_, line): &(usize, &str)| {
            ["<<<<<<<", ">>>>>>>"].iter().any(|it| {
                line.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            })
        };
        let finding = |file: &FileChange| {
            let (line, _) = file.added().find(is_marker)?;
            Some(
                Finding::new(
                    rule_id::CONFLICT_MARKER,
                    "A merge conflict is not resolved.",
                    "Keep the right side, and remove the markers.",
                )
                .at(&file.path, Some(line)),
            )
        };
        change.iter().filter_map(finding).collect()
    }
}

/// A team's rules, each with a pattern for code that breaks it.
#[derive(Debug, Default)]
pub struct Patterns(Vec<(String, Regex)>);

impl Patterns {
    /// Adds a rule. A pattern that is no regular expression matches nothing.
    pub fn add(&mut self, rule: String, pattern: &str) {
        self.0.extend(Regex::new(pattern).ok().map(|pattern| (rule, pattern)));
    }
}

impl Check for Patterns {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (file, (rule, pattern)) in
            change.iter().flat_map(|file| self.0.iter().map(move |rule| (file, rule)))
        {
            let hits = file.added().filter(|(_, line)| pattern.is_match(line));
            let finding = |line| {
                Finding::new(
                    rule_id::LEARNED_RULE,
                    format!("This breaks the rule {rule}"),
                    "Rewrite the line to follow the rule.",
                )
                .at(&file.path, Some(line))
            };
            findings.extend(hits.map(|(line, _)| finding(line)));
        }
        findings
    }
}
