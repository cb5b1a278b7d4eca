//! From an idea to a bundle, with no stack that the idea does not ask for.

use std::collections::BTreeMap;
use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{displayed_by, template, text};
use serde::Serialize;
use serde_json::{Value, json};

use crate::adopt::CHECKSUMS;
use crate::contract::bundle::{self, Bundle, STACKS, wanted_words};
use crate::contract::{EVERYTHING, surroundings};
use crate::plan::{checked_goal, title};
use crate::store::{Blueprint, Task};
use crate::{BuildLoop, Error, ids};

const QUALITIES: &[&str] = &["starter", "standard", "production", "enterprise"];
const LAYERS: &[&str] = &["frontend", "backend", "worker", "database", "auth", "deploy"];
const MAX_SLUG_CHARS: usize = 60;
const FILES: &[(&str, &str)] = &[
    (bundle::BLUEPRINT, template!("bundle/blueprint.yaml")),
    (bundle::LOCK, template!("bundle/lock.yaml")),
    ("MATRIX_TASKS.md", template!("bundle/tasks.md")),
    ("MATRIX_ALLOWED_CHANGES.md", template!("bundle/allowed.md")),
    (bundle::ACCEPTANCE, template!("bundle/acceptance.md")),
    ("MATRIX_VALIDATION.md", template!("bundle/validation.md")),
    ("README.md", template!("bundle/readme.md")),
];

/// A bundle that has just been written.
#[derive(Debug, Serialize)]
pub struct Initialized {
    status: &'static str,
    build_id: String,
    path: PathBuf,
    stack: Vec<String>,
    files: Vec<String>,
    next_tool: &'static str,
}

displayed_by!(Initialized, "initialized.txt");

impl BuildLoop<'_> {
    /// Writes a bundle and a store for `idea`. No file is overwritten.
    pub fn init(
        &mut self,
        idea: &str,
        quality: Option<&str>,
        name: Option<&str>,
    ) -> Result<Initialized, Error> {
        let quality = quality.map_or_else(|| QUALITIES[1].to_owned(), str::to_lowercase);
        if !QUALITIES.contains(&quality.as_str()) {
            return Err(Error::Quality(quality));
        }
        let ours =
            bundle::CONTROL_FILES.iter().chain(&[".mb", CHECKSUMS, "artifacts/manifest.json"]);
        if let Some(taken) = ours.map(|name| self.path().join(name)).find(|path| path.exists()) {
            return Err(Error::Exists(taken));
        }
        let mut blueprint = Blueprint::of_idea(&checked_goal(idea)?, &quality);
        blueprint.name = name.map_or(blueprint.name, title);
        let existing = surroundings(idea, &[], &self.snapshots.files(&self.snapshot()?)?);
        let roots = bundle::ROOTS.iter().map(|root| (*root).to_owned());
        blueprint.allowed_change_roots = roots
            .chain(
                existing
                    .into_iter()
                    .filter(|it| it != EVERYTHING && !bundle::ROOTS.contains(&it.as_str())),
            )
            .collect();
        blueprint.tasks[0].allowed_files.clone_from(&blueprint.allowed_change_roots);
        blueprint.required_files = FILES.iter().map(|(name, _)| (*name).to_owned()).collect();

        let mut files = contents(&blueprint);
        files.retain(|name, _| self.path().join(name).symlink_metadata().is_err());
        files.insert("artifacts/manifest.json", format!("{:#}\n", manifest(&blueprint, &files)));
        files.insert(
            CHECKSUMS,
            files
                .iter()
                .map(|(name, content)| format!("{}  {name}\n", ids::sha256(content)))
                .collect(),
        );
        files
            .iter()
            .try_for_each(|(name, content)| self.store.write_file(name, content).map(drop))?;
        self.found(&blueprint)?;
        if let Some(baseline) = self.ledger.baseline.clone() {
            let now = self.snapshot()?;
            self.move_baseline(self.snapshots.edited(
                &baseline,
                files.keys().map(|name| (*name, pitcrew_sandbox::Edit::From(&now))),
            )?)?;
        }
        self.save()?;
        Ok(Initialized {
            status: "ok",
            path: self.path().to_owned(),
            stack: blueprint.stack.into_values().flatten().filter(|it| it != "none").collect(),
            build_id: blueprint.blueprint_id,
            files: files.into_keys().map(str::to_owned).collect(),
            next_tool: "matrix_plan_batch",
        })
    }
}

impl Blueprint {
    pub(crate) fn of_idea(idea: &str, quality: &str) -> Self {
        let (name, idea) = (title(idea), text::one_line(idea));
        let (candidate_id, words) = (ids::candidate(&idea, quality), wanted_words(&idea).concat());
        let asked = |layer: &str| {
            STACKS.iter().find(|(_, names, it, _)| {
                *it == layer && names.iter().any(|name| words.iter().any(|it| it == name))
            })
        };
        let slug = name.to_lowercase();
        let slug: Vec<&str> =
            slug.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        Self {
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
                    (
                        (*layer).to_owned(),
                        Some(asked(layer).map_or("none", |stack| stack.0).to_owned()),
                    )
                })
                .collect(),
            forbidden_changes: [bundle::BLUEPRINT, bundle::LOCK, ".github/workflows/"]
                .map(str::to_owned)
                .into(),
            tasks: vec![Task {
                task_id: "TASK-001".to_owned(),
                title: name.clone(),
                ..Task::default()
            }],
            standards_lock_ref: bundle::LOCK.to_owned(),
            name,
            idea,
            ..Self::default()
        }
    }

    pub(crate) fn of_bundle(bundle: Bundle) -> Self {
        let mut blueprint =
            Self::of_idea(&bundle.goal, bundle.quality_level.as_deref().unwrap_or(QUALITIES[1]));
        blueprint.stack.extend(bundle.allowed_stack);
        Self {
            blueprint_id: bundle.blueprint_id,
            name: bundle.name.unwrap_or(blueprint.name),
            required_files: bundle.required_files,
            allowed_change_roots: bundle::ROOTS.iter().map(|root| (*root).to_owned()).collect(),
            acceptance_commands: bundle.commands,
            ..blueprint
        }
    }
}

fn contents(blueprint: &Blueprint) -> BTreeMap<&'static str, String> {
    let stack: BTreeMap<_, _> =
        blueprint.stack.iter().filter(|(_, name)| name.as_deref() != Some("none")).collect();
    // JSON is YAML, and keeps an idea's colons and quotes as text.
    let yaml = json!({"goal": blueprint.idea, "name": blueprint.name, "stack": stack, "roots": blueprint.allowed_change_roots});
    let yaml: BTreeMap<_, _> = yaml
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key, value.to_string()))
        .collect();
    let now = jiff::Timestamp::now().strftime("%FT%TZ").to_string();
    let context = context! { yaml => value(&yaml), control_files => value(&bundle::CONTROL_FILES), now, ..value(blueprint) };
    FILES
        .iter()
        .map(|(name, source)| (*name, render(source, context.clone()).trim_end().to_owned() + "\n"))
        .collect()
}

fn manifest(blueprint: &Blueprint, files: &BTreeMap<&str, String>) -> Value {
    let immutable = [bundle::BLUEPRINT, bundle::LOCK];
    let contract: String =
        immutable.iter().map(|name| format!("{name}\0{}\0", files[name])).collect();
    let entry = |(name, content): (&&str, &String)| {
        let kind = if bundle::CONTROL_FILES.contains(name) { "control" } else { "doc" };
        json!({"path": name, "kind": kind, "digest": format!("sha256:{}", ids::sha256(content)), "size_bytes": content.len()})
    };
    json!({
        "schema_version": "1.0",
        "blueprint_id": blueprint.blueprint_id,
        "slug": blueprint.slug,
        "version": "1.0.0",
        "contract_hash": format!("sha256:{}", ids::sha256(contract)),
        "immutable_files": immutable,
        "sbom_ref": null,
        "files": Vec::from_iter(files.iter().map(entry)),
    })
}
