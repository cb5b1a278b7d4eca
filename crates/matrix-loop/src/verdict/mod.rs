use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{Finding, Severity, rule_id, secret, template};
use pitcrew_evidence::{Doubt, Failure, Untested};
use pitcrew_sandbox::BaseMovement;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::claim::Claim;
use super::{CommandResult, Examination};
use crate::ledger::Widening;
use crate::store::{Batch, BatchStatus};
use crate::{BuildLoop, Evidence, ids};

/// What each doubt takes off the score of 100.
const DOUBT_COST: usize = 10;

/// Matrix Builder's names for its checks, with the rules that fail each.
const CHECKS: &[(&str, &[&str])] = &[
    ("forbidden_changes_absent", &[rule_id::STORE_EDITED, rule_id::FORBIDDEN_PATH]),
    ("changes_within_allowlist", &[rule_id::OUT_OF_SCOPE]),
    ("required_files_present", &[rule_id::REQUIRED_FILE_MISSING]),
    ("dependency_policy", &[rule_id::UNAPPROVED_DEPENDENCY]),
    ("no_secrets_introduced", &[rule_id::SECRET]),
    (
        "tests_intact",
        &[
            rule_id::TEST_DELETED,
            rule_id::TEST_SKIPPED,
            rule_id::TEST_FOCUSED,
            rule_id::TEST_WEAKENED,
            rule_id::CHECK_WEAKENED,
        ],
    ),
];

/// What a check found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// What it comes to.
    pub status: Status,
    /// 0, 1 or 2, in the order of [`Status`].
    pub exit_code: u8,
    pub(crate) issues: Vec<Issue>,
    /// For each of a ticket's criteria, in their order.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    pub(crate) files_checked: Vec<String>,
    score: usize,
    next_tool: String,
    pub(crate) batch_id: String,
    batch_number: u32,
    ticket: Option<String>,
    path: PathBuf,
    /// What was checked out. The content is `tree`.
    commit: Option<String>,
    pub(crate) tree: String,
    pub(crate) base: String,
    pub(crate) commands: Vec<CommandResult>,
    /// What is suspicious, and blocks only under `evidence.strict`.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// Wrong versions of changed lines that no linked test noticed.
    #[serde(default)]
    pub(crate) untested: Vec<Untested>,
    /// How many such versions were run.
    #[serde(default)]
    mutants_tried: usize,
    /// What fails on the base too.
    #[serde(default)]
    known_failures: Vec<Failure>,
    /// The tests that failed, and passed when they were run again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    flaky_tests: Vec<Failure>,
    widened: Vec<Widening>,
    lifted: BTreeSet<String>,
    pub(crate) waived: Vec<Issue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    claim: Option<Claim>,
    /// Files that a command or the coder's report left behind, which are not committed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    /// What a ticket's base has gained, if it has moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_moved: Option<BaseMovement>,
    /// What the program around the loop could not do for this check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A verdict in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It may be committed.
    Passed,
    /// The coder can fix it.
    NeedsRepair,
    /// It breaks the contract itself.
    Rejected,
}

/// A finding with an id by which a person can waive it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Issue {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) finding: Finding,
    /// Why a person waived it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let context = context! { table => Evidence::table(&self.evidence), ..value(self) };
        f.write_str(secret::redact(&render(template!("verdict.txt"), context)).trim())
    }
}

impl Issue {
    /// The id outlives edits elsewhere in the file, and changes with `subject`, which is what is at fault.
    pub(crate) fn new(finding: Finding, subject: &str) -> Self {
        let id = ids::short(&[
            &finding.rule,
            finding.path.as_deref().unwrap_or_default(),
            &finding.message,
            subject,
        ]);
        Self { id: format!("F-{}", &id[..8]), finding, reason: None }
    }
}

impl BuildLoop<'_> {
    pub(super) fn verdict(
        &self,
        batch: &Batch,
        base: String,
        found: Examination,
        claimed: BTreeSet<String>,
    ) -> Verdict {
        let exceptions = &self.ledger.exceptions;
        let (mut waived, mut issues): (Vec<_>, Vec<_>) =
            found.issues.into_iter().partition(|issue| self.is_waived(issue));
        waived.iter_mut().for_each(|issue| issue.reason.clone_from(&exceptions.waived[&issue.id]));
        issues.sort_by_key(|issue| issue.finding.severity);
        let (status, exit_code, next_tool) =
            match issues.first().map(|issue| issue.finding.severity) {
                None => (Status::Passed, 0, "matrix_commit"),
                Some(Severity::Critical) => (Status::Rejected, 2, "matrix_repair"),
                Some(_) => (Status::NeedsRepair, 1, "matrix_repair"),
            };
        let cost =
            |issue: &Issue| if issue.finding.severity == Severity::Critical { 40 } else { 20 };
        let changed: BTreeSet<String> =
            found.change.iter().flat_map(|file| file.paths().map(ToString::to_string)).collect();
        let is_left_out =
            |path: &&String| !changed.contains(*path) && self.path().join(path).exists();
        let left_out = self.ledger.by_products.keys().filter(is_left_out).cloned().collect();
        let files_checked = Vec::from_iter(changed);
        Verdict {
            status,
            exit_code,
            score: 100_usize.saturating_sub(
                issues.iter().map(cost).sum::<usize>() + DOUBT_COST * found.doubts.len(),
            ),
            issues,
            claim: self.compare(&claimed, &files_checked),
            files_checked,
            next_tool: next_tool.to_owned(),
            batch_id: batch.batch_id.clone(),
            batch_number: batch.ordinal,
            ticket: self.key(),
            path: self.path().to_owned(),
            commit: self.snapshots.commit(),
            tree: found.tree,
            base,
            commands: found.commands,
            doubts: found.doubts,
            untested: found.untested,
            mutants_tried: found.mutants_tried,
            known_failures: found.known_failures,
            flaky_tests: found.flaky_tests,
            evidence: found.evidence,
            widened: exceptions.widened.clone(),
            lifted: exceptions.lifted.clone(),
            waived,
            left_out,
            base_moved: None,
            warnings: found.warnings,
        }
    }
}

impl Verdict {
    /// As Matrix Builder's `validation.json`.
    pub(super) fn validation(&self, blueprint: &str) -> Value {
        let violation = |Issue { finding, .. }: &Issue| json!({"rule_id": finding.rule, "severity": finding.severity, "message": finding.message, "path": finding.path, "remediation": finding.remediation});
        let inspections = CHECKS.iter().map(|(name, rules)| {
            let count = self.issues.iter().filter(|issue| rules.contains(&issue.finding.rule.as_str())).count();
            json!({"check_id": name, "status": if count == 0 { "passed" } else { "failed" }, "message": format!("findings: {count}")})
        });
        let commands = self.commands.iter().map(|it| json!({"check_id": it.command, "status": it.status, "message": it.reason.as_deref().unwrap_or("it was run")}));
        let is_passed = self.status == Status::Passed;
        json!({
            "report_id": ids::report(blueprint),
            "bundle_id": blueprint,
            "status": BatchStatus::from(self.status),
            "score": self.score,
            "violations": Vec::from_iter(self.issues.iter().map(violation)),
            "repair_prompt": (!is_passed).then(|| self.to_string()),
            "checks": Vec::from_iter(inspections.chain(commands)),
            "approved": is_passed,
            "matrixhub_publishable": false,
            "summary": format!("Files: {}. Findings: {}.", self.files_checked.len(), self.issues.len()),
            "created_at": jiff::Timestamp::now(),
        })
    }
}

impl From<Status> for BatchStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Approved,
            Status::NeedsRepair => Self::NeedsRepair,
            Status::Rejected => Self::Rejected,
        }
    }
}
