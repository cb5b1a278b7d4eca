//! What the loop gets from the rest of pitcrew.

use std::path::PathBuf;

use pitcrew_agent_core::TicketKey;
use pitcrew_agent_core::text::CHARS_PER_TOKEN;
use pitcrew_checks::Patterns;
use pitcrew_matrix_loop::{
    BuildLoop, ContractSettings, Host, HostError, LoopLocation, Overview, TicketSandbox,
};
use pitcrew_sandbox::{Access, Git, RunOutput, Sandbox, Snapshots, Tree};
use pitcrew_scope::{Found, Scope};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::briefing::Briefing;
use crate::runtime::confined::{Cancelled, ConfinedShell, RunSpec};
use crate::runtime::guard::{grants, network};
use crate::runtime::rule_sources::RuleSources;
use crate::runtime::session::SandboxSession;
use crate::runtime::settings::Settings;
use crate::runtime::shared_install::SharedInstall;
use crate::runtime::workspace::Workspace;
use crate::runtime::{git_commit, install, rule_sources, search};

/// The loop's [`Host`].
pub(crate) struct LoopHost {
    workspace: Workspace,
    ci_paths: Vec<String>,
    settings: Settings,
    tree: Tree,
    shell: ConfinedShell,
    session: Option<SandboxSession>,
}

impl LoopHost {
    pub(crate) fn new(
        workspace: &Workspace,
        backends: &Backends,
        ticket: Option<&TicketKey>,
        cancelled: Cancelled,
    ) -> Result<Self, Error> {
        let open = |key: &TicketKey| {
            SandboxSession::open(workspace, backends, Some(key.as_str()), cancelled.clone())
        };
        let session = ticket.map(open).transpose()?;
        let tree =
            session.as_ref().map_or_else(|| workspace.repo.here().clone(), |it| it.sandbox.tree());
        let settings = workspace.settings()?;
        let shell = ConfinedShell::new(workspace, backends, ticket, &tree, &settings, cancelled);
        let ci_paths = backends.ci_paths();
        Ok(Self { workspace: workspace.clone(), ci_paths, settings, tree, shell, session })
    }

    /// A host for a caller that only looks at the loop or holds its lock. It can run no command.
    pub(crate) fn for_reading(
        workspace: &Workspace,
        ticket: Option<&TicketKey>,
    ) -> Result<Self, Error> {
        Self::new(workspace, &Backends::default(), ticket, Cancelled::default())
    }

    /// Opens the loop, once no other call holds its lock.
    pub(crate) fn open(&self) -> Result<BuildLoop<'_>, Error> {
        Ok(BuildLoop::open(self.location(self.workspace.git())?, self)?)
    }

    pub(crate) fn overview(&self) -> Result<Overview, Error> {
        Ok(Overview::of(self.location(self.workspace.git().storing_nothing()?)?, self)?)
    }

    pub(crate) fn prepare_copy(&self) -> Result<(), Error> {
        let host: &dyn Host = self;
        let shared = SharedInstall::of(&self.workspace)?;
        let home = pitcrew_sandbox::real_path(self.shell.home()?);
        let location = self.location(self.workspace.git())?;
        Ok(pitcrew_matrix_loop::prepare_copy(&host, &location, &|base, top, install_folder| {
            Ok(shared.give_to_copy(base, top, install_folder, &home)?)
        })?)
    }

    fn location(&self, git: Git) -> Result<LoopLocation, Error> {
        let snapshots = Snapshots::new(git, self.tree.clone())?;
        Ok(match &self.session {
            Some(SandboxSession { key, sandbox, .. }) => LoopLocation::new(
                snapshots,
                self.workspace.ticket_dir(key),
                Some(TicketSandbox::new(key.clone(), sandbox.clone())),
            ),
            None => LoopLocation::new(snapshots, self.tree.state_dir(), None),
        })
    }

    fn search_for<T>(
        &self,
        goal: &str,
        work: impl FnOnce(&Scope<'_>, &Found) -> Result<T, Error>,
    ) -> Result<T, Error> {
        search::with_scope(&self.workspace, &self.tree, |scope| work(scope, &scope.find(goal)))
    }
}

impl Host for LoopHost {
    fn terms(&self, goal: &str) -> Result<ContractSettings, HostError> {
        Ok(self.search_for(goal, |_, found| Ok(self.settings.contract(found)))?)
    }

    fn briefing(&self, goal: &str, room: Option<usize>) -> Result<String, HostError> {
        let room = room.unwrap_or(self.settings.budget() * CHARS_PER_TOKEN);
        Ok(self.search_for(goal, |scope, found| {
            let paths: Vec<_> = found.paths().cloned().collect();
            let rules = RuleSources::find(&self.workspace, &[], &self.settings)?.gather(&paths)?;
            let (briefing, _) = Briefing::fit(&rules, |tokens| scope.pack(found, tokens), room, 0);
            Ok(briefing.text)
        })?)
    }

    fn checks(&self) -> Option<&[String]> {
        self.settings.checks()
    }

    fn setup_commands(&self) -> Option<&[String]> {
        self.settings.setup()
    }

    fn ci_paths(&self) -> Vec<String> {
        self.ci_paths.clone()
    }

    fn surroundings(&self) -> Result<Option<String>, HostError> {
        let Self { workspace, settings, .. } = self;
        let is_private = network::is_private(workspace, settings)?;
        let has_access =
            !settings.access_settings().is_empty() && grants::are_approved(workspace, settings)?;
        let granted = has_access.then(|| grants::wanted(workspace, settings)).transpose()?;
        Ok((is_private || has_access).then(|| serde_json::json!([is_private, granted]).to_string()))
    }

    fn patterns(&self) -> Result<Patterns, HostError> {
        Ok(rule_sources::patterns(&self.workspace.repo)?)
    }

    fn trusts(&self, command: &str) -> Result<bool, HostError> {
        Ok(grants::allow_command(&self.workspace, &self.settings, command)?)
    }

    fn set_up(&self) -> Result<Option<String>, HostError> {
        let setup = self.session.as_ref().map(install::ensure).transpose()?;
        Ok(setup.and_then(|setup| setup.failure).map(|failure| failure.to_string()))
    }

    fn scratch(&self) -> Result<PathBuf, HostError> {
        Ok(self.shell.scratch()?)
    }

    fn run(
        &self,
        line: &str,
        sandbox: &Sandbox,
        access: Access,
    ) -> Result<(RunOutput, PathBuf), HostError> {
        Ok(self.shell.run(RunSpec::of_check(line, sandbox, access))?)
    }

    fn width(&self) -> usize {
        self.shell.width()
    }

    fn run_together(
        &self,
        lines: Vec<(String, Access)>,
        place: &Sandbox,
    ) -> Result<Vec<(RunOutput, PathBuf)>, HostError> {
        Ok(self.shell.run_together(lines, place)?)
    }

    fn commit(&self, message: &str) -> Result<(), HostError> {
        self.commit_and_warn(message).map(drop)
    }

    fn run_pre_commit(&self) -> Result<Vec<String>, HostError> {
        git_commit::run_pre_commit(self.session.as_ref().ok_or(Error::NoTicket)?)
    }

    fn commit_and_warn(&self, message: &str) -> Result<Vec<String>, HostError> {
        git_commit::commit(self.session.as_ref().ok_or(Error::NoTicket)?, message, false)
    }

    fn commit_empty(&self, message: &str) -> Result<Vec<String>, HostError> {
        git_commit::commit(self.session.as_ref().ok_or(Error::NoTicket)?, message, true)
    }
}
