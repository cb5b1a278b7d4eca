//! Cuts a passage into the items that a reader would count as separate criteria.

use pitcrew_agent_core::text::{clip, one_line};
use pitcrew_agent_core::{Line, LineKind};

use super::boxes::is_header;
use super::scenario::{self, Head, Step};
use super::{FILE, is_placeholder, is_withdrawn};
use crate::words::Words;

/// Editors wrap near 80 columns, so a much shorter line was ended on purpose.
const WRAPPED_LINE: usize = 60;
/// How much of a code block inside a criterion is kept. The plan shows the ticket's whole text too.
const MAX_CODE: usize = 200;

static UNFINISHED: Words = Words::anywhere(FILE, "unfinished");
static ID_COLUMN: Words = Words::whole(FILE, "id-column");

/// One top-level item with all that belongs to it.
pub(super) struct Unit {
    pub(super) form: Form,
    pub(super) number: Option<u32>,
    pub(super) text: String,
    /// The names of its table's columns.
    pub(super) columns: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Numbered,
    Scenario,
    Checkbox,
    Bullet,
    Row,
    Bare,
}

impl Unit {
    pub(super) fn new(form: Form, text: String) -> Self {
        Self { form, number: None, text, columns: Vec::new() }
    }
}

pub(super) fn split(mut lines: &[&Line]) -> Vec<Unit> {
    let mut units = Vec::new();
    let mut columns: &[String] = &[];
    while let Some(&first) = lines.first() {
        let head = Head::of(first);
        if head.is_none()
            && Step::of(&first.text).is_none()
            && is_header(first, lines.get(1).copied())
        {
            lines = &lines[1..];
            continue;
        }
        let (form, length) = match (&first.kind, head, scenario::length(lines)) {
            (LineKind::Row { .. }, ..) => (Form::Row, 1),
            (_, Some(Head::Number(_)), _) => (Form::Numbered, headed_length(lines)),
            (_, Some(_), _) => (Form::Scenario, headed_length(lines)),
            (_, None, Some(length)) => (Form::Scenario, length),
            (LineKind::Item { checked: Some(_), .. }, ..) => (Form::Checkbox, item_length(lines)),
            (LineKind::Item { .. }, ..) => (Form::Bullet, item_length(lines)),
            _ => (Form::Bare, sentence_length(lines)),
        };
        let (own, rest) = lines.split_at(length);
        lines = rest;
        match (&first.kind, head) {
            (LineKind::Row { header: true, cells }, _) => columns = cells,
            (LineKind::Row { cells, .. }, _) => units.push(row(columns, cells)),
            (_, Some(Head::Preamble)) => {}
            (_, Some(Head::Number(prefix))) => units.push(numbered(&join(own), prefix)),
            // `Scenario: ...` with no steps is how some people say "situation".
            _ if head.is_some()
                && own.len() == 1
                && !matches!(first.kind, LineKind::Item { .. }) =>
            {
                units.push(Unit::new(Form::Bare, join(own)));
            }
            _ if is_withdrawn(first) => units.push(Unit::new(form, String::new())),
            _ => units.push(Unit::new(form, join(own))),
        }
    }
    units
}

/// The parts of a unit that counts on one line: `1) this 2) that`.
pub(super) fn enumerated(unit: &Unit) -> Option<Vec<Unit>> {
    let mut rest = unit.text.trim_start_matches("1) ");
    let mut parts = Vec::new();
    while let Some((part, after)) = rest.split_once(&format!(" {}) ", parts.len() + 2)) {
        parts.push(part);
        rest = after;
    }
    let is_list = !parts.is_empty() && !parts[0].contains(['(', ')']);
    let part = |text: &str| Unit::new(Form::Bullet, text.trim_end_matches([',', ';']).to_owned());
    is_list.then(|| parts.into_iter().chain([rest]).map(part).collect())
}

/// `lines` as one line, with semicolons between what were items.
pub(super) fn join(lines: &[&Line]) -> String {
    let mut joined = String::new();
    for line in lines.iter().filter(|line| !line.text.is_empty()) {
        if !joined.is_empty() {
            let is_listed = matches!(line.kind, LineKind::Item { .. } | LineKind::Row { .. });
            let is_apart = is_listed
                && Step::of(&line.text).is_none()
                && !joined.ends_with([':', '.', ',', ';']);
            joined += if is_apart { "; " } else { " " };
        }
        match line.kind {
            LineKind::Code(_) => {
                joined += &format!("`{}`", clip(&one_line(&line.text.replace('`', "'")), MAX_CODE))
            }
            _ => joined += &line.text,
        }
    }
    joined
}

fn numbered(text: &str, prefix: usize) -> Unit {
    let (id, text) = text.split_at(prefix);
    let mut numbers = id.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let text = text.trim_start_matches([' ', ':', '.', ';', ')', ']', '-', '–', '—']).to_owned();
    let number = numbers.next_back().and_then(|digits| digits.parse::<u16>().ok());
    Unit { number: number.map(u32::from), ..Unit::new(Form::Numbered, text) }
}

fn row(columns: &[String], cells: &[String]) -> Unit {
    let column = |index: usize| columns.get(index).map_or("", String::as_str);
    let said = cells
        .iter()
        .enumerate()
        .filter(|&(index, cell)| !ID_COLUMN.is_match(column(index)) && !cell.is_empty());
    let said: Vec<(&str, &str)> =
        said.map(|(index, cell)| (column(index), cell.as_str())).collect();
    let phrase = |&(name, cell): &(&str, &str)| match name {
        _ if name.is_empty() || said.len() == 1 => cell.to_owned(),
        _ if Step::of(name).is_some() => format!("{name} {cell}"),
        _ => format!("{name}: {cell}"),
    };
    let is_unfilled = said.iter().all(|(_, cell)| is_placeholder(cell));
    let text = if is_unfilled {
        String::new()
    } else {
        said.iter().map(phrase).collect::<Vec<_>>().join("; ")
    };
    Unit { columns: columns.to_vec(), ..Unit::new(Form::Row, text) }
}

fn item_length(lines: &[&Line]) -> usize {
    let first = lines[0];
    length_while(lines, |previous, line| match line.kind {
        _ if line.depth > first.depth => true,
        LineKind::Wrapped => Head::of(line).is_none() && !line.text.starts_with("--- "),
        LineKind::Code(_) => true,
        LineKind::Row { header, .. } => {
            !header && previous.kind != first.kind || previous.text.ends_with(':')
        }
        _ => false,
    })
}

/// How many lines belong to a head: its steps and examples, and the list below it unless the head
/// is itself an item.
fn headed_length(lines: &[&Line]) -> usize {
    let first = lines[0];
    let is_item = matches!(first.kind, LineKind::Item { .. });
    let is_title = matches!(first.kind, LineKind::Heading(_))
        || !is_item && first.is_bold()
        || matches!(Head::of(first), Some(Head::Number(prefix)) if first.text.len() <= prefix + 1);
    length_while(lines, |previous, line| match (Head::of(line), &line.kind) {
        _ if is_item && line.depth > first.depth => true,
        (Some(Head::Scenario), _) => {
            std::ptr::eq(previous, first) && matches!(Head::of(first), Some(Head::Number(_)))
        }
        (Some(_), _) => false,
        _ if Step::of(&line.text).is_some() => true,
        (None, LineKind::Item { .. }) => !is_item,
        (None, LineKind::Paragraph) => is_title || line.depth > 0 || line.text.ends_with(':'),
        (None, _) => true,
    })
}

/// A bare line, with the lines that an editor wrapped it into.
fn sentence_length(lines: &[&Line]) -> usize {
    length_while(lines, |previous, line| {
        let is_unfinished = previous.text.ends_with(',')
            || UNFINISHED.is_match(&previous.text)
            || previous.text.len() > WRAPPED_LINE && !previous.text.ends_with(['.', '!', '?']);
        let runs_on = is_unfinished && !line.text.starts_with(char::is_uppercase);
        matches!(line.kind, LineKind::Code(_)) || line.kind == LineKind::Wrapped && runs_on
    })
}

/// One more than the number of lines after the first that belong, each judged with the one before.
fn length_while(lines: &[&Line], belongs: impl Fn(&Line, &Line) -> bool) -> usize {
    1 + lines.windows(2).take_while(|pair| belongs(pair[0], pair[1])).count()
}
