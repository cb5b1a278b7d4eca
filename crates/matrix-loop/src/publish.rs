//! A commit as an archive that someone else can verify.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use pitcrew_agent_core::{displayed_by, text};
use serde::Serialize;
use serde_json::Value;

use crate::contract::bundle::CONTROL_FILES;
use crate::store::Manifest;
use crate::{BuildLoop, Error, ids};

const BUNDLE: &str = "bundle";

/// What [`BuildLoop::publish`] is asked for. The default is a dry run for MatrixHub.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PublishRequest {
    /// The Matrix commit's id, if not the newest.
    pub commit: Option<String>,
    /// Where to.
    pub target: Option<String>,
    /// Whether to do it.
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
    /// Whether it is for a pull request, which is made from a [`Proposal`](crate::Proposal).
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

impl BuildLoop<'_> {
    /// Writes a commit's archive, or says what would happen. Nothing goes over the network.
    pub fn publish(&self, request: &PublishRequest) -> Result<Published, Error> {
        request.validate()?;
        let target = request.target();
        self.store.project()?;
        let mut manifests = self.store.manifests()?;
        let manifest = match given(&request.commit) {
            Some(id) => manifests
                .into_iter()
                .find(|it| it.commit_ref == id)
                .ok_or(Error::UnknownCommit(id))?,
            None => manifests.pop().ok_or(Error::NoCommit)?,
        };
        let (id, name) = (&manifest.commit_ref, manifest.companion("releases", "tar.gz"));
        let files = (target == BUNDLE).then(|| self.contents(&manifest)).transpose()?;
        let (artifact_path, message) = match files {
            Some(files) if request.for_real => {
                let archive = archive(&files).map_err(|cause| pitcrew_storage::Error::Write {
                    path: self.store.path(&name),
                    cause,
                })?;
                (
                    Some(self.store.write_file(&name, archive)?),
                    format!("Wrote the patch, contract, reports and checksums of {id}."),
                )
            }
            Some(_) => (
                None,
                format!(
                    "Dry run: {id} would be written to {}. Turn `dry_run` off (`--no-dry-run`) to do it.",
                    self.store.path(&name).display()
                ),
            ),
            None if self.ticket.is_some() && given(&request.target).is_none() => (
                None,
                format!(
                    "Dry run: {id} is ready. Give the target `pr` for its pull request, or `bundle` for an archive."
                ),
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

    fn contents(&self, manifest: &Manifest) -> Result<BTreeMap<String, Vec<u8>>, Error> {
        let known =
            self.ledger.commits.iter().find(|it| it.manifest.commit_ref == manifest.commit_ref);
        let read = |name: String| {
            let is_ours = |content: &Vec<u8>| {
                known
                    .and_then(|it| it.digests.get(&name))
                    .is_none_or(|digest| *digest == ids::sha256(content))
            };
            self.store
                .bytes(&name)
                .ok()
                .filter(is_ours)
                .ok_or_else(|| Error::NoPatch(manifest.commit_ref.clone()))
        };
        let (patch, report) =
            (manifest.companion("patches", "patch"), manifest.companion("reports", "json"));
        let mut files = BTreeMap::from([
            ("change.patch".to_owned(), read(patch)?),
            ("reports/manifest.json".to_owned(), read(manifest.file())?),
        ]);
        files
            .insert("reports/commit.json".to_owned(), read(manifest.companion("commits", "json"))?);
        let report: Value = read(report.clone()).and_then(|_| self.store.read(&report))?;
        for (name, part) in
            [("contract/contract.json", "contract"), ("reports/check.json", "check")]
        {
            files.insert(name.to_owned(), format!("{:#}\n", report[part]).into());
        }
        let base = self.base().ok();
        let snapshots = || known.map(|it| &it.snapshot).into_iter().chain(&base);
        files.extend(CONTROL_FILES.iter().filter_map(|name| {
            Some((
                format!("contract/{name}"),
                snapshots().find_map(|it| self.snapshots.bytes(it, name))?,
            ))
        }));
        let checksums: String = files
            .iter()
            .map(|(name, content)| format!("{}  {name}\n", ids::sha256(content)))
            .collect();
        files.insert("checksums.txt".to_owned(), checksums.into());
        Ok(files)
    }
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
