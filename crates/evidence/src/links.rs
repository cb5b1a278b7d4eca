//! Finds the tests that are linked to each criterion.
//!
//! A test is linked by a tag in the name that its runner reports, by a tag in the comment above it,
//! or by the author naming it. The last two start from the source, so a declaration has to be
//! matched with its results.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pitcrew_agent_core::{CriterionId, RepoPath, TicketKey};
use pitcrew_checks::{Declaration, Tags, declarations};
use pitcrew_ecosystems::paths::is_source;
use pitcrew_ecosystems::reports::TestResult;
use pitcrew_ecosystems::runners::{Call, Wanted};

use crate::names;
use crate::request::{CriterionClaim, ProofContext};
use crate::trial_run::TrialRun;
use crate::trials::Error;

/// How often the project is searched for a test's name. That serves only to show where the test is.
const MAX_SEARCHES: usize = 20;

/// A test that has a result.
pub(crate) struct ReportedTest<'a> {
    pub(crate) command: &'a str,
    pub(crate) call: Option<&'a Call>,
    pub(crate) result: &'a TestResult,
    /// Its place in the source. That is looked up only for linked tests, and is not always found.
    pub(crate) declared: Option<Declaration>,
}

/// The tests that are linked to one criterion.
#[derive(Default)]
pub(crate) struct Links {
    /// Positions among the tests that have a result.
    pub(crate) tests: BTreeSet<usize>,
    /// Tests in the source that have no result.
    pub(crate) without_result: Vec<Declaration>,
    /// Names given as evidence that no test has.
    pub(crate) unknown: Vec<String>,
}

/// The tests in the source, by their files.
pub(crate) type Declared = BTreeMap<RepoPath, Vec<Declaration>>;

/// The head's source, of which only the files that matter are read.
struct Source<'a> {
    context: ProofContext<'a>,
    declared: Declared,
    searches_left: usize,
}

/// The links of each of the request's criteria, in their order. The linked `tests` get their
/// places.
pub(crate) fn link(
    context: ProofContext<'_>,
    key: &TicketKey,
    tests: &mut [ReportedTest<'_>],
) -> Result<Vec<Links>, Error> {
    let tags = Tags::new(key);
    let mut source = Source { context, declared: Declared::new(), searches_left: MAX_SEARCHES };
    source.read_files_with(tags.word(), |text| !tags.find(text).is_empty())?;
    let mut links = by_tags(&tags, &source.declared, tests);

    for (id, claim) in &context.request.claims {
        let CriterionClaim::Tests(names) = claim else { continue };
        for name in names {
            links.entry(*id).or_default().add_named(name, &mut source, tests)?;
        }
    }

    let criteria = context.request.criteria.iter();
    let links: Vec<_> = criteria.map(|it| links.remove(&it.id).unwrap_or_default()).collect();
    for at in links.iter().flat_map(|links| &links.tests) {
        tests[*at].declared = source.declaration_of(tests[*at].result)?;
    }
    Ok(links)
}

/// The links that tags make, whether or not the ticket has the criteria that they name.
pub(crate) fn by_tags(
    tags: &Tags,
    declared: &Declared,
    tests: &[ReportedTest<'_>],
) -> BTreeMap<CriterionId, Links> {
    let mut links = BTreeMap::<CriterionId, Links>::new();
    for (at, test) in tests.iter().enumerate() {
        for id in tags.find(&test.result.path.join(" ")) {
            links.entry(id).or_default().tests.insert(at);
        }
    }
    for declaration in declared.values().flatten() {
        let own_name = declaration.path.last().map_or("", String::as_str);
        for id in tags.find(&format!("{}\n{own_name}", declaration.comment)) {
            links.entry(id).or_default().add(declaration, &declared[&declaration.file], tests);
        }
    }
    links
}

impl<'a> ReportedTest<'a> {
    /// The tests of each command's run.
    pub(crate) fn all_of(commands: &'a [String], runs: &'a [Rc<TrialRun>]) -> Vec<Self> {
        let of_command = |(command, run): (&'a String, &'a Rc<TrialRun>)| {
            run.tests().map(move |(result, call)| Self { command, call, result, declared: None })
        };
        commands.iter().zip(runs).flat_map(of_command).collect()
    }

    /// The file in which it is written.
    pub(crate) fn file(&self) -> Option<&str> {
        self.declared.as_ref().map(|it| it.file.as_str()).or(self.result.file.as_deref())
    }

    pub(crate) fn wanted(&self) -> Wanted<'_> {
        Wanted { result: self.result, file: self.file() }
    }
}

impl Links {
    /// Adds the results that come from `declaration`, which is one of those `in_file`.
    pub(crate) fn add(
        &mut self,
        declaration: &Declaration,
        in_file: &[Declaration],
        tests: &[ReportedTest<'_>],
    ) {
        // A title such as `%s` fits the results of every other test too.
        let is_rival = |other: &&Declaration| {
            declaration.is_pattern()
                && !other.is_pattern()
                && other.path.len() == declaration.path.len()
        };
        let rivals: Vec<_> = in_file.iter().filter(is_rival).collect();
        let distance = |test: &ReportedTest<'_>| {
            let distance = declaration.distance(test.result)?;
            rivals.iter().all(|it| it.distance(test.result).is_none()).then_some(distance)
        };
        match least(tests.iter().map(distance)) {
            none if none.is_empty() => self.without_result.push(declaration.clone()),
            nearest => self.tests.extend(nearest),
        }
    }

    /// Adds the tests that the author calls `name`.
    fn add_named(
        &mut self,
        name: &str,
        source: &mut Source<'_>,
        tests: &[ReportedTest<'_>],
    ) -> Result<(), Error> {
        let named = least(tests.iter().map(|test| names::fit_of_result(name, test.result)));
        if !named.is_empty() {
            self.tests.extend(named);
            return Ok(());
        }
        match source.find(name)? {
            Some(found) => self.add(&found, &source.declared[&found.file], tests),
            None => self.unknown.push(name.to_owned()),
        }
        Ok(())
    }
}

impl Source<'_> {
    /// The declaration that the author means by `name`. That may also be its display name, or its
    /// place, as in `spec/cart_spec.rb:12`.
    fn find(&mut self, name: &str) -> Result<Option<Declaration>, Error> {
        let place = name.rsplit_once(':');
        let place = place.and_then(|(file, line)| RepoPath::new(file).zip(line.parse().ok()));
        if let Some((file, line)) = place {
            self.read_file(file.clone(), |_| true);
            let mut in_file = self.declared.get(&file).into_iter().flatten();
            return Ok(in_file.rfind(|it| it.lines.contains(&line)).cloned());
        }
        self.search(name.rsplit([':', '>', '#']).next().unwrap_or(name).trim())?;
        let labels = ['"', '\''].map(|quote| format!("{quote}{name}{quote}"));
        let is_meant = |it: &&Declaration| {
            names::fit(name, &it.path, it.file.as_str()).is_some()
                || labels.iter().any(|label| it.comment.contains(label))
        };
        Ok(self.declared.values().flatten().find(is_meant).cloned())
    }

    /// The innermost declaration that `result` may come from.
    fn declaration_of(&mut self, result: &TestResult) -> Result<Option<Declaration>, Error> {
        match result.file.as_ref().and_then(RepoPath::new) {
            Some(file) => self.read_file(file, |_| true),
            None if self.nearest(result).is_none() => {
                self.search(result.path.last().map_or("", String::as_str))?;
            }
            None => {}
        }
        Ok(self.nearest(result).cloned())
    }

    fn nearest(&self, result: &TestResult) -> Option<&Declaration> {
        let all = self.declared.values().flatten();
        let candidates =
            all.filter_map(|it| Some((Reverse(it.path.len()), it.distance(result)?, it)));
        candidates.min_by_key(|(depth, distance, _)| (*depth, *distance)).map(|(.., it)| it)
    }

    fn search(&mut self, name: &str) -> Result<(), Error> {
        if self.searches_left == 0 || name.is_empty() {
            return Ok(());
        }
        self.searches_left -= 1;
        self.read_files_with(name, |_| true)
    }

    fn read_files_with(
        &mut self,
        word: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        let ProofContext { request, trees, .. } = self.context;
        for file in trees.search(request.head, word)?.into_iter().filter(is_source) {
            self.read_file(file, &is_wanted);
        }
        Ok(())
    }

    fn read_file(&mut self, file: RepoPath, is_wanted: impl Fn(&str) -> bool) {
        let ProofContext { request, trees, .. } = self.context;
        if !self.declared.contains_key(&file)
            && let Some(text) = trees.read(request.head, &file).filter(|text| is_wanted(text))
        {
            let tests = declarations(&file, &text);
            self.declared.insert(file, tests);
        }
    }
}

/// The positions of the least of `scores`.
fn least<T: Ord>(scores: impl Iterator<Item = Option<T>>) -> Vec<usize> {
    let scores: Vec<_> = scores.collect();
    let Some(least) = scores.iter().flatten().min() else { return Vec::new() };
    (0..scores.len()).filter(|at| scores[*at].as_ref() == Some(least)).collect()
}
