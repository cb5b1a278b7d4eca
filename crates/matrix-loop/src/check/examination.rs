//! What the parts of a check are given, and what they add their results to.

use pitcrew_agent_core::{ChangeSet, RepoPath, Severity, TreeId};
use pitcrew_evidence::{ChangedTest, Details, Doubt, Evidence, Failure, TrialRun, Untested};

use super::last_check::LastCheck;
use crate::contract::Contract;
use crate::exceptions::Exceptions;
use crate::host::Host;
use crate::issue::Issue;
use crate::location::LoopLocation;
use crate::trials::HostTrials;
use crate::verdict::CommandResult;

/// What stays the same for the whole of one check.
#[derive(Clone, Copy)]
pub(super) struct CheckContext<'a> {
    pub(super) location: &'a LoopLocation,
    pub(super) host: &'a dyn Host,
    pub(super) contract: &'a Contract,
    pub(super) base: &'a TreeId,
    pub(super) last: &'a LastCheck,
}

/// All that was found out about one snapshot.
#[derive(Default)]
pub(super) struct Examination {
    pub(super) tree: TreeId,
    pub(super) change: ChangeSet,
    pub(super) issues: Vec<Issue>,
    pub(super) commands: Vec<CommandResult>,
    /// The run of each command that had something to check, in the order of `commands`.
    pub(super) runs: Vec<(String, TrialRun)>,
    /// What the sandbox had beyond the snapshot before the commands ran.
    pub(super) local_files: Vec<RepoPath>,
    /// The commands' runs in a fresh clone, if those were needed.
    pub(super) fresh_runs: Vec<(String, TrialRun)>,
    pub(super) evidence: Vec<Evidence>,
    pub(super) tests: Vec<ChangedTest>,
    pub(super) details: Details,
    pub(super) doubts: Vec<Doubt>,
    pub(super) untested: Vec<Untested>,
    pub(super) mutants_tried: usize,
    pub(super) known_failures: Vec<Failure>,
    pub(super) flaky_tests: Vec<Failure>,
    pub(super) warnings: Vec<String>,
    /// Whether the check ended when the tests that failed before had failed again.
    pub(super) is_retry: bool,
}

impl<'a> CheckContext<'a> {
    /// The trials of the change whose content is `head`.
    pub(super) fn trials(&'a self, head: &'a TreeId) -> HostTrials<'a> {
        HostTrials::new(&self.host, self.location, head)
    }
}

impl Examination {
    /// Why no command is to be run, if there is a reason.
    pub(super) fn reason_to_run_nothing(&self, exceptions: &Exceptions) -> Option<&'static str> {
        let rejects = |issue: &Issue| {
            issue.finding.severity == Severity::Critical && !exceptions.waives(issue)
        };
        if self.issues.iter().any(rejects) {
            Some("the change is rejected")
        } else {
            self.change.is_empty().then_some("nothing has changed")
        }
    }
}
