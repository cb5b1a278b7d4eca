//! Which tests speak for which criterion.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::{CriterionId, RepoPath};
use pitcrew_checks::reports::TestResult;
use pitcrew_checks::{Declaration, Tags, declarations, folded};

use super::Observation;
use super::call::Call;
use super::claims::Claim;
use crate::{BuildLoop, Error};

/// Each costs a search of the project, and serves only to show where a test is.
const MAX_SEARCHES: usize = 20;

/// A test that has a result.
pub(super) struct Test<'a> {
    pub(super) command: &'a str,
    pub(super) call: Option<&'a Call>,
    pub(super) result: &'a TestResult,
    /// Known for linked tests only, and not for all of them.
    pub(super) declared: Option<Declaration>,
}

/// What claims one criterion.
#[derive(Default)]
pub(super) struct Links {
    /// Positions among the tests.
    pub(super) tests: BTreeSet<usize>,
    /// Tests in the source that have no result.
    pub(super) silent: Vec<Declaration>,
    /// Names given as evidence that no test has.
    pub(super) unknown: Vec<String>,
}

impl<'a> Test<'a> {
    pub(super) fn all_of(observations: &'a [Observation]) -> Vec<Self> {
        let reports = observations
            .iter()
            .flat_map(|seen| seen.reports.iter().map(move |report| (seen, report)));
        let tests = reports.flat_map(|(seen, report)| {
            report.results.iter().map(|result| Self {
                command: &seen.command,
                call: report.call.as_ref(),
                result,
                declared: None,
            })
        });
        tests.collect()
    }

    pub(super) fn file(&self) -> Option<&str> {
        self.declared.as_ref().map(|it| it.file.as_str()).or(self.result.file.as_deref())
    }
}

impl BuildLoop<'_> {
    /// The links of each criterion that has any, whether or not the ticket has that criterion.
    pub(super) fn link(
        &self,
        tags: &Tags,
        tree: &str,
        tests: &mut [Test<'_>],
    ) -> Result<BTreeMap<CriterionId, Links>, Error> {
        let mut links: BTreeMap<CriterionId, Links> = BTreeMap::new();
        for (at, test) in tests.iter().enumerate() {
            tags.find(&test.result.path.join(" "))
                .into_iter()
                .for_each(|id| _ = links.entry(id).or_default().tests.insert(at));
        }
        let mut declared =
            self.declared_near(tree, tags.word(), |text| !tags.find(text).is_empty())?;
        for declaration in declared.values().flatten() {
            let own_name = declaration.path.last().map_or("", String::as_str);
            for id in tags.find(&format!("{}\n{own_name}", declaration.comment)) {
                links.entry(id).or_default().add(declaration, &declared[&declaration.file], tests);
            }
        }

        let mut searches = 0..MAX_SEARCHES;
        let mut search = |name: &str, declared: &mut BTreeMap<_, _>| -> Result<(), Error> {
            if searches.next().is_some() && !name.is_empty() {
                declared.extend(self.declared_near(tree, name, |_| true)?);
            }
            Ok(())
        };
        for (id, claim) in &self.ledger.claims {
            let Claim::Tests(names) = claim else { continue };
            let links = links.entry(*id).or_default();
            for name in names {
                let fit = |test: &Test<'_>| {
                    misfit(
                        name,
                        &test.result.path,
                        test.result.file.as_ref().unwrap_or(&test.result.unit),
                    )
                };
                let named = least(&Vec::from_iter(tests.iter().map(fit)));
                if named.is_empty() {
                    search(name.rsplit([':', '>']).next().unwrap_or(name).trim(), &mut declared)?;
                    match declared
                        .values()
                        .flatten()
                        .find(|it| misfit(name, &it.path, it.file.as_str()).is_some())
                    {
                        Some(declaration) => {
                            links.add(declaration, &declared[&declaration.file], tests)
                        }
                        None => links.unknown.push(name.clone()),
                    }
                }
                links.tests.extend(named);
            }
        }

        for at in links.values().flat_map(|links| &links.tests) {
            let result = tests[*at].result;
            match result.file.as_ref().and_then(RepoPath::new) {
                Some(file) => {
                    _ = declared
                        .entry(file)
                        .or_insert_with_key(|file| self.declared_in(tree, file, |_| true))
                }
                None if place_of(result, &declared).is_none() => {
                    search(result.path.last().map_or("", String::as_str), &mut declared)?
                }
                None => {}
            }
            tests[*at].declared = place_of(result, &declared).cloned();
        }
        Ok(links)
    }

    /// The tests of the source files that hold `word` and are `wanted`.
    fn declared_near(
        &self,
        tree: &str,
        word: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<RepoPath, Vec<Declaration>>, Error> {
        let files = self.snapshots.search(tree, word)?.into_iter().filter(RepoPath::is_source);
        let found = files.map(|file| (self.declared_in(tree, &file, &wanted), file));
        Ok(found
            .filter(|(tests, _)| !tests.is_empty())
            .map(|(tests, file)| (file, tests))
            .collect())
    }

    fn declared_in(
        &self,
        tree: &str,
        file: &RepoPath,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<Declaration> {
        let text = self.snapshots.read(tree, file.as_str()).filter(|text| wanted(text));
        text.map_or_else(Vec::new, |text| declarations(file, &text))
    }
}

impl Links {
    fn add(&mut self, declaration: &Declaration, siblings: &[Declaration], tests: &[Test<'_>]) {
        // A title such as `%s` fits the results of every other test too.
        let rivals = Vec::from_iter(siblings.iter().filter(|it| {
            declaration.is_pattern()
                && !it.is_pattern()
                && it.path.len() == declaration.path.len()
                && *it != declaration
        }));
        let distance = |test: &Test<'_>| {
            declaration
                .distance(test.result)
                .filter(|_| rivals.iter().all(|it| it.distance(test.result).is_none()))
        };
        let distances: Vec<_> = tests.iter().map(distance).collect();
        match least(&distances) {
            none if none.is_empty() => self.silent.push(declaration.clone()),
            nearest => self.tests.extend(nearest),
        }
    }
}

/// The innermost declaration that `result` may come from.
fn place_of<'a>(
    result: &TestResult,
    declared: &'a BTreeMap<RepoPath, Vec<Declaration>>,
) -> Option<&'a Declaration> {
    let candidates = declared.values().flatten().filter_map(|it| Some((it.distance(result)?, it)));
    candidates
        .min_by_key(|(distance, it)| (std::cmp::Reverse(it.path.len()), *distance))
        .map(|(_, it)| it)
}

/// The positions of the least of `scores`.
fn least<T: Ord>(scores: &[Option<T>]) -> Vec<usize> {
    let least = scores.iter().flatten().min();
    (0..scores.len()).filter(|at| least.is_some() && scores[*at].as_ref() == least).collect()
}

/// How loosely `given` is the test's name or a suite's, with any of the suites and the file before
/// it: whether it is spelt otherwise, and whether it leaves outer suites out.
fn misfit(given: &str, path: &[String], file: &str) -> Option<(bool, bool)> {
    // A doctest is `src/lib.rs - Cart::total (line 3)`, which also goes by `Cart::total`.
    if let Some((item, _)) =
        path.join("::").split_once(".rs - ").and_then(|(_, it)| it.split_once(" (line "))
        && format!("::{item}").ends_with(&format!("::{given}"))
    {
        return Some((true, true));
    }
    let (plain, file) = (folded(given), folded(file));
    let parts: Vec<_> = path.iter().map(|part| folded(part)).collect();
    let runs = (0..parts.len()).flat_map(|from| (from + 1..=parts.len()).map(move |to| from..to));
    let fits = runs.filter(|run| {
        let name = parts[run.clone()].concat();
        !name.is_empty()
            && plain.strip_suffix(&name).is_some_and(|before| {
                before.is_empty() || before.len() > 3 && file.ends_with(before)
            })
    });
    fits.map(|run| (!given.ends_with(&path[run.end - 1]), run.start > 0)).min()
}

/// The name of the test that is most like `given`.
pub(super) fn nearest(given: &str, tests: &[Test<'_>]) -> Option<String> {
    let given = folded(given);
    let likeness = |name: &str| strsim::sorensen_dice(&given, &folded(name));
    let scored = tests.iter().filter_map(|test| {
        let name = test.result.name();
        Some((likeness(test.result.path.last()?).max(likeness(&name)), name))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
