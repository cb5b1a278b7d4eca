//! Gives each new or changed test its state, which needs no criterion.
//!
//! Each such test goes through the same runs as the tests of a criterion. Its name stands in for
//! the criterion's words. Since nobody has said what the test is for, less is certain:
//!
//! - A test that never runs a changed function is about other code, and is `covered`. So is one
//!   that runs it without naming it, and makes a firm assertion.
//! - A test that runs one and passes whatever it returns is `hollow`. That is a doubt beside a test
//!   that may have noticed something, and blocks if there is no such test.
//! - A `flaky` test blocks.

pub(crate) mod find;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{Finding, RepoPath, rule_id, template};
use pitcrew_ecosystems::paths::{is_source, is_test_code};
use serde::{Deserialize, Serialize};

use self::find::EditedTest;
use crate::analyses::stub::StubOutcome;
use crate::analyses::test_data;
use crate::criteria::Observations;
use crate::criteria::reason::Reason;
use crate::criteria::stubs::{self, StubFacts};
use crate::criteria::test_code::TestCode;
use crate::doubt::Doubt;
use crate::names::printable;
use crate::proof::{Failure, Objection, Proof};
use crate::request::ProofContext;
use crate::table::{Evidence, State};
use crate::trials::Error;
use crate::wording;

/// A long list of doubts of one kind tells a reviewer no more than a short one.
const MAX_DOUBTS: usize = 10;
/// Nobody expects tests for the code in these folders.
const BESIDE_PRODUCT: &[&str] =
    &["bench", "benches", "benchmarks", "doc", "docs", "example", "examples"];
const FLAKY_IN_RUN: &str = "It failed, and passed when it was run again.";
const FLAKY_IN_COPY: &str = "It passed in the first run, and failed in a clean copy of the change.";

/// A test that a change adds or edits, with what it was seen to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedTest {
    /// Its name, after those of its suites.
    pub name: String,
    /// Its file.
    pub path: String,
    /// Its line, from 1.
    pub line: usize,
    /// What it shows about the change.
    pub state: State,
    /// Whether the change adds it.
    pub is_new: bool,
    /// Why it has that state, if the state does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl ChangedTest {
    /// The first of `tests`, those with a fault on top, under a line that counts the states.
    pub fn table(tests: &[Self]) -> String {
        let table = || render(template!("changed_tests.txt"), context! { tests => value(&tests) });
        if tests.is_empty() { String::new() } else { table().trim_end().to_owned() }
    }
}

/// One test, judged by itself.
struct JudgedTest<'a> {
    test: ChangedTest,
    edited: &'a EditedTest,
    doubt: Option<Doubt>,
    /// Whether it has noticed the change, or no trial could show that it would not.
    may_notice: bool,
}

/// Adds the state of each of `edited` to `proof`, with the objections and doubts about them.
/// `code` and `stubs` are in the same order.
pub(crate) fn judge<'a>(
    context: ProofContext<'a>,
    edited: &[EditedTest],
    code: &[TestCode],
    stubs: &[StubOutcome],
    observed: &Observations<'a>,
    proof: &mut Proof,
) -> Result<(), Error> {
    let facts = edited.iter().zip(code).zip(stubs);
    let judged: Vec<_> =
        facts.map(|((test, code), stubs)| judge_one(test, code, stubs, observed)).collect();
    let is_noticed = judged.iter().any(|it| it.may_notice)
        || proof.table.iter().any(|it| matches!(it.state, State::Proven | State::New));
    let is_hollow_and_new = |it: &&JudgedTest<'_>| it.test.is_new && it.test.state == State::Hollow;
    let is_blocked = !is_noticed && judged.iter().any(|it| is_hollow_and_new(&it));

    let mut doubts = Vec::new();
    for it in judged.iter().filter(|it| !is_told_by_criterion(&it.test, &proof.table)) {
        let JudgedTest { test, edited, doubt, .. } = it;
        let note = test.note.as_deref().unwrap_or_default();
        match test.state {
            State::Flaky => proof.objections.push(objection(
                edited,
                rule_id::TEST_FLAKY,
                format!("The test {:?} is flaky. {note}", test.name),
                "Make the test give the same result every time, whatever runs before it.",
            )),
            State::Hollow if is_blocked && test.is_new => proof.objections.push(objection(
                edited,
                rule_id::TESTS_HOLLOW,
                format!("No new test notices the change. {:?}: {note}", test.name),
                "Have a test assert the result of the changed code.",
            )),
            State::Hollow => {
                let message = format!("The test {:?} notices nothing. {note}", test.name);
                doubts.push(placed(Doubt::new(rule_id::TEST_HOLLOW, message), test));
            }
            State::Failing if observed.is_green() => {
                let message = format!("The changed test {:?} fails, as on the base.", test.name);
                doubts.push(placed(Doubt::new(rule_id::TEST_STILL_FAILS, message), test));
            }
            _ => doubts.extend(doubt.clone().map(|doubt| placed(doubt, test))),
        }
    }
    proof.doubts.extend(doubts.into_iter().take(MAX_DOUBTS));

    // While a command fails, the tests that would notice the change may not have run.
    if let Some(doubt) = untested_change(observed)
        && !is_noticed
        && !is_blocked
        && observed.is_green()
        && !test_data::is_noticed(context, observed.change, observed.tests)?
    {
        proof.doubts.push(doubt);
    }
    proof.tests = judged.into_iter().map(|it| it.test).collect();
    Ok(())
}

fn judge_one<'a>(
    edited: &'a EditedTest,
    code: &TestCode,
    outcome: &StubOutcome,
    observed: &Observations<'_>,
) -> JudgedTest<'a> {
    let EditedTest { declaration, is_new, links } = edited;
    let is_flaky_in_run = |at: &usize| {
        let test = &observed.tests[*at];
        let failure = Failure::of_test(test.result, test.command);
        observed.commands.iter().any(|it| it.flaky_tests.contains(&failure))
    };
    let reason = match observed.ranked(links, code).first().map(|(_, reason)| *reason) {
        _ if links.tests.iter().any(is_flaky_in_run) => Reason::Flaky(FLAKY_IN_RUN),
        Some(Reason::FailsInCopy { .. }) => Reason::Flaky(FLAKY_IN_COPY),
        reason => reason.unwrap_or(Reason::FilteredOut),
    };

    let text = as_words(declaration.path.last().map_or("", String::as_str));
    let facts = StubFacts { text: &text, code, outcome };
    let survived = stubs::survived(&facts, observed);
    let (reason, doubt) = match stubs::correct(reason, &survived, &facts, observed) {
        (Reason::Hollow(_), _) if is_about_other_code(code, outcome, observed) => {
            (Reason::AboutOtherCode, None)
        }
        corrected => corrected,
    };
    let state = if doubt.is_some() { State::Doubtful } else { reason.state() };
    let note = doubt.as_ref().map(|it| it.message.clone()).or(reason.explanation());
    let test = ChangedTest {
        name: printable(&declaration.path.join(" > ")),
        path: declaration.file.to_string(),
        line: declaration.line,
        state,
        is_new: *is_new,
        note: note.map(|note| note.replace("Its test", "It")),
    };
    let may_notice = matches!(state, State::Proven | State::New | State::Doubtful)
        || matches!(reason, Reason::NoControl { .. })
        || matches!(outcome, StubOutcome::Noticed | StubOutcome::Unknown);
    JudgedTest { test, edited, doubt, may_notice }
}

/// Whether a test that has noticed no stub has another purpose. A changed function may run only on
/// the way to that, as when it runs at import or in a fixture.
fn is_about_other_code(
    code: &TestCode,
    outcome: &StubOutcome,
    observed: &Observations<'_>,
) -> bool {
    let StubOutcome::Ignored(reached) = outcome else { return true };
    let is_named = |number: &usize| {
        let name = &observed.product.functions[*number].code.name;
        wording::words(&code.own).any(|word| word == name)
    };
    code.has_firm_assertion() && !reached.iter().any(is_named)
}

/// The doubt about a change to the product that no new or changed test notices.
fn untested_change(observed: &Observations<'_>) -> Option<Doubt> {
    let product = observed.product;
    let is_of_product = |path: &&RepoPath| {
        let mut folders = path.folder().split('/');
        is_source(path) && !is_test_code(path) && !folders.any(|it| BESIDE_PRODUCT.contains(&it))
    };
    let path = observed.change.iter().map(|file| &file.path).find(is_of_product)?;
    if !product.has_code_change {
        return None;
    }
    let message = "Source code has changed, and no new or changed test notices that.";
    let mut functions = product.changed().into_iter().map(|number| &product.functions[number]);
    let first = functions.find(|it| product.files[it.file].path == *path);
    Some(Doubt::new(rule_id::NO_TEST, message).at(path, first.map(|it| *it.code.lines.start())))
}

/// Whether a criterion has this test's state because of it, so that it needs no second mention.
fn is_told_by_criterion(test: &ChangedTest, table: &[Evidence]) -> bool {
    let mut linked = table.iter().filter(|it| it.state == test.state).flat_map(|it| &it.tests);
    linked.any(|it| it.path.as_ref() == Some(&test.path) && it.line == Some(test.line))
}

fn objection(test: &EditedTest, rule: &str, message: String, remedy: &str) -> Objection {
    let place = &test.declaration;
    let finding = Finding::new(rule, message, remedy).at(&place.file, Some(place.line));
    Objection { finding, subject: String::new() }
}

fn placed(doubt: Doubt, test: &ChangedTest) -> Doubt {
    let message = doubt.message.replace("Its test", &format!("The test {:?}", test.name));
    Doubt { message, ..doubt }.about_test(&test.name).at(&test.path, Some(test.line))
}

/// A test's name as a sentence: `doesNotThrow` and `does_not_throw` become `does not throw`.
fn as_words(name: &str) -> String {
    let mut words = String::new();
    for c in name.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if c == '_' { ' ' } else { c });
    }
    words
}
