//! Reads the `requirements.md` or `bugfix.md` of Kiro. Each numbered statement is a criterion.

use std::path::Path;

use pitcrew_agent_core::{Line, LineKind};

use super::files::has_name;
use super::items::{Section, after_label, items, sections};

const LABEL: &str = "acceptance criteria";
/// The sections of a bugfix that say what must hold. Its "Current Behavior" describes the fault.
const WANTED_BEHAVIOUR: &[&str] = &["expected behavio", "unchanged behavio"];

pub(super) fn criteria(path: &Path, lines: &[Line]) -> Option<Vec<String>> {
    let found: Vec<String> = if has_name(path, "bugfix.md") {
        let is_wanted = |section: &Section<'_>| {
            WANTED_BEHAVIOUR.iter().any(|name| section.heading.to_lowercase().contains(name))
        };
        sections(lines).filter(is_wanted).flat_map(|section| items(section.lines)).collect()
    } else if has_name(path, "requirements.md") {
        let named = Vec::from_iter(sections(lines).flat_map(|section| labelled(&section)));
        if named.is_empty() {
            sections(lines).flat_map(|it| numbered(&it)).collect()
        } else {
            named
        }
    } else {
        Vec::new()
    };
    (!found.is_empty()).then_some(found)
}

fn labelled(section: &Section<'_>) -> Vec<String> {
    match section.heading.to_lowercase().contains(LABEL) {
        true => items(section.lines),
        false => after_label(section.lines, LABEL).map(items).unwrap_or_default(),
    }
}

/// In another language the headings have other words, but the criteria are still the numbered list
/// under a heading of the fourth level.
fn numbered(section: &Section<'_>) -> Vec<String> {
    let is_numbered = |line: &Line| matches!(line.kind, LineKind::Item { ordered: true, .. });
    match section.level == 4 && section.lines.iter().any(is_numbered) {
        true => items(section.lines),
        false => Vec::new(),
    }
}
