//! A ticket's lines, each with the role of the section it stands in.

use std::cell::OnceCell;

use pitcrew_agent_core::{Document, Line, LineKind, Ticket};

use crate::criteria::{self, Step};
use crate::label::{INFORMAL, Label, Role};
use crate::report::Report;
use crate::words::Words;

static BUG: Words = Words::anywhere(include_str!("../words/sections.txt"), "bug");

pub(crate) struct Outline<'a> {
    pub(crate) ticket: &'a Ticket,
    pub(crate) entries: Vec<Entry>,
    /// Whether its type, labels or sections call it a bug.
    pub(crate) is_bug: bool,
    /// What its description amounts to, whatever criteria it lists.
    report: OnceCell<Report>,
}

pub(crate) struct Entry {
    pub(crate) line: Line,
    pub(crate) role: Role,
    /// Whether the line names a section rather than says something.
    pub(crate) is_label: bool,
}

struct Section {
    rank: usize,
    role: Role,
    has_content: bool,
    /// Whether it is divided by labels of its own rank, as when all of them are bold lines.
    has_groups: bool,
}

impl<'a> Outline<'a> {
    pub(crate) fn of(ticket: &'a Ticket) -> Self {
        let lines = unfence(&ticket.body);
        let mut walk = Walk::default();
        for (index, line) in lines.iter().enumerate() {
            walk.step(line, lines.get(index + 1));
        }
        let entries = walk.entries;
        let tag = ticket.title.split([']', ':']).next().filter(|tag| tag.len() < 16);
        let mut names = ticket.labels.iter().chain(&ticket.kind).map(String::as_str).chain(tag);
        let is_bug = names.any(|name| BUG.is_match(name))
            || ticket.kind.is_none() && entries.iter().any(|entry| entry.role == Role::Steps);
        Self { ticket, entries, is_bug, report: OnceCell::new() }
    }

    /// Most tickets list their criteria, so this is worked out only when it is needed.
    pub(crate) fn report(&self) -> Report {
        *self.report.get_or_init(|| Report::of(self.ticket, &self.entries, self.is_bug))
    }

    /// The stretches of content whose role is one of `roles`, divided at every label.
    pub(crate) fn passages(&self, roles: &[Role]) -> impl Iterator<Item = Vec<&Line>> {
        self.entries
            .chunk_by(|a, b| a.role == b.role && a.is_label == b.is_label)
            .filter(|run| !run[0].is_label && roles.contains(&run[0].role))
            .map(|run| run.iter().map(|entry| &entry.line).collect())
    }
}

#[derive(Default)]
struct Walk {
    open: Vec<Section>,
    entries: Vec<Entry>,
}

impl Walk {
    fn step(&mut self, line: &Line, next: Option<&Line>) {
        // A section that a list item opened holds only what is nested in that item.
        self.open.retain(|section| section.rank <= INFORMAL + line.depth);
        if line.kind == LineKind::Rule {
            return self.rule(next);
        }
        match Label::of(line, next).filter(|label| !self.is_content(line, label)) {
            Some(label) => self.label(line, &label, next),
            None => self.content(line.clone()),
        }
    }

    /// Whether a line that looks like a label is part of a criterion: `AC1`, a bold `Given`, or the
    /// `Expected: 404` of a list of cases.
    fn is_content(&self, line: &Line, label: &Label<'_>) -> bool {
        let is_in_criteria = self.role() == Role::Criteria;
        let is_clause =
            matches!(label.role, Some(Role::Steps | Role::Expected)) && !label.rest.is_empty();
        let is_item =
            label.rank > INFORMAL && !matches!(label.role, Some(Role::Criteria | Role::Questions));
        let is_step =
            label.role.is_none() && label.rank == INFORMAL && Step::of(&line.text).is_some();
        is_step
            || criteria::is_head(line)
                && (is_in_criteria || label.role.is_none() || label.rank == INFORMAL)
            || is_in_criteria && (is_clause || is_item)
    }

    fn label(&mut self, line: &Line, label: &Label<'_>, next: Option<&Line>) {
        let starts_list = next.is_some_and(|next| {
            matches!(next.kind, LineKind::Item { .. } | LineKind::Row { .. })
                || Step::of(&next.text).is_some()
        });
        let is_group = label.role.is_none() && starts_list;
        match self.open.last_mut() {
            Some(section)
                if is_group
                    && section.rank == INFORMAL
                    && (section.has_groups || !section.has_content) =>
            {
                section.has_groups = true;
            }
            // `Note: ...` is an aside of one line.
            _ if !label.rest.is_empty()
                && label.rank == INFORMAL
                && matches!(label.role, Some(Role::Aside | Role::Design | Role::Prose)) =>
            {
                let role = label.role.unwrap_or(Role::Aside);
                return self.entries.push(Entry { line: line.clone(), role, is_label: false });
            }
            _ => self.open(label),
        }
        self.entries.push(Entry { line: line.clone(), role: self.role(), is_label: true });
        if !label.rest.is_empty() {
            let mut first =
                Document::from_markdown(label.rest).lines().first().unwrap_or(line).clone();
            if !matches!(first.kind, LineKind::Item { .. }) {
                first.kind = LineKind::Item { ordered: false, checked: None };
                label.rest.clone_into(&mut first.text);
            }
            if label.rest.ends_with(':') {
                first.kind = LineKind::Paragraph;
            }
            self.content_after_label(first, next);
        }
    }

    /// The first item may stand on the label's line. It is of a kind with the lines that follow.
    fn content_after_label(&mut self, mut first: Line, next: Option<&Line>) {
        if !next.is_some_and(|next| matches!(next.kind, LineKind::Item { .. })) {
            first.kind = LineKind::Paragraph;
        }
        self.content(first);
    }

    fn open(&mut self, label: &Label<'_>) {
        self.open.retain(|section| section.rank < label.rank);
        let role = match (self.role(), label.role) {
            (
                _,
                Some(
                    role
                    @ (Role::Criteria | Role::Aside | Role::Questions | Role::DefinitionOfDone),
                ),
            ) => role,
            // Under the criteria, "Functional requirements" or "Design" names a group of them.
            (Role::Criteria, Some(Role::Prose)) if label.rank == INFORMAL => Role::Prose,
            (parent @ Role::Criteria, _) | (parent, None) => parent,
            (_, Some(role)) => role,
        };
        self.open.push(Section { rank: label.rank, role, has_content: false, has_groups: false });
    }

    /// A rule ends every section, unless it only underlines a label or divides scenarios.
    fn rule(&mut self, next: Option<&Line>) {
        let divides = next.is_some_and(|next| {
            matches!(next.kind, LineKind::Heading(_))
                || criteria::is_head(next)
                || Step::of(&next.text).is_some()
        });
        if !divides && self.open.last().is_some_and(|section| section.has_content) {
            self.open.clear();
        }
    }

    fn content(&mut self, line: Line) {
        if let Some(section) = self.open.last_mut() {
            section.has_content = true;
        }
        self.entries.push(Entry { line, role: self.role(), is_label: false });
    }

    fn role(&self) -> Role {
        self.open.last().map_or(Role::Prose, |section| section.role)
    }
}

/// The lines of `body`, with code blocks that hold scenarios or a checklist read as text.
fn unfence(body: &Document) -> Vec<Line> {
    let mut lines = Vec::new();
    for line in body.lines() {
        let LineKind::Code(language) = &line.kind else {
            lines.push(line.clone());
            continue;
        };
        let code = || line.text.lines().map(str::trim);
        let is_text =
            ["", "text", "txt", "md", "markdown", "none", "plain"].contains(&language.as_str());
        let has_step = |step: Step| code().any(|code| Step::of(code) == Some(step));
        let is_gherkin = ["gherkin", "feature", "cucumber"].contains(&language.as_str())
            || is_text && has_step(Step::Then) && (has_step(Step::Given) || has_step(Step::When));
        let follows_criteria_label = || {
            let label = lines.last().and_then(|last| Label::of(last, None));
            label.is_some_and(|label| label.role == Some(Role::Criteria))
        };
        if is_gherkin {
            let steps = code().filter(|code| !code.is_empty() && !code.starts_with(['#', '@']));
            lines.extend(steps.map(|text| {
                let mut step = line.clone();
                step.kind =
                    if text.starts_with('|') { LineKind::Wrapped } else { LineKind::Paragraph };
                step.text = pitcrew_agent_core::text::one_line(text.trim_start_matches(['-', '*']));
                step
            }));
        } else if is_text && follows_criteria_label() {
            lines.extend_from_slice(Document::from_markdown(&line.text).lines());
        } else {
            lines.push(line.clone());
        }
    }
    lines
}
