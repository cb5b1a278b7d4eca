//! Decides which states of evidence block a pass, and words the remedy for each.

use pitcrew_agent_core::{Criterion, Finding, RepoPath, TicketKey, rule_id, text};
use pitcrew_ecosystems::paths::is_source;

use super::Observations;
use super::reason::Reason;
use crate::links::{Links, ReportedTest};
use crate::proof::Objection;
use crate::request::{ProofRequest, ProofRules};
use crate::table::{Evidence, State};
use crate::{names, wording};

const MAX_QUOTED_CHARS: usize = 100;

pub(super) fn objection(
    evidence: &Evidence,
    reason: Reason<'_>,
    key: &TicketKey,
    rules: ProofRules,
    observed: &Observations<'_>,
) -> Option<Objection> {
    let id = evidence.criterion;
    let requires_failure = rules.requires_failure && !rules.is_refactoring;
    let (rule, remedy) = match reason {
        Reason::Fails | Reason::DoesNotLoad => (rule_id::EVIDENCE_FAILING, observed.remedy_for_failure()),
        Reason::FailsInCopy { log } => (
            rule_id::EVIDENCE_FAILING,
            format!(
                "Read {}. Have git see the files that the test needs, or have the project's test command make them.",
                log.display()
            ),
        ),
        Reason::Flaky(_) => (
            rule_id::EVIDENCE_FLAKY,
            "Make the test give the same result every time, whatever runs before it. If the cause lay outside the code, ask the user to waive this.".to_owned(),
        ),
        Reason::Hollow(_) => (
            rule_id::EVIDENCE_HOLLOW,
            "Have the test call the changed code, and assert the result that the criterion asks for.".to_owned(),
        ),
        Reason::PassesOnBase if requires_failure => {
            (rule_id::EVIDENCE_COVERED, "Add a test for it that fails without the change.".to_owned())
        }
        Reason::NoControl { log, .. } if requires_failure => (
            rule_id::EVIDENCE_COVERED,
            format!("Read {}, mend the cause, and check again.", log.display()),
        ),
        Reason::Manual if rules.approves_manual && rules.takes_only_tags => {
            (rule_id::EVIDENCE_MANUAL, "Follow its steps, and then have this waived.".to_owned())
        }
        Reason::NoResults if rules.takes_only_tags => {
            (rule_id::EVIDENCE_MISSING, "Have the runner start, and report on each test.".to_owned())
        }
        Reason::Unlinked if rules.takes_only_tags => (
            rule_id::EVIDENCE_MISSING,
            format!("Put `{key} {id}` in the name of a test that shows it, or in a comment directly above one."),
        ),
        Reason::Manual if rules.approves_manual => (
            rule_id::EVIDENCE_MANUAL,
            format!(
                "Ask the user to follow its steps, and then to run `pitcrew allow {key} {id}`."
            ),
        ),
        Reason::Skipped | Reason::FilteredOut => {
            (rule_id::EVIDENCE_MISSING, "Have the check commands run that test.".to_owned())
        }
        Reason::NotReached => {
            (rule_id::EVIDENCE_MISSING, "Have the commands pass, and run that test.".to_owned())
        }
        Reason::NoResults => (
            rule_id::EVIDENCE_MISSING,
            format!(
                "Have the runner start, and report on each test. If it cannot, give {id} a reason and steps in `evidence`, or ask the user for `pitcrew allow {key} {id}`."
            ),
        ),
        Reason::Unlinked => (
            rule_id::EVIDENCE_MISSING,
            format!(
                "Add a test with `{key} {id}` in its name or in a comment directly above it, or name one in `evidence`. If no test can show it, give a reason and steps there."
            ),
        ),
        _ => return None,
    };

    let test = evidence.tests.first();
    let lack = reason.explanation().unwrap_or_else(|| match reason {
        Reason::Manual => "No person has verified it.".to_owned(),
        _ => format!("The test {:?} fails.", test.map_or("", |test| &test.name)),
    });
    let message = format!("{id} ({:?}): {lack}", text::clip(&evidence.text, MAX_QUOTED_CHARS));
    let mut finding = Finding::new(rule, message, remedy);
    if let Some(test) = test
        && let Some(path) = test.path.as_ref().and_then(RepoPath::new)
    {
        finding = finding.at(&path, test.line);
    }
    Some(Objection { finding, subject: format!("{} {:?}", evidence.text, evidence.manual) })
}

/// Objects to each test that the author names and that does not exist. If no test at all has a
/// result, the name may well be right, and there is no objection.
pub(super) fn unknown_names(
    criterion: &Criterion,
    links: &Links,
    tests: &[ReportedTest<'_>],
) -> Vec<Objection> {
    let objection = |name: &String| {
        let nearest = names::nearest(name, tests.iter().map(|test| test.result));
        let hint = nearest.map(|it| format!(" The nearest is {it:?}.")).unwrap_or_default();
        let message =
            format!("{} names the test {name:?}, which there is not.{hint}", criterion.id);
        let remedy = "Give that criterion's `evidence` again.";
        Objection {
            finding: Finding::new(rule_id::EVIDENCE_UNKNOWN, message, remedy),
            subject: String::new(),
        }
    };
    links.unknown.iter().filter(|_| !tests.is_empty()).map(objection).collect()
}

/// A change to the product needs one criterion that a test has shown, or else a person's waiver.
pub(super) fn nothing_shown(
    request: &ProofRequest<'_>,
    table: &[Evidence],
    observed: &Observations<'_>,
) -> Option<Objection> {
    let is_open = |it: &Evidence| matches!(it.state, State::Covered | State::Manual);
    let is_new = |it: &Criterion| wording::asks_for_new_behaviour(&it.text);
    let is_upkeep = |it: &Criterion| !is_new(it) && !wording::asks_to_stay(&it.text);
    let has_source = observed.change.iter().any(|file| is_source(&file.path));
    let has_manifest = observed.change.iter().any(|file| pitcrew_checks::is_manifest(&file.path));
    let needs_evidence = if request.criteria.iter().any(is_new) {
        has_source
    } else {
        observed.product.has_code_change && !has_manifest && !request.criteria.iter().any(is_upkeep)
    };
    (needs_evidence && !request.rules.is_refactoring && table.iter().all(is_open)).then(|| Objection {
        finding: Finding::new(
            rule_id::EVIDENCE_UNPROVEN,
            "No test shows that the change does anything new: no criterion is `proven`, `new` or `doubtful`.",
            "Link a test that fails without the change. If no test can, ask the user to look at the change and to waive this.",
        ),
        subject: request.criteria.iter().map(|it| it.text.as_str()).collect(),
    })
}
