//! Reads the `spec.md` of spec-kit. Each acceptance scenario of each user story is a criterion.

use std::path::Path;

use pitcrew_agent_core::Line;

use super::files::has_name;
use super::items::{Section, after_label, items, sections};

const LABEL: &str = "acceptance scenario";

pub(super) fn criteria(path: &Path, lines: &[Line]) -> Option<Vec<String>> {
    let mut found = Vec::from_iter(sections(lines).flat_map(|section| scenarios(&section)));
    if found.is_empty() && has_name(path, "spec.md") {
        // A spec in another language often keeps the English keywords, and not the label.
        found = items(lines);
        found.retain(|item| item.to_lowercase().starts_with("given"));
    }
    if found.is_empty() {
        found = items(lines).iter().filter_map(|item| requirement(item)).collect();
    }
    (!found.is_empty()).then_some(found)
}

fn scenarios(section: &Section<'_>) -> Vec<String> {
    // Older templates have one heading for all scenarios, and newer ones a label in each story.
    match section.heading.to_lowercase().starts_with(LABEL) {
        true => items(section.lines),
        false => after_label(section.lines, LABEL).map(items).unwrap_or_default(),
    }
}

/// What follows the id in `FR-001: The system MUST ...`.
fn requirement(item: &str) -> Option<String> {
    let (id, text) = item.split_once(':')?;
    let is_id = id.to_uppercase().starts_with("FR-") && !id.contains(' ');
    is_id.then(|| text.trim().to_owned())
}
