//! One list of what the checks, the tests and SonarQube have found.

use std::collections::HashMap;

use pitcrew_agent_core::{FileChange, Finding, RepoPath, Severity, rule_id};
use pitcrew_checks::{Check, Patterns};
use pitcrew_downstream::SonarIssue;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::change::Change;

/// The rules that only a run of the tests can find broken. The evidence has a table of its own.
const FROM_RUNS: &[&str] = &[
    rule_id::API_CHANGED,
    rule_id::CHECK_FAILED,
    rule_id::EVIDENCE_FAILING,
    rule_id::EVIDENCE_FLAKY,
    rule_id::EVIDENCE_HOLLOW,
    rule_id::EVIDENCE_UNPROVEN,
    rule_id::TEST_LOST,
];

/// A finding of a review.
#[derive(Clone, Debug, Serialize)]
pub(super) struct ReviewFinding {
    /// It is made from the line's text and not its number, so that it outlives a rebase.
    pub(super) id: String,
    #[serde(flatten)]
    pub(super) finding: Finding,
    /// Whether it can be put on its line. Any other is in the summary alone.
    pub(super) inline: bool,
}

impl ReviewFinding {
    pub(super) fn is_blocking(&self) -> bool {
        self.finding.severity <= Severity::High
    }
}

/// All findings, with the worst first. SonarQube's `issues` of a pull request `are_all_new`. Those of
/// a branch are not, so only the ones on added lines count.
pub(super) fn collect(
    change: &Change,
    patterns: &Patterns,
    issues: &[SonarIssue],
    are_all_new: bool,
) -> Vec<ReviewFinding> {
    let files: HashMap<&str, &FileChange> =
        change.files.iter().map(|file| (file.path.as_str(), file)).collect();
    let added_line = |path: Option<&str>, line: Option<usize>| {
        files
            .get(path?)?
            .added()
            .find(|(number, _)| Some(*number) == line)
            .map(|(_, text)| text.trim())
    };
    let mut findings = [change.findings.clone(), patterns.inspect(&change.files)].concat();
    let new = issues
        .iter()
        .filter(|issue| are_all_new || added_line(issue.path.as_deref(), issue.line).is_some());
    findings.extend(new.map(of_issue));
    if let Some(check) = &change.check {
        findings.extend(
            check.findings.iter().filter(|it| FROM_RUNS.contains(&it.rule.as_str())).cloned(),
        );
        findings.retain(|it| {
            !check.waived.iter().any(|waived| {
                (&waived.rule, &waived.path, waived.line) == (&it.rule, &it.path, it.line)
            })
        });
    }
    findings.sort_by(|a, b| {
        (a.severity, &a.path, a.line, &a.rule, &a.message)
            .cmp(&(b.severity, &b.path, b.line, &b.rule, &b.message))
    });
    findings.dedup();

    let mut repeats: HashMap<String, usize> = HashMap::new();
    let note = |finding: Finding| {
        let Finding { rule, path, line, message, .. } = &finding;
        // A deleted test's line is one of the old file.
        let is_gone = rule == rule_id::TEST_DELETED || rule == rule_id::TEST_REMOVED;
        let text = added_line(path.as_deref(), *line).filter(|_| !is_gone);
        let place = path.as_ref().and_then(|path| change.commentable.get(path));
        let inline =
            text.is_some() && place.zip(*line).is_some_and(|(lines, line)| lines.contains(&line));
        // The id is published, so no credential goes into it.
        let old_path = path.as_deref().and_then(|path| files.get(path)?.paths().last());
        let subject = format!(
            "{rule}\0{:?}\0{}",
            old_path.map(RepoPath::as_str).or(path.as_deref()),
            text.filter(|_| rule != rule_id::SECRET).unwrap_or(message)
        );
        let repeat = repeats.entry(subject.clone()).and_modify(|count| *count += 1).or_default();
        let id = Sha256::digest(format!("{subject}\0{repeat}"))[..6]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        ReviewFinding { id, finding, inline }
    };
    findings.into_iter().map(note).collect()
}

fn of_issue(issue: &SonarIssue) -> Finding {
    let rule = format!("sonar:{}", issue.rule);
    let mut finding = Finding::new(&rule, &issue.message, "Fix it, or accept it in SonarQube.")
        .rated(issue.severity);
    finding.path = issue.path.clone();
    finding.line = issue.line;
    finding
}
