//! A command failed on the change. Which of its failures are old, which are flaky, and which are
//! new?
//!
//! 1. The failed tests run by name on a clean copy of the base. If none fails there, step 3 follows.
//! 2. A test that fails there may do so just because it runs alone. It is a known failure only if it
//!    fails on the base as it runs in the suite: with its file if the runner isolates files, or else
//!    with the whole command. That run keeps going after a failure, and later proofs may use it.
//! 3. Any other failed test is run once more, unless it is linked to a criterion. If it fails again
//!    it is new, and nothing further is needed to block the change.
//! 4. Otherwise the failures so far may have ended the command early, and so have hidden new ones,
//!    unless the command is one runner that came to its end. It runs on a clean copy of the change,
//!    exactly as it did on the base, and those two runs are compared test by test. Steps with no
//!    tests in them are compared by what they print.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::Files;
use pitcrew_ecosystems::paths::is_test_code;
use pitcrew_ecosystems::reports::{Outcome, TestResult};
use pitcrew_ecosystems::runners::Wanted;

use super::comparison::Comparison;
use super::failed_tests;
use super::output::{self, Difference};
use super::results::{Failed, has_same_failures, identities, numbered_failures, only_in, place};
use crate::cache::ProofCache;
use crate::proof::CommandVerdict;
use crate::request::ProofContext;
use crate::trial_run::{RunnerReport, TrialRun};
use crate::trials::{Error, Trial, TrialMode, TrialPurpose};

/// With more groups of failed tests than this, one run of the whole command takes less time.
const MAX_REPEATS: usize = 10;
/// A command with one of these words is meant to run tests.
const TESTING_WORDS: &[&str] = &["test", "tests", "tox", "nox"];

/// What came of one command's run.
pub(crate) struct JudgedCommand {
    pub(crate) verdict: CommandVerdict,
    /// The results of tests that the first run did not reach.
    pub(crate) later_reports: Vec<RunnerReport>,
}

/// The comparison of one command's runs, as it is built.
struct Comparer<'a> {
    context: ProofContext<'a>,
    command: &'a str,
    first: &'a TrialRun,
    base: &'a TrialRun,
    /// The identities of the failed tests that are linked to a criterion.
    linked: &'a BTreeSet<String>,
    /// Whether tests are repeated by name, because that is how they ran on the base.
    is_by_name: bool,
    found: Comparison,
}

/// Judges the `first` run of `command` on the head. `has_results` says whether any command's first
/// run gave a result for a test.
pub(crate) fn judge(
    context: ProofContext<'_>,
    command: &str,
    first: &TrialRun,
    linked: &BTreeSet<String>,
    has_results: bool,
    cache: &mut ProofCache,
) -> Result<JudgedCommand, Error> {
    let request = context.request;
    if !first.has_failed() {
        let verdict = CommandVerdict { command: command.to_owned(), ..CommandVerdict::default() };
        return Ok(JudgedCommand { verdict, later_reports: Vec::new() });
    }
    if first.why_unusable().is_some() {
        let verdict = Comparison::default().into_verdict(request, command, first, None);
        return Ok(JudgedCommand { verdict, later_reports: Vec::new() });
    }

    let alone_on_base = match cache.has_run(request.base, command) {
        true => None,
        false => failed_tests::on_base(context, command, first, linked)?,
    };
    let is_complete = is_complete(context, command, first)?;
    let settled = |verdict| Ok(JudgedCommand { verdict, later_reports: Vec::new() });
    match &alone_on_base {
        Some(alone) if alone.failures().next().is_none() => {
            let comparer = Comparer::new(context, command, first, alone, linked);
            if let Some(verdict) = comparer.only_new_failures()? {
                return settled(verdict);
            }
        }
        Some(alone) if is_complete && has_same_failures(first, alone) => {
            let earlier = cache.earlier_run(request.base, command).cloned();
            let as_in_suite = match earlier {
                Some(earlier) => Some(earlier),
                None => failed_tests::files_on_base(context, command, first)?,
            };
            if let Some(base) = as_in_suite.filter(|base| has_same_failures(first, base)) {
                return settled(
                    Comparer::new(context, command, first, &base, linked).only_known_failures()?,
                );
            }
        }
        _ => {}
    }

    let base = cache.run(context.trials, request.base, command, TrialMode::KeepGoing)?;
    let mut comparer = Comparer::new(context, command, first, &base, linked);
    if is_complete && has_same_failures(first, &base) {
        return settled(comparer.only_known_failures()?);
    }
    let undecided = comparer.compare_first_run()?;
    let may_hide_more = base.has_failed() || first.failures().next().is_some();
    let mut later_reports = Vec::new();
    if comparer.found.new_tests.is_empty() && may_hide_more {
        let trial = Trial::new(request.head, command, TrialMode::KeepGoing);
        let second = context.trials.run(&trial)?;
        comparer.compare_second_run(&second, undecided)?;
        comparer.find_hidden_tests(&second)?;
        comparer.compare_steps(&second, has_results)?;
        later_reports = only_in(second, first);
    } else {
        comparer.found.new_tests.extend(undecided);
    }
    let may_retry = alone_on_base.is_some_and(|alone| {
        comparer.found.new_tests.iter().all(|it| alone.outcome_of(it) != Some(Outcome::Failed))
    });
    Ok(JudgedCommand {
        verdict: CommandVerdict { may_retry, ..comparer.into_verdict() },
        later_reports,
    })
}

/// Whether the `first` run shows all that a run in a clean copy would, although tests failed in it.
fn is_complete(context: ProofContext<'_>, command: &str, first: &TrialRun) -> Result<bool, Error> {
    let ProofContext { request, trees, .. } = context;
    let paths = trees.files(request.head)?;
    let read = |path: &str| trees.read(request.head, &RepoPath::new(path)?);
    let calls = Vec::from_iter(first.reports.iter().filter_map(|it| it.call.as_ref()));
    Ok(request.ran_as_committed
        && first.has(Outcome::Passed)
        && first.failures().all(|(test, call)| test.outcome == Outcome::Failed && call.is_some())
        && matches!(calls[..], [call] if call.is_all_of(command, &Files::new(&paths, &read))))
}

impl<'a> Comparer<'a> {
    fn new(
        context: ProofContext<'a>,
        command: &'a str,
        first: &'a TrialRun,
        base: &'a TrialRun,
        linked: &'a BTreeSet<String>,
    ) -> Self {
        Self {
            context,
            command,
            first,
            base,
            linked,
            is_by_name: false,
            found: Comparison::default(),
        }
    }

    /// The verdict, if the failed tests fail again by name. None has failed that way on the base.
    fn only_new_failures(mut self) -> Result<Option<CommandVerdict>, Error> {
        self.is_by_name = true;
        let undecided = self.compare_first_run()?;
        let Comparison { new_tests, flaky_tests, .. } = &self.found;
        let is_settled = !new_tests.is_empty() && flaky_tests.is_empty() && undecided.is_empty();
        Ok(is_settled.then(|| CommandVerdict { may_retry: true, ..self.into_verdict() }))
    }

    /// The verdict on a complete run that has the same failures as the base.
    fn only_known_failures(mut self) -> Result<CommandVerdict, Error> {
        self.found.known_tests = self.split_by_base(self.first).0;
        self.find_hidden_tests(self.first)?;
        Ok(self.into_verdict())
    }

    fn into_verdict(self) -> CommandVerdict {
        self.found.into_verdict(self.context.request, self.command, self.first, Some(self.base))
    }

    /// Sorts the failed tests of the first run, and gives those that could not be run again alone.
    fn compare_first_run(&mut self) -> Result<Vec<TestResult>, Error> {
        let (known, others) = self.split_by_base(self.first);
        self.found.known_tests = known;
        let (certain, suspects): (Vec<_>, Vec<_>) = others.into_iter().partition(|(test, _)| {
            test.outcome != Outcome::Failed || self.linked.contains(&test.identity())
        });
        self.found.new_tests.extend(certain.into_iter().map(|(test, _)| test.clone()));
        self.repeat(&suspects)
    }

    fn compare_second_run(
        &mut self,
        second: &TrialRun,
        undecided: Vec<TestResult>,
    ) -> Result<(), Error> {
        let (known, others) = self.split_by_base(second);
        let failed_first = identities(self.first, TestResult::is_failure);
        let passed_first = identities(self.first, |it| it.outcome == Outcome::Passed);

        // A test that fails in both whole runs is not flaky, even if it passes alone.
        let (certain, suspects): (Vec<_>, Vec<_>) = others.into_iter().partition(|(test, _)| {
            test.outcome != Outcome::Failed || failed_first.contains(&test.identity())
        });
        let certain: Vec<_> = certain.into_iter().map(|(test, _)| test.clone()).collect();
        let is_open = |test: &TestResult| !certain.iter().any(|it| it.is_same_test(test));
        self.found.flaky_tests.retain(is_open);
        for test in undecided.into_iter().filter(is_open) {
            let has_passed = second.outcome_of(&test) == Some(Outcome::Passed);
            self.found.add_repeated(test, has_passed);
        }
        self.found.new_tests.extend(certain);
        for test in self.repeat(&suspects)? {
            let has_passed = passed_first.contains(&test.identity());
            self.found.add_repeated(test, has_passed);
        }

        let unseen = known.into_iter().filter(|it| !failed_first.contains(&it.identity()));
        let (only_in_copies, known): (Vec<_>, Vec<_>) =
            unseen.partition(|it| passed_first.contains(&it.identity()));
        // If a copy makes one test of a file fail, it may be why another fails on the base.
        let shares_file = |test: &&TestResult| {
            only_in_copies.iter().any(|it| (&it.file, &it.unit) == (&test.file, &test.unit))
        };
        if let Some(test) = self.found.known_tests.iter().find(shares_file) {
            let why =
                format!("tests of {} that pass in the sandbox fail in any clean copy", place(test));
            self.found.unclear = Some(why);
        }
        self.found.known_tests.extend(known);
        Ok(())
    }

    /// A known failure may now end its file or package sooner than it did on the base.
    fn find_hidden_tests(&mut self, second: &TrialRun) -> Result<(), Error> {
        if self.found.known_tests.is_empty() {
            return Ok(());
        }
        let ProofContext { request, trees, .. } = self.context;
        let change = trees.changes(request.base, request.head)?;
        let count = |run: &TrialRun| {
            let mut by_place = HashMap::<String, usize>::new();
            run.results()
                .for_each(|test| *by_place.entry(place(test).to_owned()).or_default() += 1);
            by_place
        };
        let before = count(self.base);
        let now = count(second);
        let hides_tests = |known: &&TestResult| {
            let is_edited = change.iter().any(|file| {
                Some(file.path.as_str()) == known.file.as_deref()
                    || Some(file.path.folder()) == known.folder.as_deref()
            });
            let has_fewer = now.get(place(known)) < before.get(place(known));
            // The coder may have removed a test from a file that is edited, which the static checks
            // judge.
            match known.outcome {
                Outcome::NotLoaded => has_fewer || is_edited,
                _ => has_fewer && known.file.is_some() && !is_edited,
            }
        };
        let hiding = self.found.known_tests.iter().find(hides_tests);
        let why = hiding
            .map(|it| format!("a failure in {} keeps some of its tests from running", place(it)));
        self.found.unclear = self.found.unclear.take().or(why);
        Ok(())
    }

    fn compare_steps(&mut self, second: &TrialRun, has_results: bool) -> Result<(), Error> {
        let ProofContext { request, trees, .. } = self.context;
        let files = trees.files(request.head)?;
        for step in &second.failed_steps {
            let mut old_steps = self.base.failed_steps.iter();
            let old = old_steps.find(|it| (&it.folder, &it.line) == (&step.folder, &step.line));
            let difference =
                old.map_or(Difference::New(None), |it| output::compare(it, step, &files));
            let difference = match difference {
                Difference::None
                    if output::is_long_script(step, &|path| trees.read(request.head, path)) =>
                {
                    Difference::Unclear {
                        why: "is a script that may have stopped early",
                        same_output: None,
                    }
                }
                difference => difference,
            };
            self.found.steps.push((step.clone(), difference));
        }

        let has_failed_tests = |run: &TrialRun| run.failures().next().is_some();
        let is_for_tests =
            self.command.split([' ', '/', ':', '.']).any(|it| TESTING_WORDS.contains(&it))
                || !has_results && files.iter().any(is_test_code);
        let why = match second.why_unusable() {
            Some(why) => format!("on a clean copy of the change, {why}"),
            None if second.exit_code != Some(0) && !has_failed_tests(second) => {
                "it cannot be run step by step".to_owned()
            }
            None if !second.has_failed() && !has_failed_tests(self.first) => {
                "it passes on a clean copy of the change".to_owned()
            }
            None if is_for_tests && second.results().next().is_none() => {
                "it gives no result for any single test".to_owned()
            }
            None if second.has(Outcome::NotLoaded) && !second.has(Outcome::Passed) => {
                "its tests do not load".to_owned()
            }
            None => return Ok(()),
        };
        self.found.unclear.get_or_insert(why);
        Ok(())
    }

    /// The failed tests of `run` that the base has too, and the others.
    ///
    /// A crash is never known, since it hides the tests after it.
    fn split_by_base<'r>(&self, run: &'r TrialRun) -> (Vec<TestResult>, Vec<Failed<'r>>) {
        let usable = numbered_failures(self.base).filter(|_| self.base.why_unusable().is_none());
        let on_base: HashMap<_, _> = usable.map(|(key, (test, _))| (key, test.outcome)).collect();
        let (known, others): (Vec<_>, Vec<_>) =
            numbered_failures(run).partition(|(key, (test, _))| {
                test.outcome != Outcome::Crashed && on_base.get(key) == Some(&test.outcome)
            });
        let known = known.into_iter().map(|(_, (test, _))| test.clone());
        (known.collect(), others.into_iter().map(|(_, failed)| failed).collect())
    }

    /// Runs `tests` once more by themselves, and gives those that this does not decide.
    fn repeat(&mut self, tests: &[Failed<'_>]) -> Result<Vec<TestResult>, Error> {
        let mut undecided = Vec::new();
        let mut batches = BTreeMap::<_, Vec<Wanted<'_>>>::new();
        for &(result, call) in tests {
            match call.and_then(|call| Some((call, call.batch_of(result)?))) {
                Some(batch) => {
                    batches
                        .entry(batch)
                        .or_default()
                        .push(Wanted { result, file: result.file.as_deref() });
                }
                None => undecided.push(result.clone()),
            }
        }
        if batches.len() > MAX_REPEATS {
            return Ok(tests.iter().map(|(test, _)| (*test).clone()).collect());
        }
        for ((call, _), wanted) in &batches {
            let mode = if self.is_by_name {
                TrialMode::Named(call, wanted)
            } else {
                TrialMode::Only(call, wanted)
            };
            let trial = Trial::new(self.context.request.head, self.command, mode);
            let trial = Trial { purpose: TrialPurpose::Retry, ..trial };
            let run = self.context.trials.run(&trial)?;
            let passed = identities(&run, |it| it.outcome == Outcome::Passed);
            let failed = identities(&run, TestResult::is_failure);
            for test in wanted.iter().map(|it| it.result.clone()) {
                match test.identity() {
                    it if failed.contains(&it) => self.found.add_repeated(test, false),
                    it if passed.contains(&it) => self.found.add_repeated(test, true),
                    _ => undecided.push(test),
                }
            }
        }
        Ok(undecided)
    }
}
