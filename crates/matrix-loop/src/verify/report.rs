//! Puts a verdict into the plain form from which the files for CI are made.

use pitcrew_agent_core::secret;
use pitcrew_ci::{Case, CaseGroup, CaseOutcome, Entry, Level, Report};
use pitcrew_evidence::{ChangedTest, Doubt, Evidence, State};
use serde::Serialize;

use super::verification::Verification;
use crate::issue::Issue;
use crate::verdict::{CommandResult, CommandStatus, Status};

impl Verification {
    /// The verdict as every format for CI takes it.
    #[doc(hidden)]
    pub fn report(&self) -> Report {
        let levels = [
            (Level::Blocking, &self.issues),
            (Level::Note, &self.notes),
            (Level::Waived, &self.waived),
        ];
        let issues = levels.iter().flat_map(|(level, all)| all.iter().map(|it| entry(*level, it)));
        // Under strict rules each doubt is among the issues already.
        let is_issue = |doubt: &&Doubt| {
            let mut findings = self.issues.iter().chain(&self.waived).map(|it| &it.finding);
            findings.any(|it| it.message == doubt.to_finding().message)
        };
        let doubts = self.doubts.iter().filter(|it| !is_issue(it)).map(doubt_entry);
        let commands = self.commands.iter().map(command_case);
        let criteria = self.evidence.iter().map(criterion_case);
        Report {
            is_passed: self.status == Status::Passed,
            commit: self.commit.clone(),
            tree: self.tree.to_string(),
            base_commit: self.base_commit.clone(),
            markdown: self.markdown(),
            entries: issues.chain(doubts).collect(),
            cases: commands.chain(criteria).chain(self.tests.iter().map(test_case)).collect(),
            details: serde_json::to_value(self).unwrap_or_default(),
        }
    }
}

fn entry(level: Level, Issue { id, finding, reason }: &Issue) -> Entry {
    let remedy = reason.as_ref().map(|it| format!("Waived {it}."));
    Entry {
        level,
        id: id.clone(),
        rule: finding.rule.clone(),
        message: finding.message.clone(),
        remedy: remedy.unwrap_or_else(|| finding.remediation.clone()),
        path: finding.path.clone(),
        line: finding.line,
    }
}

fn doubt_entry(doubt: &Doubt) -> Entry {
    let issue = Issue { id: doubt.id.clone(), finding: doubt.to_finding(), reason: None };
    Entry { remedy: String::new(), ..entry(Level::Doubt, &issue) }
}

fn command_case(result: &CommandResult) -> Case {
    Case {
        group: CaseGroup::Command,
        name: secret::redact(&result.command).into_owned(),
        state: word(result.status),
        outcome: match result.status {
            CommandStatus::Passed => CaseOutcome::Passed,
            CommandStatus::Failed => CaseOutcome::Failed,
            CommandStatus::Skipped => CaseOutcome::Skipped,
        },
        note: result.reason.clone(),
        seconds: result.duration_ms.map(|ms| ms as f64 / 1000.0),
        ..Case::default()
    }
}

fn criterion_case(evidence: &Evidence) -> Case {
    Case {
        group: CaseGroup::Criterion,
        name: format!("{} {}", evidence.criterion, evidence.text()),
        state: word(evidence.state),
        outcome: match evidence.state {
            State::Missing => CaseOutcome::Failed,
            state => outcome(state),
        },
        note: evidence.note().map(str::to_owned),
        ..Case::default()
    }
}

fn test_case(test: &ChangedTest) -> Case {
    Case {
        group: CaseGroup::Test,
        name: test.name.clone(),
        path: Some(test.path.clone()),
        line: Some(test.line),
        state: word(test.state),
        outcome: outcome(test.state),
        note: test.note.clone(),
        seconds: None,
    }
}

fn outcome(state: State) -> CaseOutcome {
    match state {
        State::Proven | State::New | State::Doubtful | State::Covered => CaseOutcome::Passed,
        State::Failing | State::Flaky | State::Hollow => CaseOutcome::Failed,
        _ => CaseOutcome::Skipped,
    }
}

/// A state as the JSON spells it.
fn word(state: impl Serialize) -> String {
    serde_json::to_value(state)
        .ok()
        .and_then(|it| it.as_str().map(str::to_owned))
        .unwrap_or_default()
}
