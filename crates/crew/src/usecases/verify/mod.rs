//! `verify`: judges any branch, in any checkout or in CI. It stores nothing in the repository.

mod branch;
mod ci;
mod host;
pub(crate) mod request;
mod ticket;
pub(crate) mod verified;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pitcrew_ci::CiJob;
use pitcrew_matrix_loop::{Part, PartWritten, Shard, Verification, VerifyRules};

use self::branch::Branch;
use self::host::VerifyHost;
use self::request::VerifyRequest;
use self::verified::Verified;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::guard::network;
use crate::runtime::workspace::Workspace;
use crate::runtime::{confined, evidence_page, ticket_state};

/// Judges the branch, and writes the files that `request` asks for.
pub(crate) async fn verify(
    workspace: &Workspace,
    backends: &Backends,
    request: VerifyRequest,
) -> Result<Verified, Error> {
    let running = ci::running_job(&request)?;
    let found = find_verdict(&workspace.unrecorded(), backends, &request, running.as_ref()).await;
    // An error may quote the checked code too.
    let (verification, page) = found.map_err(|error| match &running {
        Some(job) => Error::InCi(job.as_text(&error.to_string())),
        None => error,
    })?;
    let verified = Verified::new(verification, running);
    verified.write(&request.files, request.html.as_deref().zip(page))?;
    Ok(verified)
}

/// The verdict, and its evidence page if `request` asks for that.
async fn find_verdict(
    workspace: &Workspace,
    backends: &Backends,
    request: &VerifyRequest,
    running: Option<&CiJob>,
) -> Result<(Verification, Option<String>), Error> {
    let job = ci::if_about_here(workspace, running.cloned())?;
    let branch = find_branch(workspace, request, job.as_ref()).await?;
    let mut rules = rules(backends, &branch, request);
    let mut warnings = branch.settings.warnings.clone();
    warnings.extend((running.is_some() && job.is_none()).then(|| ci::OTHER_COMMIT.to_owned()));
    let ticket = ticket::find(workspace, backends, request, &branch, job.as_ref(), &mut warnings);
    if let Some(ticket) = ticket.await? {
        rules.criteria = ticket_state::peek_readiness(workspace, &ticket)?.criteria;
        rules.ticket = Some(ticket.key);
        rules.ticket_path = Some(ticket.origin);
    }

    let branch = Arc::new(branch);
    let parts = request.parts.clone();
    let mut verification = judge(workspace, backends, Arc::clone(&branch), rules, parts).await?;
    verification.warnings.splice(..0, warnings);
    verification.how_to_waive = Some(ci::HOW_TO_WAIVE.to_owned());
    if let Some(job) = &job {
        ci::waive(workspace, backends, job, &mut verification).await;
    }
    if request.comment {
        ci::comment(workspace, backends, job.as_ref(), &mut verification).await;
    }
    let trees = request.html.as_ref().map(|_| branch.snapshots()).transpose()?;
    let page =
        trees.map(|it| evidence_page::of_branch(&workspace.name(), &verification.explained(&it)));
    Ok((verification, page))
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
    // The shards that ran here before have left their parts beside this one.
    let beside = std::path::absolute(&part).ok().and_then(|it| fs::read_dir(it.parent()?).ok());
    let beside = beside.into_iter().flatten().flatten().map(|entry| entry.path());
    request.parts = beside.filter(|file| is_json(file) && Part::read(file).is_ok()).collect();
    let job = ci::if_about_here(workspace, ci::running_job(&request)?)?;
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
    rules.blocks_doubts |= request.strict;
    rules.ci_paths = backends.ci_paths();
    rules
}

async fn judge(
    workspace: &Workspace,
    backends: &Backends,
    branch: Arc<Branch>,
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
        verification.warnings.extend(network::warning(workspace, &backends, &branch.settings)?);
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
        files.retain(|file| *file == path || is_json(file));
        if files.is_empty() {
            return Err(Error::NoParts(path));
        }
        for file in files {
            parts.push(Part::read(&file)?);
        }
    }
    Ok(parts)
}

fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "json")
}
