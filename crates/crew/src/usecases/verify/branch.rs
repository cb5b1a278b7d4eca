//! Finds the change that `verify` judges, and the settings that it goes by.

use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_ci::CiJob;
use pitcrew_matrix_loop::BranchChange;
use pitcrew_sandbox::{BranchSpan, Git, Snapshots, Tree, real_path};

use super::request::VerifyRequest;
use crate::error::Error;
use crate::runtime::settings;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// The branch that is checked out, or the one that a CI job is about.
pub(super) struct Branch {
    git: Git,
    pub(super) tree: Tree,
    span: BranchSpan,
    /// The content of the base as it is now. The settings come from there, and not from the commit at
    /// which the branch left it, since an author could choose an old one with looser rules.
    pub(super) rules_tree: String,
    pub(super) settings: Settings,
    /// Whether work that is not committed counts. In CI it is what earlier steps have left.
    has_uncommitted: bool,
    /// The files that `verify` itself reads and writes, which are no part of the change.
    own_files: Vec<RepoPath>,
}

impl Branch {
    pub(super) fn find(
        workspace: &Workspace,
        request: &VerifyRequest,
        job: Option<&CiJob>,
    ) -> Result<Self, Error> {
        let git = workspace.git().storing_nothing()?;
        let tree = workspace.repo.here().clone();
        let open = || Snapshots::new(git.clone(), tree.clone());
        let named = request.base.as_deref().map(str::trim).filter(|it| !it.is_empty());
        let (span, rules_tree) = match job {
            Some(job) => span_in_ci(workspace, &open, job, named)?,
            None => {
                let span = span_here(workspace, &open()?, named)?;
                (span.clone(), span.base_tree)
            }
        };
        let mut settings = settings_in(&open()?, &rules_tree, &span.base_name)?;
        settings.is_approved_for_ci = job.is_some();

        let outputs = request.files.iter().map(|(_, path)| path).chain(&request.parts);
        let own_files =
            outputs.chain(&request.html).filter_map(|path| inside(&tree, path)).collect();
        Ok(Self {
            git,
            tree,
            span,
            rules_tree,
            settings,
            has_uncommitted: job.is_none(),
            own_files,
        })
    }

    pub(super) fn snapshots(&self) -> Result<Snapshots, Error> {
        Ok(Snapshots::new(self.git.clone(), self.tree.clone())?)
    }

    /// Whether the branch's newest commit has the file `path`.
    pub(super) fn has_committed(&self, path: &str) -> Result<bool, Error> {
        Ok(self.snapshots()?.bytes(&self.span.head_tree, path).is_some())
    }

    pub(super) fn change(&self) -> Result<BranchChange, Error> {
        let span = self.span.clone();
        Ok(match self.has_uncommitted {
            true => BranchChange::with_uncommitted(self.snapshots()?, span, &self.own_files)?,
            false => BranchChange::committed(self.snapshots()?, span),
        })
    }
}

/// The span from the base that is `named`, or from that of the sandbox, or from the one that the
/// default branch's settings name, or else from the default branch.
fn span_here(
    workspace: &Workspace,
    snapshots: &Snapshots,
    named: Option<&str>,
) -> Result<BranchSpan, Error> {
    if let Some(base) = named.or(workspace.repo.sandbox().map(|it| it.base.as_str())) {
        return Ok(snapshots.branch_span(Some(base), "HEAD")?);
    }
    let span = snapshots.branch_span(None, "HEAD")?;
    match settings_in(snapshots, &span.base_tree, &span.base_name)?.layout().base {
        Some(base) => Ok(snapshots.branch_span(Some(&base), "HEAD")?),
        None => Ok(span),
    }
}

/// The span of the commit that `job` is about, and the tree that has its rules. A CI system clones
/// as little as it can, so what is missing is fetched.
fn span_in_ci(
    workspace: &Workspace,
    open: &dyn Fn() -> Result<Snapshots, pitcrew_sandbox::Error>,
    job: &CiJob,
    named: Option<&str>,
) -> Result<(BranchSpan, String), Error> {
    let snapshots = open()?;
    let head = job.head_commit.as_deref().unwrap_or("HEAD");
    // A test merge has the newest commit of the base, which the event may lag behind.
    let merged_into = match &snapshots.parents()[..] {
        [base, merged] if merged == head => Some(base.clone()),
        _ => None,
    };
    let base_commit = merged_into.or(job.base_commit.clone()).filter(|_| named.is_none());
    let is_commit = |name: &&str| name.len() >= 40 && name.chars().all(|c| c.is_ascii_hexdigit());
    let commits = [job.head_commit.as_deref(), base_commit.as_deref(), named.filter(is_commit)];
    let commits: Vec<_> = commits.into_iter().flatten().collect();
    let branch = named.or(job.base_branch.as_deref()).filter(|name| !is_commit(name));

    let span_from = |snapshots: &Snapshots, base| snapshots.branch_span(base, head);
    let base = base_commit.as_deref().or(named).or(branch);
    let is_whole = !snapshots.is_shallow() && commits.iter().all(|it| snapshots.has_commit(it));
    let branches = workspace.branches();
    let fetch = |branch: Option<&str>| {
        branches.fetch_history(
            &commits,
            branch.map(|it| branches.on_remote(it)).transpose()?.as_deref(),
        )
    };
    let fetched = match is_whole && span_from(&snapshots, branch.or(base)).is_ok() {
        true => Ok(()),
        // A base such as `HEAD~3` is no branch of the remote, and needs only the history.
        false => fetch(branch).or_else(|error| fetch(None).and(Err(error))),
    };

    let snapshots = open()?;
    let mut span = span_from(&snapshots, base).map_err(|error| match fetched {
        Err(cause) => {
            Error::NoHistory { cause: Box::new(cause), advice: job.full_history_advice() }
        }
        Ok(()) => error.into(),
    })?;
    let newest =
        branch.filter(|_| job.pull.is_some()).and_then(|it| span_from(&snapshots, Some(it)).ok());
    let rules_tree = newest.as_ref().unwrap_or(&span).base_tree.clone();
    if let Some(name) = named.or(branch) {
        name.clone_into(&mut span.base_name);
    }
    Ok((span, rules_tree))
}

fn settings_in(snapshots: &Snapshots, tree: &str, base_name: &str) -> Result<Settings, Error> {
    let text = snapshots.read(tree, settings::FILE).unwrap_or_default();
    let path = format!("{base_name}:{}", settings::FILE).into();
    Settings::parse(&text).map_err(|cause| Error::Settings { path, cause })
}

/// `path` from the top of `tree`, if it lies in there.
fn inside(tree: &Tree, path: &Path) -> Option<RepoPath> {
    RepoPath::new(real_path(&std::path::absolute(path).ok()?).strip_prefix(tree.path()).ok()?)
}
