//! The loop's public face. Each method hands on to the module of its step.

use pitcrew_agent_core::{Criterion, TreeId};
use pitcrew_storage::Lock;

use crate::allow::{self, AllowRequest, Allowed};
use crate::check::{self, CheckRequest};
use crate::commit::{self, CommitRequest, Committed};
use crate::contract::ContractSettings;
use crate::error::Error;
use crate::host::Host;
use crate::init::{self, Initialized};
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::plan::{self, Planned};
use crate::progress::{self, Progress};
use crate::prompt::{self, Prompt, PromptRequest};
use crate::proposal::{self, Proposal};
use crate::publish::{self, PublishRequest, Published};
use crate::repair::{self, Repair, RepairRequest};
use crate::summary::{self, CheckSummary};
use crate::verdict::Verdict;
use crate::{change, widen};

/// The loop of one working tree. It holds a lock while it lives, so that two servers take turns.
pub struct BuildLoop<'h> {
    host: &'h dyn Host,
    location: LoopLocation,
    ledger: Ledger,
    _lock: Lock,
}

impl<'h> BuildLoop<'h> {
    /// Waits for the lock of `location`, and reads its ledger.
    pub fn open(location: LoopLocation, host: &'h dyn Host) -> Result<Self, Error> {
        let lock = Lock::acquire(&location.state.join("matrix.lock"))?;
        let ledger = Ledger::load(&location.state)?;
        Ok(Self { host, location, ledger, _lock: lock })
    }

    /// Writes a bundle and a store for `idea`. No file is overwritten.
    pub fn init(
        &mut self,
        idea: &str,
        quality: Option<&str>,
        name: Option<&str>,
    ) -> Result<Initialized, Error> {
        init::run(&self.location, &mut self.ledger, idea, quality, name)
    }

    /// Plans the next batch.
    pub fn plan(&mut self, goal: &str) -> Result<Planned, Error> {
        plan::next_batch(&self.location, &mut self.ledger, self.host, goal)
    }

    /// Plans a ticket as the first batch, or brings that batch up to date with the ticket and the
    /// settings.
    pub fn plan_ticket(
        &mut self,
        words: &str,
        criteria: Vec<Criterion>,
        settings: ContractSettings,
    ) -> Result<Planned, Error> {
        let ci_paths = self.host.ci_paths();
        plan::ticket(&self.location, &mut self.ledger, words, criteria, settings, ci_paths)
    }

    /// Takes a ticket's criteria as they are now. Evidence for criteria in other words becomes
    /// stale.
    pub fn set_criteria(&mut self, criteria: Vec<Criterion>) {
        self.ledger.criteria = criteria;
    }

    /// Writes a batch's prompt, and puts its gist in the coder's helper file.
    pub fn prompt(&mut self, request: &PromptRequest) -> Result<Prompt, Error> {
        prompt::run(&self.location, &mut self.ledger, self.host, request)
    }

    /// Judges the present files against a batch's contract.
    pub fn check(&mut self, request: &CheckRequest) -> Result<Verdict, Error> {
        check::run(&self.location, &mut self.ledger, self.host, request)
    }

    /// Takes one file into scope, as a check's `widen` does.
    pub fn widen_to(&mut self, path: &str, reason: &str) -> Result<(), Error> {
        widen::run(&self.location, &mut self.ledger, self.host, path, reason)
    }

    /// Asks for the last check's findings to be fixed. The batch stays the same.
    pub fn repair(&mut self, request: &RepairRequest) -> Result<Repair, Error> {
        repair::run(&self.location, &mut self.ledger, self.host, request)
    }

    /// Makes exceptions that last as long as the present change. Only a person may ask for this,
    /// so no tool may call it.
    pub fn allow(&mut self, request: &AllowRequest) -> Result<Allowed, Error> {
        allow::run(&self.location, &mut self.ledger, self.host, request)
    }

    /// Commits exactly what passed the last check. The same content again gives the same commit.
    pub fn commit(&mut self, request: &CommitRequest) -> Result<Committed, Error> {
        commit::run(&self.location, &mut self.ledger, self.host, request)
    }

    /// Writes a commit's archive, or says what would happen. Nothing goes over the network.
    pub fn publish(&self, request: &PublishRequest) -> Result<Published, Error> {
        publish::run(&self.location, &self.ledger, request)
    }

    /// The newest commit, if the sandbox holds exactly that and its evidence is about the present
    /// criteria. If a Matrix commit is `wanted`, it must be that one.
    pub fn proposal(&self, wanted: Option<&str>) -> Result<Proposal, Error> {
        proposal::of_newest_commit(&self.location, &self.ledger, wanted)
    }

    /// How far the ticket has come.
    pub fn progress(&self) -> Result<Progress, Error> {
        progress::read(&self.location, &self.ledger)
    }

    /// The two snapshots that the change lies between: its base, and the present files.
    pub fn span(&self) -> Result<[String; 2], Error> {
        change::refuse_if_interrupted(&self.location)?;
        let base = change::base(&self.location, &self.ledger)?;
        Ok([base, change::snapshot(&self.location, &self.ledger)?].map(String::from))
    }

    /// The findings of the last check, if that was of `tree`. Otherwise a new check is made, if
    /// `may_run` is set and the working tree holds `tree`.
    pub fn check_summary(
        &mut self,
        tree: &TreeId,
        may_run: bool,
    ) -> Result<Option<CheckSummary>, Error> {
        summary::of_tree(&self.location, &mut self.ledger, self.host, tree, may_run)
    }

    /// The released name of [`check_summary`](Self::check_summary).
    #[doc(hidden)]
    pub fn standing(&mut self, tree: &str, may_run: bool) -> Result<Option<CheckSummary>, Error> {
        self.check_summary(&TreeId::new(tree), may_run)
    }
}
