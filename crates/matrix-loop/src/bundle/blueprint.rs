//! Makes the store's blueprint from an idea or from a bundle.

use pitcrew_agent_core::text;

use super::parse::Bundle;
use super::stacks::STACKS;
use crate::file_names::{BUNDLE_BLUEPRINT, BUNDLE_LOCK, BUNDLE_ROOTS};
use crate::goal::{title, wanted_words};
use crate::ids;
use crate::store::{Blueprint, Task};

pub(crate) const DEFAULT_QUALITY: &str = "standard";
const LAYERS: &[&str] = &["frontend", "backend", "worker", "database", "auth", "deploy"];
const MAX_SLUG_CHARS: usize = 60;

/// The blueprint for `idea`, with no stack that the idea does not ask for.
pub(crate) fn of_idea(idea: &str, quality: &str) -> Blueprint {
    let name = title(idea);
    let idea = text::one_line(idea);
    let candidate_id = ids::candidate(&idea, quality);
    let words = wanted_words(&idea).concat();
    let asked = |layer: &str| {
        STACKS.iter().find(|(_, names, it, _)| {
            *it == layer && names.iter().any(|name| words.iter().any(|it| it == name))
        })
    };
    let slug = name.to_lowercase();
    let slug: Vec<&str> =
        slug.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    Blueprint {
        blueprint_id: ids::blueprint(&idea, &candidate_id),
        candidate_id,
        slug: if slug.is_empty() {
            "project".to_owned()
        } else {
            slug.join("-").chars().take(MAX_SLUG_CHARS).collect()
        },
        quality_level: quality.to_owned(),
        stack: LAYERS
            .iter()
            .map(|layer| {
                ((*layer).to_owned(), Some(asked(layer).map_or("none", |stack| stack.0).to_owned()))
            })
            .collect(),
        forbidden_changes: [BUNDLE_BLUEPRINT, BUNDLE_LOCK, ".github/workflows/"]
            .map(str::to_owned)
            .into(),
        tasks: vec![Task {
            task_id: "TASK-001".to_owned(),
            title: name.clone(),
            ..Task::default()
        }],
        standards_lock_ref: BUNDLE_LOCK.to_owned(),
        name,
        idea,
        ..Blueprint::default()
    }
}

/// The blueprint of a bundle that exists already.
pub(crate) fn of_bundle(bundle: Bundle) -> Blueprint {
    let mut blueprint =
        of_idea(&bundle.goal, bundle.quality_level.as_deref().unwrap_or(DEFAULT_QUALITY));
    blueprint.stack.extend(bundle.allowed_stack);
    Blueprint {
        blueprint_id: bundle.blueprint_id,
        name: bundle.name.unwrap_or(blueprint.name),
        required_files: bundle.required_files,
        allowed_change_roots: BUNDLE_ROOTS.iter().map(|root| (*root).to_owned()).collect(),
        acceptance_commands: bundle.commands,
        ..blueprint
    }
}
