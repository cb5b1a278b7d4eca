//! What `verify` judges, and by which rules.

use pitcrew_agent_core::{Criterion, RepoPath, TicketKey, TreeId};
use pitcrew_evidence::ProofRules;
use pitcrew_sandbox::{BranchSpan, Edit, Snapshots};

use crate::error::Error;
use crate::issue::Issue;

/// The change of one branch.
pub struct BranchChange {
    pub(super) snapshots: Snapshots,
    pub(super) span: BranchSpan,
    pub(super) base: TreeId,
    pub(super) head: TreeId,
}

/// What a change is held to. None of it may come from the change itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyRules {
    /// The check commands, in place of those that the manifests suggest.
    pub commands: Option<Vec<String>>,
    /// The team's settings for evidence.
    pub proof: ProofRules,
    /// Whether a doubt blocks.
    pub blocks_doubts: bool,
    /// The change's ticket, if it has one.
    pub ticket: Option<TicketKey>,
    /// The file or folder of the project that the ticket was read from, if it was.
    pub ticket_path: Option<String>,
    /// That ticket's criteria.
    pub criteria: Vec<Criterion>,
    /// The files and folders that define the forge's CI. A folder ends in `/`.
    pub ci_paths: Vec<String>,
}

/// A person's decision that some findings shall not block.
#[derive(Clone, Debug)]
pub struct Waiver {
    covered: Option<String>,
    pub(super) origin: String,
}

impl BranchChange {
    /// The commits of `span`.
    pub fn committed(snapshots: Snapshots, span: BranchSpan) -> Self {
        let base = TreeId::new(&span.fork_tree);
        let head = TreeId::new(&span.head_tree);
        Self { snapshots, span, base, head }
    }

    /// The commits of `span` with the work that is not committed, apart from the files `left_out`.
    pub fn with_uncommitted(
        snapshots: Snapshots,
        span: BranchSpan,
        left_out: &[RepoPath],
    ) -> Result<Self, Error> {
        if let Some(operation) = snapshots.interrupted(None)? {
            let remedy = format!("Finish it, or run `git {operation} --abort`.");
            return Err(Error::Interrupted { operation, remedy });
        }
        let edits = left_out.iter().map(|path| (path.as_str(), Edit::From(&span.head_tree)));
        let head = TreeId::new(snapshots.edited(&snapshots.take()?, edits)?);
        Ok(Self { head, ..Self::committed(snapshots, span) })
    }

    /// The commit whose content is exactly the change's, unless some work is not committed.
    pub(super) fn commit(&self) -> Option<&str> {
        (self.head.as_str() == self.span.head_tree).then_some(&self.span.head_commit)
    }
}

impl Waiver {
    /// A waiver of the findings that have `covered` as their rule or id, or else of all. `origin`
    /// tells a reviewer who made it, and how.
    pub fn new(covered: Option<&str>, origin: String) -> Self {
        Self { covered: covered.map(str::to_owned), origin }
    }

    pub(super) fn covers(&self, issue: &Issue) -> bool {
        let names = |it: &String| {
            it.eq_ignore_ascii_case(&issue.id) || it.eq_ignore_ascii_case(&issue.finding.rule)
        };
        self.covered.as_ref().is_none_or(names)
    }
}
