//! What the loop gets from the rest of pitcrew.

use std::path::PathBuf;

use pitcrew_agent_core::TicketKey;
use pitcrew_agent_core::text::CHARS_PER_TOKEN;
use pitcrew_checks::Patterns;
use pitcrew_matrix_loop::{Assignment, BuildLoop, Host, HostError, Overview, Site, Terms};
use pitcrew_sandbox::{Access, Git, Ran, Sandbox, Snapshots, Tree};
use pitcrew_scope::{Found, Scope};

use crate::plan::Briefing;

use crate::runner::{Cancelled, Run, Runner};
use crate::settings::Settings;
use crate::workshop::Workshop;
use crate::{Error, Project};

/// The loop's [`Host`].
pub(crate) struct Foreman {
    project: Project,
    settings: Settings,
    tree: Tree,
    runner: Runner,
    workshop: Option<Workshop>,
}

impl Foreman {
    pub(crate) fn new(
        project: &Project,
        ticket: Option<&TicketKey>,
        cancelled: Cancelled,
    ) -> Result<Self, Error> {
        let workshop = ticket
            .map(|key| project.workshop(Some(key.as_str()), cancelled.clone()))
            .transpose()?;
        let tree =
            workshop.as_ref().map_or_else(|| project.repo.here().clone(), |it| it.sandbox.tree());
        let settings = project.settings()?;
        let runner = project.runner(ticket, &tree, &settings, cancelled);
        Ok(Self { project: project.clone(), settings, tree, runner, workshop })
    }

    pub(crate) fn open(&self) -> Result<BuildLoop<'_>, Error> {
        Ok(BuildLoop::open(self.site(self.project.git())?, self)?)
    }

    pub(crate) fn overview(&self) -> Result<Overview, Error> {
        Ok(Overview::of(self.site(self.project.git().storing_nothing()?)?, self)?)
    }

    fn site(&self, git: Git) -> Result<Site, Error> {
        let snapshots = Snapshots::new(git, self.tree.clone())?;
        Ok(match &self.workshop {
            Some(Workshop { key, sandbox, .. }) => Site::new(
                snapshots,
                self.project.ticket_dir(key),
                Some(Assignment::new(key.clone(), sandbox.clone())),
            ),
            None => Site::new(snapshots, self.tree.state_dir(), None),
        })
    }

    fn about<T>(
        &self,
        goal: &str,
        work: impl FnOnce(&Scope<'_>, &Found) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.project.search(&self.tree, |scope| work(scope, &scope.find(goal)))
    }
}

impl Host for Foreman {
    fn terms(&self, goal: &str) -> Result<Terms, HostError> {
        Ok(self.about(goal, |_, found| Ok(self.settings.terms(found)))?)
    }

    fn briefing(&self, goal: &str, room: Option<usize>) -> Result<String, HostError> {
        let room = room.unwrap_or(self.settings.budget() * CHARS_PER_TOKEN);
        Ok(self.about(goal, |scope, found| {
            let paths: Vec<_> = found.paths().cloned().collect();
            let rules = self.project.rule_sources(&[], &self.settings)?.gather(&paths)?;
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

    fn patterns(&self) -> Result<Patterns, HostError> {
        Ok(self.project.patterns()?)
    }

    fn trusts(&self, command: &str) -> Result<bool, HostError> {
        Ok(self.project.trusts(command, &self.settings)?)
    }

    fn set_up(&self) -> Result<Option<String>, HostError> {
        let setup = self.workshop.as_ref().map(Workshop::set_up).transpose()?;
        Ok(setup.and_then(|setup| setup.failure).map(|failure| failure.to_string()))
    }

    fn scratch(&self) -> Result<PathBuf, HostError> {
        Ok(self.runner.home()?.with_added_extension("scratch"))
    }

    fn run(
        &self,
        line: &str,
        place: &Sandbox,
        access: Access,
    ) -> Result<(Ran, PathBuf), HostError> {
        let name = access.name.unwrap_or("check");
        Ok(self.runner.run(Run { access, ..Run::new(name, line, place) })?)
    }

    fn commit(&self, message: &str) -> Result<(), HostError> {
        self.commit_and_warn(message).map(drop)
    }

    fn run_pre_commit(&self) -> Result<Vec<String>, HostError> {
        super::commit::run_pre_commit(self.workshop.as_ref().ok_or(Error::NoTicket)?)
    }

    fn commit_and_warn(&self, message: &str) -> Result<Vec<String>, HostError> {
        super::commit::commit(self.workshop.as_ref().ok_or(Error::NoTicket)?, message)
    }
}
