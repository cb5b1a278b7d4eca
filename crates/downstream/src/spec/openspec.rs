//! Reads a `spec.md` of OpenSpec. Each scenario is a criterion, unless its requirement is being
//! removed or only renamed.

use std::path::Path;

use pitcrew_agent_core::Line;

use super::items::{append, join, sections};

pub(super) fn criteria(_: &Path, lines: &[Line]) -> Option<Vec<String>> {
    let mut is_openspec = false;
    let mut is_wanted = true;
    let mut found = Vec::new();
    for section in sections(lines) {
        let heading = section.heading.to_lowercase();
        match heading.split_once(':').map_or(heading.as_str(), |(label, _)| label) {
            "removed requirements" | "renamed requirements" => {
                is_openspec = true;
                is_wanted = false;
            }
            "added requirements" | "modified requirements" => {
                is_openspec = true;
                is_wanted = true;
            }
            "requirement" => is_openspec = true,
            "scenario" if is_wanted && is_openspec => {
                let name = section.heading.split_once(':').map_or("", |(_, name)| name);
                let mut text = name.trim().to_owned();
                append(&mut text, ": ", &join(section.lines));
                found.push(text.trim_end().to_owned());
            }
            _ => is_wanted |= section.level <= 2,
        }
    }
    // A spec that only removes has no criteria, and none must be looked for in its prose.
    (is_openspec && (!found.is_empty() || !is_wanted)).then_some(found)
}
