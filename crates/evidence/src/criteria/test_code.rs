//! The source of a criterion's tests, for the analyses that read it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::paths::is_test_code;
use pitcrew_ecosystems::regex;
use pitcrew_ecosystems::source::{Content, Kind, Outline};
use regex::Regex;

use super::Observations;
use crate::analyses::control_outcome::ControlOutcome;
use crate::changed_tests::find;
use crate::links::{Links, ReportedTest};
use crate::request::ProofContext;
use crate::wording::words;

/// The code of one criterion's tests, without comments.
#[derive(Default)]
pub(crate) struct TestCode {
    /// The lines of the tests themselves, less their titles.
    pub(crate) own: String,
    /// What they may take values from: helpers and tables in their files, and changed test data.
    pub(super) around: String,
    /// How many of their lines assert something, counted once for each row of a table.
    pub(super) assertions: usize,
    /// How many of those check only that there is a value.
    vague_assertions: usize,
    /// Whether the source of every test was found.
    pub(super) is_whole: bool,
    /// Whether their failure on the base is only that of their whole program, and so may be that of
    /// another test which the change has brought.
    pub(super) shares_result: bool,
    by_test: BTreeMap<usize, String>,
}

impl TestCode {
    /// Whether the tests show no sign of checking anything, by themselves or through a helper.
    pub(super) fn checks_nothing(&self) -> bool {
        static CHECK: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?i)assert|check|verify|expect|should|must|require\.|unwrap|panic|fail|fatal|error|throw|raise|reject|snapshot|equal|same|match|\bt\.|\bok\(|\?;|Output:",
            )
        });
        // Anything that the test file defines may be a helper that asserts.
        let is_defined_nearby = |word: &str| {
            self.around.contains(&format!(" {word}("))
                || self.around.contains(&format!(" {word} = ("))
        };
        let calls_helper = words(&self.own)
            .any(|word| self.own.contains(&format!("{word}(")) && is_defined_nearby(word));
        self.is_whole && self.assertions == 0 && !CHECK.is_match(&self.own) && !calls_helper
    }

    /// Whether the tests assert more than that there is a value.
    pub(crate) fn has_firm_assertion(&self) -> bool {
        self.assertions > self.vague_assertions
    }

    /// The lines of the test at this position among all tests.
    pub(super) fn of_test(&self, at: usize) -> &str {
        self.by_test.get(&at).map_or("", String::as_str)
    }
}

/// The code of each group of tests.
pub(crate) fn of_each(
    context: ProofContext<'_>,
    links: &[&Links],
    observed: &Observations<'_>,
) -> Vec<TestCode> {
    let ProofContext { request, trees, .. } = context;
    let mut outlines = BTreeMap::<&RepoPath, Outline>::new();
    for test in observed.tests.iter().filter_map(|test| test.declared.as_ref()) {
        let read =
            || Outline::of(&test.file, &trees.read(request.head, &test.file).unwrap_or_default());
        outlines.entry(&test.file).or_insert_with(read);
    }
    let is_data = |path: &RepoPath| is_test_code(path) && !outlines.contains_key(path);
    let data: String =
        observed.change.iter().filter(|it| is_data(&it.path)).map(|it| it.new_text()).collect();

    let of_criterion = |links: &Links| {
        let mut code = TestCode { around: data.clone(), is_whole: true, ..TestCode::default() };
        code.shares_result = shares_result(links, observed);
        let mut seen = Vec::new();
        for &at in &links.tests {
            let Some(test) = &observed.tests[at].declared else {
                code.is_whole = false;
                continue;
            };
            let outline = &outlines[&test.file];
            let title = test.title();
            let text = lines(outline, test.lines.clone()).replacen(title, "", 1);
            code.assertions += outline.assertions.range(test.lines.clone()).count();
            code.vague_assertions += outline.vague_assertions.range(test.lines.clone()).count();
            // The row of a table is often part of the name that the runner gives it.
            if observed.tests[at].result.path.last().is_some_and(|name| name != title) {
                code.around += &observed.tests[at].result.name();
            }
            if !seen.contains(&&test.file) {
                code.around += &outside_tests(outline, is_test_code(&test.file));
                seen.push(&test.file);
            }
            if !code.own.contains(&text) {
                code.own += &text;
            }
            code.by_test.insert(at, text);
        }
        code
    };
    links.iter().copied().map(of_criterion).collect()
}

fn shares_result(links: &Links, observed: &Observations<'_>) -> bool {
    let declared = || links.tests.iter().filter_map(|at| observed.tests[*at].declared.as_ref());
    let shares = |at: &usize| {
        let ReportedTest { result, declared: Some(own), .. } = &observed.tests[*at] else {
            return false;
        };
        let control = observed.controls.get(at).map(|it| &it.control);
        let is_of_program = result.is_of_whole_unit() && own.path != result.path
            || matches!(control, Some(ControlOutcome::ProgramFailed));
        let is_linked = |line: &usize| declared().any(|it| it.file == own.file && it.line == *line);
        let file = observed.change.iter().find(|it| it.path == own.file);
        is_of_program && file.is_some_and(|file| !find::lines_in(file).iter().all(is_linked))
    };
    links.tests.iter().any(shares)
}

/// In a file that also holds the product, only the lines in a module of tests count.
fn outside_tests(outline: &Outline, is_test_file: bool) -> String {
    let is_in = |is_suite: bool, line: &usize| {
        outline
            .items
            .iter()
            .any(|it| (it.kind == Kind::Suite) == is_suite && it.lines.contains(line))
    };
    let all = 1..=outline.lines.iter().count();
    lines(outline, all.filter(|line| !is_in(false, line) && (is_test_file || is_in(true, line))))
}

fn lines(outline: &Outline, numbers: impl Iterator<Item = usize>) -> String {
    let code = numbers.filter(|line| outline.lines.content(*line) != Content::Comment);
    code.flat_map(|line| [outline.lines.text(line), "\n"]).collect()
}
