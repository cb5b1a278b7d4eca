//! The checks as a reviewer weighs them.

use pitcrew_agent_core::{FileChange, Finding, Severity};

use crate::leftovers::{Leftovers, Untested};
use crate::{Dependencies, TEST_REMOVED, inspect};

/// A coder that nobody watches may not do these. People often have a reason, which a reviewer can ask for.
const FOR_A_PERSON_TO_JUDGE: &[&str] = &[
    "RMD-116",
    "check-weakened",
    "test-deleted",
    TEST_REMOVED,
    "test-skipped",
    "test-weakened",
    "too-large",
];

/// All that needs no contract, with debug leftovers, new TODOs, silenced lints and missing tests.
pub fn review(change: &[FileChange]) -> Vec<Finding> {
    let findings = inspect(change, &[&Dependencies::new(&[]), &Leftovers, &Untested]);
    let weigh = |mut finding: Finding| {
        if finding.rule == "RMD-116" {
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
