//! `verify`: judges any branch, in any checkout or in CI. It stores nothing in the repository.

mod branch;
mod ci;
mod host;
pub(crate) mod request;
mod ticket;
pub(crate) mod verified;

use std::fs;
use std::path::PathBuf;

use pitcrew_ci::CiJob;
use pitcrew_matrix_loop::{Part, PartWritten, Shard, Verification, VerifyRules};

use self::branch::Branch;
use self::host::VerifyHost;
use self::request::VerifyRequest;
use self::verified::Verified;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::confined;
use crate::runtime::workspace::Workspace;

/// Judges the branch, and writes the files that `request` asks for.
pub(crate) async fn verify(
    workspace: &Workspace,
    backends: &Backends,
    request: VerifyRequest,
) -> Result<Verified, Error> {
    let workspace = &workspace.unrecorded();
    let job = ci::job(workspace, &request)?;
    let branch = find_branch(workspace, &request, job.as_ref()).await?;
    let mut rules = rules(backends, &branch, &request);
    let mut warnings = branch.settings.warnings.clone();
    let ticket = ticket::find(workspace, backends, &request, &branch, job.as_ref(), &mut warnings);
    if let Some((key, criteria)) = ticket.await? {
        rules.ticket = Some(key);
        rules.criteria = criteria;
    }

    let mut verification = judge(workspace, backends, branch, rules, request.parts.clone()).await?;
    verification.warnings.splice(..0, warnings);
    if let Some(job) = &job {
        ci::waive(workspace, backends, job, &mut verification).await;
    }
    if request.comment {
        ci::comment(workspace, backends, job.as_ref(), &mut verification).await;
    }
    let verified = Verified::new(verification, job);
    verified.write(&request.files)?;
    Ok(verified)
}

/// Runs one `shard` of the branch's suite, and writes what a later join needs to `part`.
pub(crate) async fn run_shard(
    workspace: &Workspace,
    backends: &Backends,
    mut request: VerifyRequest,
    shard: Shard,
    part: PathBuf,
) -> Result<PartWritten, Error> {
    let workspace = &workspace.unrecorded();
    request.parts = vec![part.clone()];
    let job = ci::job(workspace, &request)?;
    let branch = find_branch(workspace, &request, job.as_ref()).await?;
    let rules = rules(backends, &branch, &request);
    let backends = backends.clone();
    confined::cancellable(workspace, move |workspace, cancelled| {
        let host = VerifyHost::new(workspace, &backends, &branch, cancelled)?;
        Ok(pitcrew_matrix_loop::run_shard(&host, &branch.change()?, &rules, shard, &part)?)
    })
    .await
}

async fn find_branch(
    workspace: &Workspace,
    request: &VerifyRequest,
    job: Option<&CiJob>,
) -> Result<Branch, Error> {
    let request = request.clone();
    let job = job.cloned();
    workspace.blocking(move |workspace| Branch::find(workspace, &request, job.as_ref())).await
}

fn rules(backends: &Backends, branch: &Branch, request: &VerifyRequest) -> VerifyRules {
    let mut rules = branch.settings.verify_rules();
    rules.blocks_doubts = request.strict;
    rules.ci_paths = backends.ci_paths();
    rules
}

async fn judge(
    workspace: &Workspace,
    backends: &Backends,
    branch: Branch,
    rules: VerifyRules,
    parts: Vec<PathBuf>,
) -> Result<Verification, Error> {
    let backends = backends.clone();
    confined::cancellable(workspace, move |workspace, cancelled| {
        let parts = read_parts(parts)?;
        let host = VerifyHost::new(workspace, &backends, &branch, cancelled)?;
        let mut verification =
            pitcrew_matrix_loop::verify(&host, &branch.change()?, &rules, parts)?;
        verification.warnings.extend(host.warning);
        Ok(verification)
    })
    .await
}

/// The parts at `paths`. A folder stands for the JSON files in it, and in the folders in it.
fn read_parts(paths: Vec<PathBuf>) -> Result<Vec<Part>, Error> {
    let inside = |path: PathBuf| match fs::read_dir(&path) {
        Ok(entries) => Vec::from_iter(entries.flatten().map(|entry| entry.path())),
        Err(_) => vec![path],
    };
    let mut parts = Vec::new();
    for path in paths {
        let mut files: Vec<_> = inside(path.clone()).into_iter().flat_map(inside).collect();
        files.retain(|file| *file == path || file.extension().is_some_and(|it| it == "json"));
        if files.is_empty() {
            return Err(Error::NoParts(path));
        }
        for file in files {
            parts.push(Part::read(&file)?);
        }
    }
    Ok(parts)
}
