//! The `publish` step, which packs a commit into an archive that someone else can verify.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use pitcrew_agent_core::{displayed_by, text};
use serde::Serialize;
use serde_json::Value;

use crate::error::Error;
use crate::file_names::CONTROL_FILES;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::store::Manifest;
use crate::{change, ids};

const BUNDLE: &str = "bundle";

/// What to publish, and where. The default is a dry run for MatrixHub.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PublishRequest {
    /// The Matrix commit's id, if not the newest.
    pub commit: Option<String>,
    /// Where to publish it: `bundle` for an archive, or `pr` for a pull request.
    pub target: Option<String>,
    /// Whether to publish, and not only say what would happen.
    pub for_real: bool,
}

/// What was published, or would be.
#[derive(Debug, Serialize)]
pub struct Published {
    status: &'static str,
    dry_run: bool,
    matrix_commit_id: String,
    artifact_path: Option<PathBuf>,
    message: String,
    #[serde(flatten)]
    pull: Option<Value>,
}

displayed_by!(Published, "published.txt");

impl Published {
    /// The page of the pull request, if there is one.
    pub fn url(&self) -> Option<&str> {
        self.pull.as_ref()?["pr"]["url"].as_str()
    }

    pub(crate) fn of_pull(
        matrix_commit_id: String,
        dry_run: bool,
        message: String,
        pull: &impl Serialize,
    ) -> Self {
        Self {
            status: "ok",
            dry_run,
            matrix_commit_id,
            artifact_path: None,
            message,
            pull: Some(serde_json::json!(pull)),
        }
    }
}

impl PublishRequest {
    /// Whether it is for a pull request, which is made from a `Proposal`.
    pub fn is_for_pull_request(&self) -> bool {
        self.target() == "pr"
    }

    /// Refuses a target that cannot be reached, whatever the store holds.
    pub fn validate(&self) -> Result<(), Error> {
        match self.target() {
            target if self.for_real && target != BUNDLE => Err(Error::Target(target)),
            _ => Ok(()),
        }
    }

    fn target(&self) -> String {
        given(&self.target).map_or_else(|| "matrixhub".to_owned(), |it| it.to_lowercase())
    }
}

fn given(text: &Option<String>) -> Option<String> {
    text.as_deref().map(text::one_line).filter(|it| !it.is_empty())
}

pub(crate) fn run(
    location: &LoopLocation,
    ledger: &Ledger,
    request: &PublishRequest,
) -> Result<Published, Error> {
    let store = &location.store;
    request.validate()?;
    let target = request.target();
    store.project()?;
    let mut manifests = store.manifests()?;
    let manifest = match given(&request.commit) {
        Some(id) => {
            manifests.into_iter().find(|it| it.commit_ref == id).ok_or(Error::UnknownCommit(id))?
        }
        None => manifests.pop().ok_or(Error::NoCommit)?,
    };
    let id = &manifest.commit_ref;
    let name = manifest.companion("releases", "tar.gz");
    let files = (target == BUNDLE).then(|| contents(location, ledger, &manifest)).transpose()?;
    let (artifact_path, message) = match files {
        Some(files) if request.for_real => {
            let archive = archive(&files).map_err(|cause| pitcrew_storage::Error::Write {
                path: store.path(&name),
                cause,
            })?;
            (
                Some(store.write_file(&name, archive)?),
                format!("Wrote the patch, contract, reports and checksums of {id}."),
            )
        }
        Some(_) => (
            None,
            format!(
                "Dry run: {id} would be written to {}. Turn `dry_run` off (`--no-dry-run`) to do it.",
                store.path(&name).display()
            ),
        ),
        None if location.has_ticket() && given(&request.target).is_none() => (
            None,
            "Dry run: the commit is ready. Give the target `pr` for its pull request, or `bundle` for an archive.".to_owned(),
        ),
        None => (
            None,
            format!(
                "Dry run: {id} is ready, but pitcrew cannot send it to {target}. The target `bundle` writes an archive."
            ),
        ),
    };
    Ok(Published {
        status: "ok",
        dry_run: !request.for_real,
        matrix_commit_id: id.clone(),
        artifact_path,
        message,
        pull: None,
    })
}

/// The files of the archive. A patch or a report that was edited after the commit is refused.
fn contents(
    location: &LoopLocation,
    ledger: &Ledger,
    manifest: &Manifest,
) -> Result<BTreeMap<String, Vec<u8>>, Error> {
    let LoopLocation { snapshots, store, .. } = location;
    let known = ledger.commits.iter().find(|it| it.manifest.commit_ref == manifest.commit_ref);
    let read = |name: &str| {
        let digest = known.and_then(|it| it.digests.get(name));
        let is_intact = |content: &Vec<u8>| digest.is_none_or(|it| *it == ids::sha256(content));
        let content = store.bytes(name).ok().filter(is_intact);
        content.ok_or_else(|| Error::NoPatch(manifest.commit_ref.clone()))
    };
    let mut files = BTreeMap::from([
        ("change.patch".to_owned(), read(&manifest.companion("patches", "patch"))?),
        ("reports/manifest.json".to_owned(), read(&manifest.file())?),
        ("reports/commit.json".to_owned(), read(&manifest.companion("commits", "json"))?),
    ]);
    let report = manifest.companion("reports", "json");
    let report: Value = read(&report).and_then(|_| store.read(&report))?;
    for (name, part) in [("contract/contract.json", "contract"), ("reports/check.json", "check")] {
        files.insert(name.to_owned(), format!("{:#}\n", report[part]).into());
    }
    let base = change::base(location, ledger).ok();
    for name in CONTROL_FILES {
        let mut trees = known.map(|it| &it.snapshot).into_iter().chain(&base);
        if let Some(content) = trees.find_map(|tree| snapshots.bytes(tree, name)) {
            files.insert(format!("contract/{name}"), content);
        }
    }
    files.insert("checksums.txt".to_owned(), ids::checksums(&files).into());
    Ok(files)
}

/// The same files always give the same bytes.
fn archive(files: &BTreeMap<String, Vec<u8>>) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, &content[..])?;
    }
    archive.into_inner()?.finish()
}
