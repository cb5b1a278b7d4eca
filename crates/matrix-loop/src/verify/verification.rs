//! The result of `verify`, and how it is displayed.

use std::collections::BTreeSet;
use std::fmt;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{FileChange, TicketKey, TreeId, secret, template};
use pitcrew_evidence::{ChangedTest, Details, Doubt, Evidence, Failure, Findings, Proof, Untested};
use pitcrew_sandbox::Snapshots;
use serde::Serialize;

use super::request::{BranchChange, VerifyRules, Waiver};
use crate::explained::Explained;
use crate::issue::Issue;
use crate::verdict::{self, CommandResult, Status};

/// What `verify` found in a branch.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether the change may be merged.
    pub status: Status,
    /// 0, 1 or 2, in the order of [`Status`].
    pub exit_code: u8,
    pub(super) score: usize,
    /// What blocks.
    pub(super) issues: Vec<Issue>,
    /// The evidence for each of the ticket's criteria, if there is a ticket.
    pub evidence: Vec<Evidence>,
    /// The new tests, and then the changed ones.
    pub tests: Vec<ChangedTest>,
    /// What is suspicious, and blocks only under strict rules.
    pub doubts: Vec<Doubt>,
    /// What a reviewer should know, and never blocks.
    pub(super) notes: Vec<Issue>,
    pub(super) waived: Vec<Issue>,
    pub(super) untested: Vec<Untested>,
    pub(super) mutants_tried: usize,
    pub(super) known_failures: Vec<Failure>,
    pub(super) flaky_tests: Vec<Failure>,
    pub(super) commands: Vec<CommandResult>,
    pub(super) files_checked: BTreeSet<String>,
    pub(super) ticket: Option<TicketKey>,
    /// The commit that was judged. There is none if some work is not committed.
    pub(super) commit: Option<String>,
    pub(super) tree: TreeId,
    pub(super) base: TreeId,
    pub(super) base_name: String,
    pub(super) base_commit: String,
    /// What could not be done for this verdict.
    pub warnings: Vec<String>,
    /// The sentence that tells how a finding is waived.
    #[serde(skip)]
    pub how_to_waive: Option<String>,
    #[serde(skip)]
    details: Details,
}

impl Verification {
    /// The verdict on `change`, whose files are `files`, before anything is found.
    pub(super) fn of(change: &BranchChange, rules: &VerifyRules, files: &[FileChange]) -> Self {
        Self {
            status: Status::Passed,
            exit_code: 0,
            score: 0,
            issues: Vec::new(),
            evidence: Vec::new(),
            tests: Vec::new(),
            doubts: Vec::new(),
            notes: Vec::new(),
            waived: Vec::new(),
            untested: Vec::new(),
            mutants_tried: 0,
            known_failures: Vec::new(),
            flaky_tests: Vec::new(),
            commands: Vec::new(),
            files_checked: files
                .iter()
                .flat_map(FileChange::paths)
                .map(ToString::to_string)
                .collect(),
            ticket: rules.ticket.clone(),
            commit: change.commit().map(str::to_owned),
            tree: change.head.clone(),
            base: change.base.clone(),
            base_name: change.span.base_name.clone(),
            base_commit: change.span.fork_commit.clone(),
            warnings: Vec::new(),
            how_to_waive: None,
            details: Details::default(),
        }
    }

    pub(super) fn add(&mut self, proof: Proof) {
        for verdict in proof.commands {
            if let Some(result) = self.commands.iter_mut().find(|it| it.command == verdict.command)
            {
                result.add(&verdict);
            }
            self.issues.extend(verdict.objection.map(Issue::from));
            self.known_failures.extend(verdict.known_failures);
            self.flaky_tests.extend(verdict.flaky_tests);
        }
        self.issues.extend(proof.objections.into_iter().map(Issue::from));
        self.evidence = proof.table;
        self.tests = proof.tests;
        self.details = proof.details;
        self.doubts = proof.doubts;
        self.untested = proof.untested;
        self.mutants_tried = proof.mutants_tried;
    }

    /// Sets the issues aside that `waivers` cover, and has the others decide.
    #[doc(hidden)]
    pub fn waive(&mut self, waivers: &[Waiver]) {
        for issue in &mut self.issues {
            issue.reason = waivers.iter().find(|it| it.covers(issue)).map(|it| it.origin.clone());
        }
        self.waived.extend(self.issues.extract_if(.., |issue| issue.reason.is_some()));
        self.conclude();
    }

    /// Has the open issues decide the status and the score.
    pub(super) fn conclude(&mut self) {
        self.issues.sort_by_key(|issue| issue.finding.severity);
        self.status = Status::of(&self.issues);
        self.exit_code = self.status.exit_code();
        self.score = verdict::score(&self.issues, &self.doubts);
    }

    /// The verdict as Markdown, in which the checked code's text stays text.
    pub fn markdown(&self) -> String {
        self.filled(template!("verification.md"), Evidence::markdown(&self.evidence))
    }

    /// The verdict with the source that it speaks of, which is read from `trees`.
    #[doc(hidden)]
    pub fn explained(&self, trees: &Snapshots) -> Explained {
        let findings = Findings {
            base: &self.base,
            head: &self.tree,
            table: &self.evidence,
            tests: &self.tests,
            details: &self.details,
            issues: &Vec::from_iter(self.issues.iter().map(|it| &it.finding)),
            doubts: &self.doubts,
            untested: &self.untested,
        };
        Explained::new(self, findings, trees)
    }

    fn filled(&self, template: &str, table: String) -> String {
        let test_table = ChangedTest::table(&self.tests);
        let context =
            context! { table, test_table, how_to_waive => &self.how_to_waive, ..value(self) };
        secret::redact(&render(template, context)).trim().to_owned()
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self.filled(
                template!("verification.txt"),
                Evidence::table_above_findings(&self.evidence),
            ),
        )
    }
}
