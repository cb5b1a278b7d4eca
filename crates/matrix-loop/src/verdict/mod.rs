//! The result of a check, as it is stored, displayed and told to Matrix Builder.

mod command_result;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{Severity, TreeId, rule_id, secret, template};
use pitcrew_evidence::{ChangedTest, Doubt, Evidence, Failure, Untested};
use pitcrew_sandbox::BaseMovement;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::command_result::{CommandResult, CommandStatus};
use crate::exceptions::Widening;
use crate::ids;
use crate::issue::Issue;
use crate::store::BatchStatus;

const MAX_PLAIN_PASS_CHARS: usize = 800;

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
    /// Whether the change may be committed.
    pub status: Status,
    /// 0, 1 or 2, in the order of [`Status`].
    pub exit_code: u8,
    pub(crate) issues: Vec<Issue>,
    /// The evidence for each of a ticket's criteria, in their order.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// The new and changed tests, if the ticket has no criteria.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tests: Vec<ChangedTest>,
    pub(crate) files_checked: Vec<String>,
    pub(crate) score: usize,
    pub(crate) next_tool: String,
    pub(crate) batch_id: String,
    pub(crate) batch_number: u32,
    pub(crate) ticket: Option<String>,
    pub(crate) path: PathBuf,
    /// The commit that was checked out. What was judged is `tree`, which may differ from it.
    pub(crate) commit: Option<String>,
    pub(crate) tree: TreeId,
    pub(crate) base: TreeId,
    pub(crate) commands: Vec<CommandResult>,
    /// What is suspicious, and blocks only under `evidence.strict`.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// Wrong versions of changed lines that no linked test noticed.
    #[serde(default)]
    pub(crate) untested: Vec<Untested>,
    /// How many such versions were run.
    #[serde(default)]
    pub(crate) mutants_tried: usize,
    /// What fails on the base too.
    #[serde(default)]
    pub(crate) known_failures: Vec<Failure>,
    /// The tests that failed, and passed when they were run again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) flaky_tests: Vec<Failure>,
    pub(crate) widened: Vec<Widening>,
    pub(crate) lifted: BTreeSet<String>,
    pub(crate) waived: Vec<Issue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) claim: Option<ListMismatch>,
    /// Files that a command or the coder's report left behind, which are not committed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) left_out: Vec<String>,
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

/// How the coder's list of changed files differs from what git sees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ListMismatch {
    /// Files that have changed, and are not listed.
    pub(crate) unlisted: Vec<String>,
    /// Files that are listed, and have not changed.
    pub(crate) unchanged: Vec<String>,
}

impl Status {
    /// The status of a change with these open `issues`.
    pub(crate) fn of(issues: &[Issue]) -> Self {
        match issues.iter().map(|issue| issue.finding.severity).min() {
            None => Self::Passed,
            Some(Severity::Critical) => Self::Rejected,
            Some(_) => Self::NeedsRepair,
        }
    }

    pub(crate) fn exit_code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::NeedsRepair => 1,
            Self::Rejected => 2,
        }
    }
}

/// What is left of 100 points after each issue and each doubt has taken its share.
pub(crate) fn score(issues: &[Issue], doubts: &[Doubt]) -> usize {
    let cost = |issue: &Issue| if issue.finding.severity == Severity::Critical { 40 } else { 20 };
    100_usize.saturating_sub(issues.iter().map(cost).sum::<usize>() + 10 * doubts.len())
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(false))
    }
}

impl Verdict {
    /// The text that a terminal shows, with tools in place of commands as the next step. A plain pass
    /// has at most 800 characters: if its rows would take more, it gives only their counts.
    #[doc(hidden)]
    pub fn brief(&self) -> String {
        let text = self.text(true);
        if !self.is_plain_pass() || text.chars().count() <= MAX_PLAIN_PASS_CHARS {
            return text;
        }
        let tables = [Evidence::table(&self.evidence), ChangedTest::table(&self.tests)];
        let tables = tables.each_ref().map(|it| it.lines().next());
        render(template!("plain_pass.txt"), context! { tables => value(&tables), ..value(self) })
    }

    /// Whether it passes with nothing that the coder has to answer or tell the user.
    fn is_plain_pass(&self) -> bool {
        self.status == Status::Passed
            && self.doubts.is_empty()
            && self.warnings.is_empty()
            && self.waived.is_empty()
            && self.known_failures.is_empty()
            && self.flaky_tests.is_empty()
            && self.left_out.is_empty()
            && self.claim.is_none()
    }

    fn text(&self, is_for_model: bool) -> String {
        let table = Evidence::table_above_findings(&self.evidence);
        let test_table = ChangedTest::table(&self.tests);
        let context = context! { table, test_table, is_for_model, ..value(self) };
        secret::redact(&render(template!("verdict.txt"), context)).trim().to_owned()
    }

    /// The content of Matrix Builder's `validation.json`.
    pub(crate) fn validation(&self, blueprint: &str) -> Value {
        let violation = |Issue { finding, .. }: &Issue| {
            json!({
                "rule_id": finding.rule,
                "severity": finding.severity,
                "message": finding.message,
                "path": finding.path,
                "remediation": finding.remediation,
            })
        };
        let inspections = CHECKS.iter().map(|(name, rules)| {
            let fails = |issue: &&Issue| rules.contains(&issue.finding.rule.as_str());
            let count = self.issues.iter().filter(fails).count();
            let status = if count == 0 { "passed" } else { "failed" };
            json!({"check_id": name, "status": status, "message": format!("findings: {count}")})
        });
        let commands = self.commands.iter().map(|it| {
            let message = it.reason.as_deref().unwrap_or("it was run");
            json!({"check_id": it.command, "status": it.status, "message": message})
        });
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
