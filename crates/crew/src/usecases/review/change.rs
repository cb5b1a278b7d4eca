//! The change under review: from git where its commits can be had, and else from the forge's diff.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::{ChangeSet, FileChange, Finding, TreeId};
use pitcrew_downstream::ForgeFacts;
use pitcrew_downstream::forge::{Patch, Pull};
use pitcrew_evidence::linked_in;
use pitcrew_matrix_loop::{CheckSummary, Evidence};
use pitcrew_sandbox::{Sandboxes, Snapshots};

use super::gaps;
use super::subject::ReviewSubject;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::confined;
use crate::runtime::confined::Cancelled;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::services::ProjectForge;
use crate::runtime::workspace::Workspace;

/// A file's lines up to a hunk are filled in, so a hunk may start no further down than this.
const MAX_LINE: usize = 200_000;

#[derive(Default)]
pub(super) struct Change {
    pub(super) reviewed: String,
    pub(super) files: ChangeSet,
    /// The findings that need no settings. They are looked for while the services are still to answer.
    pub(super) findings: Vec<Finding>,
    /// By file, the lines that the forge takes a comment on.
    pub(super) commentable: BTreeMap<String, BTreeSet<usize>>,
    /// What a check of the same content has found, if there is a sandbox.
    pub(super) check: Option<CheckSummary>,
    pub(super) gaps: Vec<String>,
}

pub(super) async fn read(
    workspace: &Workspace,
    backends: &Backends,
    subject: &ReviewSubject,
    remote: Option<(&ProjectForge, &Pull)>,
) -> Result<Change, Error> {
    let facts = remote.map_or(&ForgeFacts::PLAIN, |(forge, _)| &forge.facts);
    let local = confined::cancellable(workspace, {
        let backends = backends.clone();
        let subject = subject.clone();
        let facts = facts.clone();
        move |workspace, cancelled| from_git(workspace, &backends, &subject, &facts, cancelled)
    });
    let Some((forge, pull)) = remote else { return local.await };
    let (mut change, patches) = match tokio::join!(local, forge.diff(pull)) {
        (Ok(change), Ok(patches)) => (change, patches),
        (Ok(mut change), Err(error)) => {
            change.gaps.push(format!("no finding can be put on its line: {error}"));
            (change, Vec::new())
        }
        (Err(error), Ok(patches)) => {
            let mut gaps = vec![format!("only the diff was read, and not whole files: {error}")];
            gaps.extend(
                (patches.len() >= facts.max_listed_files)
                    .then(|| format!("only {} files were listed", facts.max_listed_files)),
            );
            (
                Change { gaps, ..Change::of(patches.iter().filter_map(file_from_patch).collect()) },
                patches,
            )
        }
        (Err(_), Err(error)) => return Err(error.into()),
    };
    let lines = |patch: &Patch| {
        Some((patch.to.as_ref()?.to_string(), patch.lines('+').map(|(line, ..)| line).collect()))
    };
    change.commentable = patches.iter().filter_map(lines).collect();
    change.reviewed = format!("pull request #{} at {:.10}", pull.number, pull.head);
    Ok(change)
}

fn from_git(
    workspace: &Workspace,
    backends: &Backends,
    subject: &ReviewSubject,
    facts: &ForgeFacts,
    cancelled: Cancelled,
) -> Result<Change, Error> {
    let snapshots = Snapshots::new(workspace.git(), workspace.repo.checkout().clone())?;
    let sandbox =
        subject.key.as_ref().map(|key| workspace.worktrees().find(key)).transpose()?.flatten();
    let host = sandbox
        .as_ref()
        .map(|_| LoopHost::new(workspace, backends, subject.key.as_ref(), cancelled))
        .transpose()?;
    let mut build_loop = host.as_ref().map(LoopHost::open).transpose()?;
    let (reviewed, span) = match (&subject.pull, sandbox.zip(build_loop.as_ref())) {
        (Some(pull), _) => (String::new(), Some(span_of_pull(workspace, facts, pull, &snapshots)?)),
        (None, Some((sandbox, open))) => {
            (format!("{} against {}", sandbox.branch, sandbox.base), Some(open.span()?))
        }
        (None, None) => span_of_branch(workspace, subject, &snapshots)?,
    };
    let Some([base, tree]) = span else { return Ok(Change { reviewed, ..Change::default() }) };
    let mut change = Change { reviewed, ..Change::of(snapshots.changes(&base, &tree)?) };

    if let Some(open) = &mut build_loop {
        let is_fork = subject.pull.as_ref().is_some_and(|pull| pull.is_fork);
        if subject.pull.is_some() && open.span()?[1] != tree {
            change.gaps.push("the sandbox differs from the pull request: pull what is new there, or publish what is new here".to_owned());
        }
        open.set_criteria(subject.criteria.clone());
        let may_run = !is_fork && !subject.criteria.is_empty() && !change.files.is_empty();
        change.check = gaps::or_gap(
            open.check_summary(&TreeId::new(&tree), may_run).map_err(Error::from),
            "the evidence",
            &mut change.gaps,
        );
    }
    Ok(change)
}

fn span_of_pull(
    workspace: &Workspace,
    facts: &ForgeFacts,
    pull: &Pull,
    snapshots: &Snapshots,
) -> Result<[String; 2], Error> {
    Ok(snapshots.span(&pull.base_commit, &pull.head).or_else(|_| {
        workspace.branches().fetch_with_base(&facts.ref_of(pull.number), &pull.base)?;
        snapshots.span(&pull.base_commit, &pull.head)
    })?)
}

/// A branch that is checked out is taken with what is not committed yet.
fn span_of_branch(
    workspace: &Workspace,
    subject: &ReviewSubject,
    snapshots: &Snapshots,
) -> Result<(String, Option<[String; 2]>), Error> {
    let layout = subject.settings.layout();
    let here = workspace.repo.here();
    let base = workspace.branches().base(&layout)?;
    let current = here.facts()?.branch.unwrap_or_else(|| "HEAD".to_owned());
    let branch =
        subject.key.as_ref().map(|key| workspace.branches().of(key, &layout)).transpose()?;
    match branch.map(|branch| (branch.tip, branch.name)) {
        Some((Some(tip), name)) if name != current => {
            Ok((format!("{name} against {base}"), Some(snapshots.span(&base, &tip)?)))
        }
        Some((None, name))
            if !subject.may_be_here || current == workspace.branches().on_remote(&base)? =>
        {
            Ok((format!("{name}, which does not exist yet"), None))
        }
        _ => {
            let here = Snapshots::new(workspace.git(), here.clone())?;
            let [fork, _] = here.span(&base, "HEAD")?;
            Ok((format!("{current} against {base}"), Some([fork, here.take()?])))
        }
    }
}

impl Change {
    fn of(files: ChangeSet) -> Self {
        Self { findings: pitcrew_checks::review(&files), files, ..Self::default() }
    }

    /// The evidence of the check. Without a check it is the tests that the change links to each
    /// criterion, which nobody has seen pass.
    pub(super) fn evidence(
        &self,
        ReviewSubject { key, criteria, .. }: &ReviewSubject,
    ) -> Vec<Evidence> {
        if let Some(check) = &self.check {
            return check.evidence.clone();
        }
        key.as_ref().map(|key| linked_in(&self.files, key, criteria)).unwrap_or_default()
    }
}

/// The file before and after, with blank lines for those that the patch does not show.
fn file_from_patch(patch: &Patch) -> Option<FileChange> {
    let text = |side: char| {
        let mut text = String::new();
        let mut next = 1;
        for (line, _, content) in patch.lines(side) {
            let gap = line.checked_sub(next).filter(|_| line <= MAX_LINE)?;
            text.extend([&"\n".repeat(gap), content, "\n"]);
            next = line + 1;
        }
        Some(text)
    };
    let texts = patch.hunks.as_ref().and(text('-').zip(text('+')));
    let is_unread = texts.is_none();
    let (before, after) = texts.unwrap_or_default();
    let path = patch.to.clone().or(patch.from.clone())?;
    let mut file = FileChange::new(
        path,
        patch.from.as_ref().and(Some(before)),
        patch.to.as_ref().and(Some(after)),
    );
    file.moved_from = patch.from.clone().filter(|from| *from != file.path);
    file.is_unread = is_unread;
    Some(file)
}
