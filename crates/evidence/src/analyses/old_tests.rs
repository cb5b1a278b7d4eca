//! Did the change rewrite what an old test expects?
//!
//! The base's own tests and snapshots are run on the new code. One that fails there, and that no
//! criterion accounts for, may have been made to agree with a regression. If it no longer runs at
//! all, and the source does not show why, that blocks.
//!
//! If only test files were rewritten, those files are run. A helper or a snapshot may belong to any
//! test, and then the whole suite is.

use pitcrew_agent_core::{FileChange, TreeId, rule_id};
use pitcrew_checks::{Declaration, declarations, folded, overlay};
use pitcrew_ecosystems::paths::{is_source, is_test_code};
use pitcrew_ecosystems::reports::{Outcome, TestResult};

use super::{gone_tests, silenced_tests};
use crate::changed_tests::find::has_code_outside_tests;
use crate::doubt::Doubt;
use crate::links::ReportedTest;
use crate::proof::{CommandVerdict, Failure};
use crate::request::ProofContext;
use crate::retest;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode, TrialPurpose};

const MAX_DOUBTS: usize = 10;
/// How alike two titles must be for one to be taken as the other's new wording.
const LEAST_LIKENESS: f64 = 0.6;

/// `linked` are those of the head's `tests` that are linked to a criterion.
pub(crate) fn run<'a>(
    context: ProofContext<'a>,
    change: &[FileChange],
    tests: &[ReportedTest<'a>],
    linked: &[&ReportedTest<'_>],
    verdicts: &[CommandVerdict],
) -> Result<Vec<Doubt>, Error> {
    let ProofContext { request, trees, .. } = context;
    let linked: Vec<&Declaration> =
        linked.iter().filter_map(|test| test.declared.as_ref()).collect();
    let test_files = overlay(change, &[]);
    let has_tests = |file: &&FileChange| test_files.iter().any(|(path, _)| **path == file.path);
    let looks_around_tests = request.rules.judges_changed_tests;
    let may_affect_old_tests = |file: &&FileChange| {
        may_rewrite_expectation(file, &linked) || looks_around_tests && may_silence_tests(file)
    };
    let rewritten: Vec<_> = change.iter().filter(has_tests).filter(may_affect_old_tests).collect();
    if rewritten.is_empty() {
        return Ok(Vec::new());
    }
    let undone = trees.changes(request.head, request.base)?;
    let tree = trees.overlaid(request.head, request.base, overlay(&undone, &[]))?;
    if tree == *request.base && !looks_around_tests {
        return Ok(Vec::new());
    }

    let runs = runs_for(context, &tree, TrialPurpose::Change, &rewritten, tests)?;
    let told: Vec<_> = verdicts
        .iter()
        .flat_map(|it| [&it.known_failures, &it.new_failures, &it.flaky_tests])
        .flatten()
        .collect();

    let cause = match request.criteria {
        [] => "so the change alters what it expects",
        _ => "and no criterion asks for that",
    };
    let mut doubts = Vec::new();
    for (command, run) in &runs {
        let failed = run
            .results()
            .filter(|it| it.outcome == Outcome::Failed && run.why_unusable().is_none());
        for test in failed {
            let failure = Failure::of_test(test, command);
            if told.contains(&&failure) || linked.iter().any(|it| is_new_version(it, test, change))
            {
                continue;
            }
            if !looks_around_tests && gone_tests::is_hidden(test, run, tests, change) {
                let message = format!(
                    "The base's test {:?} fails on the new code, and no longer runs.",
                    failure.name
                );
                doubts
                    .push(Doubt { path: failure.path, ..Doubt::new(rule_id::TEST_LOST, message) });
                continue;
            }
            let message =
                format!("The base's test {:?} fails on the new code, {cause}.", failure.name);
            let doubt = Doubt::new(rule_id::EXPECTATION_CHANGED, message).about_test(&failure.name);
            doubts.push(Doubt { path: failure.path, ..doubt });
        }
    }
    doubts.truncate(MAX_DOUBTS);
    if looks_around_tests {
        doubts.extend(silenced_tests::find(context, change, &runs, tests));
    }
    Ok(doubts)
}

/// The runs on `tree` of every test that `files` may affect, each with its command.
pub(super) fn runs_for<'a>(
    context: ProofContext<'a>,
    tree: &TreeId,
    purpose: TrialPurpose,
    files: &[&FileChange],
    tests: &[ReportedTest<'a>],
) -> Result<Vec<(&'a str, TrialRun)>, Error> {
    if let Some(runs) = run_files(context, tree, purpose, files, tests)? {
        return Ok(runs);
    }
    let whole = |command: &'a String| {
        let trial = Trial { purpose, ..Trial::new(tree, command, TrialMode::KeepGoing) };
        Ok((command.as_str(), context.trials.run(&trial)?))
    };
    context.request.commands.iter().map(whole).collect()
}

/// Whether `file` has gained code that old tests run under. A new file with tests has no old ones.
fn may_silence_tests(file: &FileChange) -> bool {
    let is_for_new_tests =
        file.before.is_none() && !declarations(&file.path, file.new_text()).is_empty();
    is_test_code(&file.path)
        && is_source(&file.path)
        && !is_for_new_tests
        && has_code_outside_tests(file)
}

/// The runs of the `rewritten` files alone, if each is a test file that its runner names, and
/// they run that way.
fn run_files<'a>(
    context: ProofContext<'_>,
    tree: &TreeId,
    purpose: TrialPurpose,
    rewritten: &[&FileChange],
    tests: &[ReportedTest<'a>],
) -> Result<Option<Vec<(&'a str, TrialRun)>>, Error> {
    let mut wanted = Vec::new();
    for file in rewritten {
        let is_in_file = |test: &&ReportedTest<'_>| {
            file.moved_from.is_none() && test.result.file.as_deref() == Some(file.path.as_str())
        };
        let before = wanted.len();
        wanted.extend(tests.iter().filter(is_in_file));
        if wanted.len() == before {
            return Ok(None);
        }
    }
    let runs = retest::files_of(context, tree, purpose, &wanted)?;
    Ok(runs.filter(|runs| runs.iter().all(|(_, run)| run.has(Outcome::Passed))))
}

/// Whether `file` has lost or changed something that an unlinked test may rest on.
fn may_rewrite_expectation(file: &FileChange, linked: &[&Declaration]) -> bool {
    if file.before.is_none() || !is_source(&file.path) {
        return file.before.is_some();
    }
    let old = declarations(&file.path, file.old_text());
    let new = declarations(&file.path, file.new_text());
    let is_linked =
        |test: &Declaration| linked.iter().any(|it| it.file == file.path && it.path == test.path);
    let innermost = |tests: &'_ [Declaration], line: usize| {
        tests.iter().filter(|it| it.lines.contains(&line)).max_by_key(|it| it.path.len()).cloned()
    };
    let is_suite = |test: &Declaration| {
        old.iter().any(|it| it.path.len() > test.path.len() && it.path.starts_with(&test.path))
    };
    // A diff may count the `#[test]` or the closing bracket of a new test as its neighbour's.
    let is_edited = |test: &Declaration| {
        lines_of(test, &old, file.old_text()) != lines_of(test, &new, file.new_text())
    };

    let has_lost_line = file.removed().any(|(line, text)| match innermost(&old, line) {
        Some(test) => !is_linked(&test) && is_edited(&test),
        None => is_test_code(&file.path) && !text.trim().is_empty(),
    });
    let has_gained_line = file.added().filter_map(|(line, _)| innermost(&new, line)).any(|test| {
        let is_old = old.iter().any(|it| it.path == test.path);
        is_old && !is_linked(&test) && !is_suite(&test) && is_edited(&test)
    });
    has_lost_line || has_gained_line
}

/// The lines in `text` of those of its `declared` tests that are named as `test` is.
fn lines_of<'t>(test: &Declaration, declared: &[Declaration], text: &'t str) -> Vec<&'t str> {
    let namesakes = Vec::from_iter(declared.iter().filter(|it| it.path == test.path));
    let is_within = |number: &usize| namesakes.iter().any(|it| it.lines.contains(number));
    (1..).zip(text.lines()).filter(|(number, _)| is_within(number)).map(|(_, line)| line).collect()
}

/// Whether the `linked` test is what the change has made of the `old` one, under either title.
fn is_new_version(linked: &Declaration, old: &TestResult, change: &[FileChange]) -> bool {
    if linked.distance(old).is_some() {
        return true;
    }
    let Some(file) = change.iter().find(|file| file.path == linked.file) else { return false };
    let in_file = |text: &str| declarations(&file.path, text);
    let was_here = in_file(file.old_text()).iter().any(|it| it.path.last() == old.path.last());
    let is_here = in_file(file.new_text()).iter().any(|it| it.path.last() == old.path.last());
    let title = |path: &[String]| folded(path.last().map_or("", String::as_str));
    was_here
        && !is_here
        && strsim::sorensen_dice(&title(&linked.path), &title(&old.path)) >= LEAST_LIKENESS
}

#[cfg(test)]
mod tests {
    use pitcrew_agent_core::RepoPath;

    use super::*;

    fn may_rewrite(old: &[&str], new: &[&str]) -> bool {
        let path = RepoPath::new("tests/cart.rs").unwrap();
        let file = FileChange::new(path, Some(old.join("\n")), Some(new.join("\n")));
        may_rewrite_expectation(&file, &[])
    }

    #[test]
    fn a_test_between_two_others_rewrites_neither() {
        let [first, second, third] = ["first", "second", "third"]
            .map(|name| format!("#[test]\nfn {name}() {{\n    assert!({name}_holds());\n}}\n"));
        assert!(!may_rewrite(&[&first, &third], &[&first, &second, &third]));

        let ignored = third.replace("#[test]", "#[test]\n#[ignore]");
        assert!(may_rewrite(&[&first, &third], &[&first, &second, &ignored]));
        assert!(may_rewrite(&[&first, &third], &[&first, &third.replace("assert!", "drop")]));
        assert!(may_rewrite(&[&first, &third], &[&first]));
    }
}
