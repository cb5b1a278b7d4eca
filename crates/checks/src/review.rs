//! The checks as a reviewer weighs them.

use pitcrew_agent_core::{FileChange, Finding, Severity, rule_id};

use crate::leftovers::{Leftovers, Untested};
use crate::{Dependencies, inspect};

/// A coder that nobody watches may not do these. People often have a reason, which a reviewer can ask for.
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
            // Of a manifest, a diff may show only a part.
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
