//! Finding the acceptance criteria of a ticket.

mod boxes;
mod scenario;
mod unit;

use pitcrew_agent_core::{Criterion, Line, LineKind};

use self::unit::{Form, Unit};
use crate::flags::{vague_wording, without_courtesy};
use crate::label::Role;
use crate::outline::Outline;
use crate::report::{self, Report, says_fault};
use crate::words::{Words, is_bare_link, prose, trim_ornament};

pub(crate) use self::boxes::is_template_box;
pub(crate) use self::scenario::{Step, is_head};

const FILE: &str = include_str!("../../words/criteria.txt");
/// An expected result of more bytes than this is a discussion, and not a statement.
const MAX_EXPECTED: usize = 240;

static NO_STATEMENT: Words = Words::anywhere(report::FILE, "no-statement");
static PLACEHOLDER: Words = Words::whole(FILE, "placeholder");
static INSTRUCTION: Words = Words::leading(FILE, "instruction");
static WITHDRAWAL: Words = Words::leading(FILE, "withdrawal");
static PROCESS: Words = Words::anywhere(FILE, "process");
static PLEDGE: Words = Words::leading(FILE, "pledge");
static EXPECTATION: Words = Words::anywhere(FILE, "expectation");
static OUTCOME_COLUMN: Words = Words::leading(FILE, "outcome-column");
static OBLIGATION: Words = Words::anywhere(FILE, "obligation");

/// A criterion that has no id yet.
pub(crate) struct Draft {
    /// The number that its author gave it, as in `AC3:`.
    pub(crate) number: Option<u32>,
    pub(crate) text: String,
}

/// Where criteria may stand without a section of their own.
const BODY: &[Role] = &[Role::Prose, Role::Requirements, Role::Expected, Role::Steps, Role::Design];

/// Where a ticket's criteria were found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// Its author listed them, or there are none.
    Listed,
    /// The format of its spec says where they are.
    Spec,
    /// It is a bug report, whose one criterion is that the fault is gone.
    Fault,
    /// It is a request, whose one criterion is that its example works.
    Request,
}

type Place = fn(&Outline<'_>) -> Vec<Unit>;

/// The criteria, from the first of these places that has any.
pub(crate) fn find(outline: &Outline<'_>) -> (Source, Vec<Draft>) {
    let places: [(Source, Place); 9] = [
        (Source::Listed, named_section),
        (Source::Listed, scenarios),
        (Source::Fault, expected_result),
        (Source::Listed, requirements),
        (Source::Listed, definition_of_done),
        (Source::Listed, checklist),
        (Source::Listed, table),
        (Source::Fault, fault),
        (Source::Request, request),
    ];
    let (source, units) = match &outline.ticket.spec_criteria {
        Some(texts) => {
            let units = texts.iter().map(|text| Unit::new(Form::Bullet, text.clone()));
            (Source::Spec, units.filter(is_written).collect())
        }
        None => {
            let mut found = places.iter().map(|(source, place)| (*source, place(outline)));
            found.find(|(_, units)| !units.is_empty()).unwrap_or((Source::Listed, Vec::new()))
        }
    };
    (source, units.into_iter().map(|unit| Draft { number: unit.number, text: unit.text }).collect())
}

/// Whether `text` is what a template left, is only a link or a picture, or says that there is
/// nothing to say.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let words = trim_ornament(text);
    words.is_empty()
        || PLACEHOLDER.is_match(text)
        || PLACEHOLDER.is_match(words)
        || INSTRUCTION.is_match(words)
        || is_bare_link(text)
}

fn named_section(outline: &Outline<'_>) -> Vec<Unit> {
    let found = listed(outline, Role::Criteria);
    match &found[..] {
        [only] => unit::enumerated(only).unwrap_or(found),
        _ => found,
    }
}

fn scenarios(outline: &Outline<'_>) -> Vec<Unit> {
    let mut found = written(outline, BODY);
    found.retain(|unit| matches!(unit.form, Form::Numbered | Form::Scenario));
    // In a bug report, "When I save, then it crashes" tells of the fault and not of what must hold.
    let is_story = |unit: &Unit| {
        unit.form == Form::Scenario
            && Step::of(&unit.text) == Some(Step::When)
            && (says_fault(&unit.text) || !OBLIGATION.is_match(&unit.text) && found.len() == 1)
    };
    if found.iter().any(is_story) && outline.report() == Report::Fault {
        found.clear();
    }
    found
}

/// A bug has one criterion when it says how to see it and what should happen instead.
fn expected_result(outline: &Outline<'_>) -> Vec<Unit> {
    if !outline.is_bug {
        return Vec::new();
    }
    let body = || outline.passages(BODY).flatten().filter(|line| !is_placeholder(&line.text));
    let is_reproducible = !written(outline, &[Role::Steps]).is_empty()
        || body().any(|line| {
            matches!(line.kind, LineKind::Code(_) | LineKind::Item { ordered: true, .. })
        });
    let section = outline
        .passages(&[Role::Expected])
        .map(|lines| unit::join(&lines))
        .find(|text| !is_placeholder(text));
    let sentence = || {
        let mut prose = body().filter(|line| !matches!(line.kind, LineKind::Code(_)));
        prose.find(|line| EXPECTATION.is_match(&line.text)).map(|line| line.text.clone())
    };
    match section.or_else(sentence).filter(|_| is_reproducible) {
        Some(text) if !can_stand_alone(&text) && outline.report() == Report::Fault => {
            fault(outline)
        }
        expected => Vec::from_iter(expected.map(|text| Unit::new(Form::Bare, text))),
    }
}

/// Whether an expected result is one short statement that a test can be held to.
fn can_stand_alone(expected: &str) -> bool {
    expected.len() <= MAX_EXPECTED
        && !expected.contains("://")
        && !prose(expected).contains(". ")
        && !expected.ends_with([':', '?'])
        && !NO_STATEMENT.is_match(expected)
        && vague_wording(expected).is_none()
}

fn requirements(outline: &Outline<'_>) -> Vec<Unit> {
    let mut found = listed(outline, Role::Requirements);
    if found.is_empty() && !outline.is_bug {
        found = listed(outline, Role::Expected);
        // A list there was written as criteria. The prose of a bug report was not.
        let is_prose = !found.is_empty() && found.iter().all(|unit| unit.form == Form::Bare);
        if is_prose && outline.report() == Report::Fault {
            found.clear();
        }
    }
    found.retain(|unit| unit.form != Form::Bare || OBLIGATION.is_match(&unit.text));
    found
}

/// The criteria in a definition of done. That counts only if it is about this ticket, and is not
/// the team's standing list.
fn definition_of_done(outline: &Outline<'_>) -> Vec<Unit> {
    let mut found = listed(outline, Role::DefinitionOfDone);
    let standing = found.iter().filter(|unit| PROCESS.is_match(&unit.text)).count();
    if standing * 2 > found.len() {
        found.clear();
    }
    found
}

fn checklist(outline: &Outline<'_>) -> Vec<Unit> {
    let is_boilerplate = |unit: &&Unit| PLEDGE.is_match(&unit.text) || PROCESS.is_match(&unit.text);
    let mut found = Vec::new();
    for lines in outline.passages(&[Role::Prose]) {
        let mut boxes = unit::split(&lines);
        boxes.retain(|unit| unit.form == Form::Checkbox && is_written(unit));
        let texts = Vec::from_iter(boxes.iter().map(|unit| unit.text.as_str()));
        let is_from_template = boxes::are_from_template(&lines, &texts)
            || boxes::may_be_from_template(&texts) && outline.report() == Report::Fault;
        if !is_from_template {
            found.extend(boxes);
        }
    }
    if found.iter().filter(is_boilerplate).count() * 2 >= found.len() {
        found.clear();
    }
    found.retain(|unit| !PLEDGE.is_match(&unit.text));
    found
}

fn table(outline: &Outline<'_>) -> Vec<Unit> {
    let mut found = written(outline, &[Role::Prose]);
    found.retain(|unit| unit.columns.iter().any(|column| OUTCOME_COLUMN.is_match(column)));
    found
}

fn fault(outline: &Outline<'_>) -> Vec<Unit> {
    let text = || Criterion::text_for_fault(&outline.ticket.title);
    Vec::from_iter((outline.report() == Report::Fault).then(|| Unit::new(Form::Bare, text())))
}

fn request(outline: &Outline<'_>) -> Vec<Unit> {
    let text = || Criterion::text_for_request(&outline.ticket.title);
    Vec::from_iter((outline.report() == Report::Request).then(|| Unit::new(Form::Bare, text())))
}

/// What the sections of `role` list. Beside a list, a bare line introduces it or remarks on it.
fn listed(outline: &Outline<'_>, role: Role) -> Vec<Unit> {
    let mut found = units(outline, &[role]);
    if found.iter().any(|unit| unit.form != Form::Bare) {
        found.retain(|unit| unit.form != Form::Bare);
    }
    found.retain(is_written);
    found
}

fn written(outline: &Outline<'_>, roles: &[Role]) -> Vec<Unit> {
    units(outline, roles).into_iter().filter(is_written).collect()
}

fn units(outline: &Outline<'_>, roles: &[Role]) -> Vec<Unit> {
    outline.passages(roles).flat_map(|lines| unit::split(&lines)).collect()
}

fn is_written(unit: &Unit) -> bool {
    let is_introduction = unit.form == Form::Bare && unit.text.ends_with(':');
    let is_courtesy = unit.text.ends_with('?') && without_courtesy(&unit.text).trim().is_empty();
    !is_introduction
        && !is_courtesy
        && !is_placeholder(&unit.text)
        && !scenario::is_template(&unit.text)
}

/// Whether nothing is left of a line but, at most, a remark on why it was struck out.
fn is_withdrawn(line: &Line) -> bool {
    let is_remark =
        line.text.starts_with(['(', '-', '–', '—', '→']) || WITHDRAWAL.is_match(&line.text);
    line.text.is_empty() || line.after_struck && is_remark
}
