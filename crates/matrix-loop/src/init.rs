//! The `init` step, which writes a bundle and a store for an idea.

use std::collections::BTreeMap;
use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{RepoPath, TreeId, displayed_by, template};
use pitcrew_sandbox::Edit;
use serde::Serialize;
use serde_json::{Value, json};

use crate::bundle::blueprint::{self, DEFAULT_QUALITY};
use crate::draft::scope::likely_paths;
use crate::error::Error;
use crate::file_names::{
    BUNDLE_ACCEPTANCE, BUNDLE_BLUEPRINT, BUNDLE_CHECKSUMS, BUNDLE_LOCK, BUNDLE_MANIFEST,
    BUNDLE_ROOTS, CONTROL_FILES,
};
use crate::goal::{checked_goal, title};
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::paths::EVERYTHING;
use crate::store::Blueprint;
use crate::{change, ids, plan};

const QUALITIES: &[&str] = &["starter", DEFAULT_QUALITY, "production", "enterprise"];
const FILES: &[(&str, &str)] = &[
    (BUNDLE_BLUEPRINT, template!("bundle/blueprint.yaml")),
    (BUNDLE_LOCK, template!("bundle/lock.yaml")),
    ("MATRIX_TASKS.md", template!("bundle/tasks.md")),
    ("MATRIX_ALLOWED_CHANGES.md", template!("bundle/allowed.md")),
    (BUNDLE_ACCEPTANCE, template!("bundle/acceptance.md")),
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

pub(crate) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    idea: &str,
    quality: Option<&str>,
    name: Option<&str>,
) -> Result<Initialized, Error> {
    let LoopLocation { snapshots, store, .. } = location;
    let quality = quality.unwrap_or(DEFAULT_QUALITY).to_lowercase();
    if !QUALITIES.contains(&quality.as_str()) {
        return Err(Error::Quality(quality));
    }
    let ours = CONTROL_FILES.iter().chain(&[".mb", BUNDLE_CHECKSUMS, BUNDLE_MANIFEST]);
    if let Some(taken) = ours.map(|name| location.path().join(name)).find(|path| path.exists()) {
        return Err(Error::Exists(taken));
    }
    let mut blueprint = blueprint::of_idea(&checked_goal(idea)?, &quality);
    blueprint.name = name.map_or(blueprint.name, title);
    blueprint.allowed_change_roots =
        roots(idea, &snapshots.files(&change::snapshot(location, ledger)?)?);
    blueprint.tasks[0].allowed_files.clone_from(&blueprint.allowed_change_roots);
    blueprint.required_files = FILES.iter().map(|(name, _)| (*name).to_owned()).collect();

    let mut files = contents(&blueprint);
    files.retain(|name, _| location.path().join(name).symlink_metadata().is_err());
    files.insert(BUNDLE_MANIFEST, format!("{:#}\n", manifest(&blueprint, &files)));
    files.insert(BUNDLE_CHECKSUMS, ids::checksums(&files));
    for (name, content) in &files {
        store.write_file(name, content)?;
    }
    plan::start_store(store, ledger, &blueprint)?;
    // The bundle's files go into an earlier baseline, or they would count as the coder's change.
    if let Some(baseline) = &ledger.baseline {
        let now = change::snapshot(location, ledger)?;
        let edited =
            snapshots.edited(baseline, files.keys().map(|name| (*name, Edit::From(&now))))?;
        change::move_baseline(snapshots, ledger, TreeId::new(edited))?;
    }
    ledger.save(location)?;
    Ok(Initialized {
        status: "ok",
        path: location.path().to_owned(),
        stack: blueprint.stack.into_values().flatten().filter(|it| it != "none").collect(),
        build_id: blueprint.blueprint_id,
        files: files.into_keys().map(str::to_owned).collect(),
        next_tool: "matrix_plan_batch",
    })
}

/// A bundle's usual folders, and those in which the project's `files` have code already.
fn roots(idea: &str, files: &[RepoPath]) -> Vec<String> {
    let mut existing = likely_paths(idea, &[], files);
    existing.retain(|it| it != EVERYTHING && !BUNDLE_ROOTS.contains(&it.as_str()));
    BUNDLE_ROOTS.iter().map(|root| (*root).to_owned()).chain(existing).collect()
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
    let context = context! { yaml => value(&yaml), control_files => value(&CONTROL_FILES), now, ..value(blueprint) };
    FILES
        .iter()
        .map(|(name, source)| (*name, render(source, context.clone()).trim_end().to_owned() + "\n"))
        .collect()
}

fn manifest(blueprint: &Blueprint, files: &BTreeMap<&str, String>) -> Value {
    let immutable = [BUNDLE_BLUEPRINT, BUNDLE_LOCK];
    let contract: String =
        immutable.iter().map(|name| format!("{name}\0{}\0", files[name])).collect();
    let entry = |(name, content): (&&str, &String)| {
        let kind = if CONTROL_FILES.contains(name) { "control" } else { "doc" };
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
