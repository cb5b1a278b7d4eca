//! The checks of a change, with the severities that suit a review of a person's work.

use pitcrew_agent_core::{FileChange, Finding, Severity, rule_id};

use crate::leftovers::{Leftovers, Untested};
use crate::{Dependencies, inspect};

/// These rules block an unattended coder. A person often has a reason, which a reviewer can ask
/// for.
const FOR_A_PERSON_TO_JUDGE: &[&str] = &[
    rule_id::UNAPPROVED_DEPENDENCY,
    rule_id::CHECK_WEAKENED,
    rule_id::TEST_DELETED,
    rule_id::TEST_REMOVED,
    rule_id::TEST_SKIPPED,
    rule_id::TEST_WEAKENED,
    rule_id::TOO_LARGE,
];

/// All that needs no contract, with debug leftovers, new TODOs, silenced lints and missing tests.
pub fn review(change: &[FileChange]) -> Vec<Finding> {
    let findings = inspect(change, &[&Dependencies::new(&[]), &Leftovers, &Untested]);
    let weigh = |mut finding: Finding| {
        if finding.rule == rule_id::UNAPPROVED_DEPENDENCY {
            // A diff may show only part of a manifest, so a finding with no line is not reliable.
            finding.line?;
            finding.message = finding.message.replace("is not approved", "is new");
        }
        if FOR_A_PERSON_TO_JUDGE.contains(&finding.rule.as_str()) {
            finding.severity = Severity::Medium;
            "Check that the ticket calls for it.".clone_into(&mut finding.remediation);
        }
        Some(finding)
    };
    findings.into_iter().filter_map(weigh).collect()
}
