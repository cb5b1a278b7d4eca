//! Finding the acceptance criteria of a ticket.

mod scenario;
mod unit;

use pitcrew_agent_core::{Line, LineKind};

use self::unit::{Form, Unit};
use crate::label::Role;
use crate::outline::Outline;
use crate::words::{Words, trim_ornament};

pub(crate) use self::scenario::{Step, is_head};

const FILE: &str = include_str!("../../words/criteria.txt");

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

/// The criteria, from the first of these places that has any.
pub(crate) fn find(outline: &Outline<'_>) -> Vec<Draft> {
    if let Some(texts) = &outline.ticket.spec_criteria {
        let units = texts.iter().map(|text| Unit::new(Form::Bullet, text.clone()));
        return units.filter(is_written).map(|it| Draft { number: None, text: it.text }).collect();
    }
    let places: [fn(&Outline<'_>) -> Vec<Unit>; 7] = [
        named_section,
        scenarios,
        expected_result,
        requirements,
        definition_of_done,
        checklist,
        table,
    ];
    let units = places.iter().map(|place| place(outline)).find(|units| !units.is_empty());
    units.into_iter().flatten().map(|unit| Draft { number: unit.number, text: unit.text }).collect()
}

/// Whether `text` is what a template left, or says that there is nothing to say.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let words = trim_ornament(text);
    words.is_empty()
        || PLACEHOLDER.is_match(text)
        || PLACEHOLDER.is_match(words)
        || INSTRUCTION.is_match(words)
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
    let expected = section.or_else(sentence).filter(|_| is_reproducible);
    Vec::from_iter(expected.map(|text| Unit::new(Form::Bare, text)))
}

fn requirements(outline: &Outline<'_>) -> Vec<Unit> {
    let mut found = listed(outline, Role::Requirements);
    if found.is_empty() && !outline.is_bug {
        found = listed(outline, Role::Expected);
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
    let mut found = written(outline, &[Role::Prose]);
    found.retain(|unit| unit.form == Form::Checkbox);
    let is_boilerplate = |unit: &&Unit| PLEDGE.is_match(&unit.text) || PROCESS.is_match(&unit.text);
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
    !is_introduction && !is_placeholder(&unit.text) && !scenario::is_template(&unit.text)
}

/// Whether nothing is left of a line but, at most, a remark on why it was struck out.
fn is_withdrawn(line: &Line) -> bool {
    let is_remark =
        line.text.starts_with(['(', '-', '–', '—', '→']) || WITHDRAWAL.is_match(&line.text);
    line.text.is_empty() || line.after_struck && is_remark
}
