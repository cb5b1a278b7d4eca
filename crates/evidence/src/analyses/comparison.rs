//! Turns the comparison of a failed command with the base into a verdict, and words its objection.

use pitcrew_agent_core::{Finding, rule_id, text};
use pitcrew_ecosystems::reports::{Outcome, TestResult};

use super::output::Difference;
use crate::names::printable;
use crate::proof::{CommandVerdict, Failure, Objection};
use crate::request::ProofRequest;
use crate::trial_run::{FailedStep, TrialRun};

const MAX_NAMED: usize = 3;
const MAX_NAME_CHARS: usize = 70;

/// How a command's failures on the change relate to the base.
#[derive(Default)]
pub(super) struct Comparison {
    pub(super) new_tests: Vec<TestResult>,
    pub(super) known_tests: Vec<TestResult>,
    pub(super) flaky_tests: Vec<TestResult>,
    /// The failed steps that have no failed test in them.
    pub(super) steps: Vec<(FailedStep, Difference)>,
    /// Why the runs do not show that every failure is old.
    pub(super) unclear: Option<String>,
}

/// The parts of an [`Objection`].
struct ObjectionText {
    /// What follows the words "`command` failed (exit code 1)".
    detail: String,
    remedy: String,
    subject: String,
}

impl Comparison {
    /// Adds a test that failed once, and has been run again.
    pub(super) fn add_repeated(&mut self, test: TestResult, has_passed: bool) {
        if has_passed { &mut self.flaky_tests } else { &mut self.new_tests }.push(test);
    }

    /// There is no `base` run if the `first` run on the change was not worth comparing.
    pub(super) fn into_verdict(
        self,
        request: &ProofRequest<'_>,
        command: &str,
        first: &TrialRun,
        base: Option<&TrialRun>,
    ) -> CommandVerdict {
        let listed = |tests: &[TestResult]| {
            let mut list: Vec<_> = tests.iter().map(|it| Failure::of_test(it, command)).collect();
            list.sort();
            list.dedup();
            list
        };
        let old_steps = self.steps.iter().filter(|(_, it)| *it == Difference::None);
        let mut verdict = CommandVerdict {
            command: command.to_owned(),
            new_failures: listed(&self.new_tests),
            known_failures: listed(&self.known_tests),
            flaky_tests: listed(&self.flaky_tests),
            fails_on_base: base.map(|base| base.has_failed() && self.is_as_on_base()),
            objection: None,
            may_retry: false,
        };
        verdict.known_failures.extend(old_steps.map(|(it, _)| Failure::of_step(&it.line, command)));
        verdict.objection =
            self.objection_text(request, &verdict, first, base).map(|objection_text| {
                let ending = first.exit_code.map(|code| format!("exit code {code}"));
                let ending = ending.as_deref().unwrap_or("it ran past the deadline");
                let message = format!("`{command}` failed ({ending}){}.", objection_text.detail);
                let remedy = match first.likely_cause.as_ref().filter(|_| first.obstacle.is_none())
                {
                    Some(outside) => format!("{} {}", outside.cause, outside.remedy),
                    None => objection_text.remedy,
                };
                let finding = Finding::new(rule_id::CHECK_FAILED, message, remedy);
                Objection { finding, subject: objection_text.subject }
            });
        verdict
    }

    fn is_as_on_base(&self) -> bool {
        let is_same = |it: &Difference| {
            matches!(it, Difference::None | Difference::Unclear { same_output: Some(_), .. })
        };
        let has_old_failure = !self.known_tests.is_empty() || !self.steps.is_empty();
        has_old_failure && self.new_tests.is_empty() && self.steps.iter().all(|(_, it)| is_same(it))
    }

    fn objection_text(
        &self,
        request: &ProofRequest<'_>,
        verdict: &CommandVerdict,
        first: &TrialRun,
        base: Option<&TrialRun>,
    ) -> Option<ObjectionText> {
        // A failure with no name is the same failure only while the content is the same.
        let unnamed = |detail: String, remedy: &str| ObjectionText {
            detail,
            remedy: remedy.to_owned(),
            subject: request.head.to_string(),
        };
        let Some(base) = base else {
            return Some(match &first.obstacle {
                Some(failure) => unnamed(
                    format!(" after a failed set-up: {failure}"),
                    "Read the set-up's log. Once its fault is mended, `do` the ticket again, which repeats the set-up.",
                ),
                None => unnamed(
                    String::new(),
                    "Find what keeps it from ending. If it needs more time, ask the user to raise `sandbox.timeout` in .mcp-agent.json.",
                ),
            });
        };
        let unclear = |why: &str| {
            unnamed(
                format!(
                    ", and fails on the base too. Old failures cannot be told from new ones: {why}"
                ),
                &format!(
                    "Compare its log with the base's, {}. Mend the failure, or ask the user to waive this.",
                    base.log.display()
                ),
            )
        };

        if !self.new_tests.is_empty() {
            return Some(self.about_new_tests(&verdict.new_failures, base));
        }
        if let Some(why) = base.why_unusable().filter(|_| self.flaky_tests.is_empty()) {
            let detail = format!(", and cannot be compared with the base, where {why}");
            return Some(ObjectionText { detail, ..unclear(why) });
        }
        for (step, difference) in &self.steps {
            let line = text::clip(&step.line, MAX_NAME_CHARS);
            match difference {
                Difference::New(Some(reports)) => {
                    return Some(ObjectionText {
                        detail: format!(
                            ": `{line}` reports what it did not on the base: {}",
                            printable(&reports[0])
                        ),
                        remedy: "Fix what is new in its output.".to_owned(),
                        subject: reports.join("\n"),
                    });
                }
                Difference::New(None) => {
                    let detail = format!(": `{line}` fails, and did not on the base");
                    return Some(unnamed(detail, "Fix the code until it passes."));
                }
                Difference::None | Difference::Unclear { .. } => {}
            }
        }
        for (step, difference) in &self.steps {
            if let Difference::Unclear { why, same_output } = difference {
                let line = text::clip(&step.line, MAX_NAME_CHARS);
                let mut objection_text = unclear(&format!("`{line}` {why}"));
                if let Some(output) = same_output.as_ref().filter(|_| self.steps.len() == 1) {
                    objection_text.subject.clone_from(output);
                }
                return Some(objection_text);
            }
        }
        if let Some(why) = &self.unclear {
            return Some(unclear(why));
        }
        if verdict.known_failures.is_empty() && self.flaky_tests.is_empty() {
            return Some(unnamed(String::new(), "Fix the code until it passes."));
        }
        let is_blocked = request.rules.is_strict && !verdict.known_failures.is_empty();
        is_blocked.then(|| ObjectionText {
            detail: format!(", as on the base: {}", named(&verdict.known_failures)),
            remedy:
                "`evidence.strict` lets no failure pass. Fix it, or ask the user to waive this."
                    .to_owned(),
            subject: all_names(&verdict.known_failures),
        })
    }

    fn about_new_tests(&self, failures: &[Failure], base: &TrialRun) -> ObjectionText {
        let crashes_on_base = |test: &TestResult| base.outcome_of(test) == Some(Outcome::Crashed);
        let names = named(failures);
        let detail = match base.why_unusable() {
            Some(why) => format!(": {names}. That cannot be compared with the base, where {why}"),
            None if self.new_tests.iter().all(crashes_on_base) => {
                format!(", and crashes on the base too, which may hide new failures: {names}")
            }
            None => format!(". These fail now, and did not on the base: {names}"),
        };
        ObjectionText {
            detail,
            remedy: "Fix the code until they pass.".to_owned(),
            subject: all_names(failures),
        }
    }
}

/// The first few names, and how many more there are.
fn named(failures: &[Failure]) -> String {
    let quoted = |it: &Failure| format!("{:?}", text::clip(&it.name, MAX_NAME_CHARS));
    let names: Vec<_> = failures.iter().take(MAX_NAMED).map(quoted).collect();
    match failures.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn all_names(failures: &[Failure]) -> String {
    failures.iter().map(|it| format!("{:?} {}\n", it.path, it.name)).collect()
}
