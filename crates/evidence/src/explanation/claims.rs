//! Gathers all that is known about each criterion, and about each new or changed test.

use std::collections::BTreeMap;

use pitcrew_agent_core::{RepoPath, TreeId, text};
use pitcrew_checks::{Declaration, declarations};
use serde::Serialize;

use super::Findings;
use crate::changed_tests::ChangedTest;
use crate::details::{BaseResult, GroupDetails};
use crate::doubt::Doubt;
use crate::request::ManualSteps;
use crate::table::{Evidence, State, TestEvidence};
use crate::trials::Trees;

const MAX_SOURCE_LINES: usize = 80;

/// A criterion, or a test that stands for itself.
#[derive(Debug, Serialize)]
pub(super) struct Claim {
    /// The criterion's id, if it is one.
    id: Option<String>,
    title: String,
    state: State,
    note: Option<String>,
    manual: Option<ManualSteps>,
    tests: Vec<ShownTest>,
    noticed: Option<String>,
    doubts: Vec<Doubt>,
}

#[derive(Debug, Serialize)]
struct ShownTest {
    #[serde(flatten)]
    test: TestEvidence,
    /// There is none if it was not found, or if the test before shows it with other parameters.
    source: Option<String>,
    on_base: Option<BaseResult>,
}

/// The test files of one tree, each of which is read and parsed once.
struct Sources<'a> {
    trees: &'a dyn Trees,
    tree: &'a TreeId,
    files: BTreeMap<RepoPath, (Vec<String>, Vec<Declaration>)>,
}

/// The criteria, the changed tests that no criterion shows, and the doubts about neither.
pub(super) fn of(
    findings: Findings<'_>,
    trees: &dyn Trees,
) -> (Vec<Claim>, Vec<Claim>, Vec<Doubt>) {
    let Findings { table, tests, details, .. } = findings;
    let mut sources = Sources { trees, tree: findings.head, files: BTreeMap::new() };
    let mut doubts = findings.doubts.to_vec();
    let none = GroupDetails::default();

    let mut criteria = Vec::new();
    for (at, evidence) in table.iter().enumerate() {
        let own = doubts.extract_if(.., |it| it.criterion == Some(evidence.criterion)).collect();
        let details = details.criteria.get(at).unwrap_or(&none);
        criteria.push(of_criterion(evidence, details, own, &mut sources));
    }

    let mut changed = Vec::new();
    for (at, test) in tests.iter().enumerate() {
        let place = (Some(&test.path), Some(test.line));
        let mut linked = table.iter().flat_map(|it| &it.tests);
        if !linked.any(|it| (it.path.as_ref(), it.line) == place && it.state == test.state) {
            let own = doubts.extract_if(.., |it| (it.path.as_ref(), it.line) == place).collect();
            let details = details.tests.get(at).unwrap_or(&none);
            changed.push(of_changed_test(test, details, own, &mut sources));
        }
    }
    // The tests with a fault come first, and those that show nothing about the change come last.
    changed.sort_by_key(|it| match it.state {
        State::Proven | State::New => 1,
        State::Covered => 2,
        _ => 0,
    });
    (criteria, changed, doubts)
}

fn of_criterion(
    evidence: &Evidence,
    details: &GroupDetails,
    doubts: Vec<Doubt>,
    sources: &mut Sources<'_>,
) -> Claim {
    let shown = |(at, test): (usize, &TestEvidence)| {
        let is_same = |other: &TestEvidence| (&other.path, other.line) == (&test.path, test.line);
        let is_repeated = evidence.tests[..at].iter().any(is_same);
        ShownTest {
            source: sources.of(test).filter(|_| !is_repeated),
            on_base: details.on_base.iter().find(|it| it.name == test.name).cloned(),
            test: test.clone(),
        }
    };
    Claim {
        id: Some(evidence.criterion.to_string()),
        title: text::one_line(&evidence.text),
        state: evidence.state,
        note: evidence.note.clone(),
        manual: evidence.manual.clone(),
        tests: evidence.tests.iter().enumerate().map(shown).collect(),
        noticed: details.noticed.clone(),
        doubts,
    }
}

fn of_changed_test(
    changed: &ChangedTest,
    details: &GroupDetails,
    doubts: Vec<Doubt>,
    sources: &mut Sources<'_>,
) -> Claim {
    let test = TestEvidence {
        name: changed.name.clone(),
        state: changed.state,
        path: Some(changed.path.clone()),
        line: Some(changed.line),
        command: None,
    };
    let on_base = details.on_base.first().cloned();
    Claim {
        id: None,
        title: changed.name.clone(),
        state: changed.state,
        // A doubt repeats the note.
        note: changed.note.clone().filter(|_| doubts.is_empty()),
        manual: None,
        tests: vec![ShownTest { source: sources.of(&test), on_base, test }],
        noticed: details.noticed.clone(),
        doubts,
    }
}

impl Sources<'_> {
    /// The lines of `test`, without the indentation that they share.
    fn of(&mut self, test: &TestEvidence) -> Option<String> {
        let read = |file: &RepoPath| {
            let source = self.trees.read(self.tree, file).unwrap_or_default();
            (text::shown_lines(&source), declarations(file, &source))
        };
        let file = RepoPath::new(test.path.as_ref()?)?;
        let (lines, declared) = self.files.entry(file).or_insert_with_key(read);
        let declaration = declared.iter().rfind(|it| Some(it.line) == test.line)?;
        let own = lines.get(declaration.lines.start() - 1..*declaration.lines.end())?;

        let indent = &own[0][..own[0].len() - own[0].trim_start().len()];
        let shown = own.iter().map(|line| line.strip_prefix(indent).unwrap_or(line));
        let cut = (own.len() > MAX_SOURCE_LINES).then_some("…");
        Some(Vec::from_iter(shown.take(MAX_SOURCE_LINES).chain(cut)).join("\n"))
    }
}
