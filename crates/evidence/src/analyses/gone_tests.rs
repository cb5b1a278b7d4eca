//! Which tests ran on the base, and are now skipped or gone? Two reports alone can show that.
//!
//! The static checks see such a loss in the source of the languages that pitcrew reads. They cannot
//! see it for a runner that is known only by its JUnit XML or TAP, or when a build file leaves a
//! test out. In those two cases the command is run on the base, and the results are compared:
//!
//! 1. A test whose loss the source shows is left to the static checks, which know its reason.
//! 2. A table that has lost a row still runs.
//! 3. A test counts as renamed or moved if a new one has nearly its name.
//! 4. Every other test that no longer runs blocks.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, rule_id};
use pitcrew_checks::{declarations, folded};
use pitcrew_ecosystems::reports::{Outcome, TestResult};
use pitcrew_ecosystems::source::Outline;
use pitcrew_ecosystems::{paths, regex};
use regex::Regex;

use crate::cache::ProofCache;
use crate::doubt::Doubt;
use crate::links::ReportedTest;
use crate::names::printable;
use crate::proof::{CommandVerdict, Objection};
use crate::request::ProofContext;
use crate::trial_run::TrialRun;
use crate::trials::{Error, TrialMode};

const MAX_NAMED: usize = 10;
/// Comparing names costs the product of the gone and the new, so only this many new ones are tried.
const MAX_NEW_NAMES: usize = 500;
const LEAST_LIKENESS: f64 = 0.6;

/// `runs` and `verdicts` are those of the request's commands on the head.
pub(crate) fn find(
    ProofContext { request, trials, .. }: ProofContext<'_>,
    change: &[FileChange],
    runs: &[Rc<TrialRun>],
    verdicts: &[CommandVerdict],
    cache: &mut ProofCache,
) -> Result<Vec<Objection>, Error> {
    let edits_selection = change.iter().any(|file| paths::selects_tests(&file.path));
    let mut objections = Vec::new();
    for (now, verdict) in runs.iter().zip(verdicts) {
        let has_unknown_runner = now.tests().any(|(_, call)| call.is_none());
        // A command that fails may not have got to all its tests, and blocks anyway.
        if verdict.objection.is_some() || !has_unknown_runner && !edits_selection {
            continue;
        }
        let base = cache.run(trials, request.base, &verdict.command, TrialMode::KeepGoing)?;
        let stopped = stopped(&base, now);
        let shown = SourceLosses::of(if stopped.is_empty() { &[] } else { change });
        let unexplained = stopped.into_iter().filter(|test| !shown.explain(test));
        objections.extend(unexplained.take(MAX_NAMED).map(|test| objection(test, now)));
    }
    Ok(objections)
}

/// The tests that ran on the `base`, and that do not run `now` under any like name.
fn stopped<'a>(base: &'a TrialRun, now: &TrialRun) -> Vec<&'a TestResult> {
    let has_run = |test: &&TestResult| matches!(test.outcome, Outcome::Passed | Outcome::Failed);
    let old: HashSet<_> = base.results().map(whole_test).collect();
    let listed: HashSet<_> = now.results().map(whole_test).collect();
    let mut seen: HashSet<_> = now.results().filter(has_run).map(whole_test).collect();
    let new = now.results().filter(has_run).filter(|test| !old.contains(&whole_test(test)));
    let mut new_names: Vec<_> = new.map(untagged_name).collect();

    let mut stopped = Vec::new();
    for test in base.results().filter(has_run).filter(|test| seen.insert(whole_test(test))) {
        let name = untagged_name(test);
        let is_like = |new: &String| are_alike(new, &name);
        let same = new_names.iter().position(|new| *new == name);
        let successor = same.or_else(|| new_names.iter().take(MAX_NEW_NAMES).position(is_like));
        match successor.filter(|_| !listed.contains(&whole_test(test))) {
            Some(at) => _ = new_names.swap_remove(at),
            None => stopped.push(test),
        }
    }
    stopped
}

/// Whether the `old` test, which fails on the new code, is no longer among those that run `now`, and
/// neither a new name nor the source accounts for that. `before` is the run that it failed in.
pub(super) fn is_hidden(
    old: &TestResult,
    before: &TrialRun,
    now: &[ReportedTest<'_>],
    change: &[FileChange],
) -> bool {
    let known: HashSet<_> = before.results().map(whole_test).collect();
    let takes_its_place = |test: &TestResult| {
        let is_new = !known.contains(&whole_test(test));
        whole_test(test) == whole_test(old)
            || is_new && are_alike(&untagged_name(test), &untagged_name(old))
    };
    let mut running = now.iter().map(|it| it.result).filter(|it| it.outcome != Outcome::Skipped);
    !running.any(takes_its_place) && !SourceLosses::of(change).explain(old)
}

/// The letters and digits of a test's own name, without a tag at its start.
fn untagged_name(test: &TestResult) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| regex("^[a-z]+[0-9]+(ac[0-9]+)+"));
    TAG.replace(folded(own_name(test)).trim_start_matches("test"), "").into_owned()
}

fn are_alike(one: &str, other: &str) -> bool {
    strsim::sorensen_dice(one, other) >= LEAST_LIKENESS
}

/// What all rows of one table have in common.
fn whole_test(test: &TestResult) -> (Option<&str>, &str, &[String]) {
    (test.file.as_deref(), &test.unit, without_row(test))
}

fn without_row(test: &TestResult) -> &[String] {
    match &test.path[..] {
        [name @ .., row] if !name.is_empty() && row.starts_with(['[', '(']) => name,
        all => all,
    }
}

fn own_name(test: &TestResult) -> &str {
    without_row(test).last().map_or("", String::as_str)
}

/// What the source shows of tests that no longer run.
struct SourceLosses<'a> {
    /// The tests that have left their files.
    removed: Vec<pitcrew_checks::Declaration>,
    /// The texts of the files that have gained a skip or a focus.
    marked: Vec<&'a str>,
}

impl<'a> SourceLosses<'a> {
    fn of(change: &'a [FileChange]) -> Self {
        let mut losses = Self { removed: Vec::new(), marked: Vec::new() };
        for file in change.iter().filter(|file| file.before.is_some()) {
            let old_path = file.moved_from.as_ref().unwrap_or(&file.path);
            let kept = declarations(&file.path, file.new_text());
            let old = declarations(old_path, file.old_text()).into_iter();
            losses.removed.extend(old.filter(|old| kept.iter().all(|it| it.path != old.path)));
            let marks = |text| Outline::of(&file.path, text).marks.len();
            if marks(file.new_text()) > marks(file.old_text()) {
                losses.marked.push(file.new_text());
            }
        }
        losses
    }

    fn explain(&self, test: &TestResult) -> bool {
        self.removed.iter().any(|it| it.distance(test).is_some())
            || self.marked.iter().any(|text| text.contains(own_name(test)))
    }
}

fn objection(test: &TestResult, now: &TrialRun) -> Objection {
    let name = printable(&without_row(test).join(" > "));
    let (rule, fate, remedy) = match now.outcome_of(test) {
        Some(Outcome::Skipped) => (rule_id::TEST_SKIPPED, "is skipped", "Have it run and pass."),
        _ => (
            rule_id::TEST_LOST,
            "does not",
            "Have it run again. If the goal makes it obsolete, ask the user to waive this.",
        ),
    };
    let doubt = Doubt::new(rule, format!("The test {name:?} ran on the base, and now {fate}."));
    Doubt { path: test.file.clone(), ..doubt }.to_objection(remedy)
}
