//! Connects to a project's services. Addresses and tokens are the user's; the project only names itself.

use std::io::Read;
use std::ops::Deref;
use std::sync::Arc;
use std::{env, fs, io};

use pitcrew_agent_core::{TicketKey, text};
use pitcrew_downstream::pool::{Launcher, Servers};
use pitcrew_downstream::{
    Accounts, Confluence, Error as TrackerError, Forge, ForgeFacts, Service, ServiceAccess, Sonar,
    Tracker,
};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::home::Home;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

const SONAR_PROPERTIES: &str = "sonar-project.properties";
const MAX_PROPERTIES_BYTES: u64 = 1 << 20;

/// The services of one project. Each method gives `None` for a service that is not configured.
pub(crate) struct Services<'a> {
    workspace: &'a Workspace,
    backends: &'a Backends,
    pub(crate) accounts: Accounts,
    pub(crate) servers: Servers,
}

/// A project's forge, with the conventions of its kind.
pub(crate) struct ProjectForge {
    api: Box<dyn Forge>,
    pub(crate) facts: ForgeFacts,
}

impl Deref for ProjectForge {
    type Target = dyn Forge;

    fn deref(&self) -> &Self::Target {
        &*self.api
    }
}

impl<'a> Services<'a> {
    /// Reads the user's config and environment. No service is asked yet.
    pub(crate) fn of(workspace: &'a Workspace, backends: &'a Backends) -> Result<Self, Error> {
        let config = workspace.home.config()?;
        let environment = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let audit = workspace.audit.clone();
        let accounts =
            Accounts::new(config.services, environment, Arc::new(move |call| audit.call(&call)));
        let launcher = launcher(&workspace.home, backends);
        let servers =
            Servers::new(backends.pool.clone(), config.mcp_servers, accounts.clone(), launcher);
        Ok(Self { workspace, backends, accounts, servers })
    }

    /// The online tracker that `key` would be in: the one that the settings give its prefix to, or
    /// else the first that is set up and has such keys.
    pub(crate) fn tracker(&self, key: &TicketKey) -> Result<Option<Box<dyn Tracker>>, Error> {
        let kinds = &self.backends.trackers;
        let settings = self.workspace.settings()?;
        let Some(id) = settings.tracker_of(key) else {
            let mut kinds = kinds.iter().filter(|kind| kind.may_have(key));
            let found =
                self.with_access(|access| kinds.find_map(|it| it.connect(access).transpose()));
            return Ok(found.transpose()?);
        };
        let unusable = |why| Error::ChosenTracker { key: key.clone(), id: id.to_owned(), why };
        let Some(kind) = kinds.iter().find(|kind| kind.id().eq_ignore_ascii_case(id)) else {
            let known = kinds.iter().filter(|it| it.may_have(key) && !it.id().is_empty());
            return Err(unusable(format!(
                "is unknown. Write {}",
                text::one_of(known.map(|it| it.id()))
            )));
        };
        let not_set_up =
            || unusable(format!("is not set up. Run `pitcrew setup --service {}`", kind.id()));
        self.with_access(|access| kind.connect(access))?.ok_or_else(not_set_up).map(Some)
    }

    /// Adds to a tracker's "not found" how to choose the next one that is set up, if there is one.
    pub(crate) fn with_other_tracker(
        &self,
        key: &TicketKey,
        mut error: TrackerError,
    ) -> TrackerError {
        if let TrackerError::Refused { status: 404, fix, .. } = &mut error {
            let kinds = self.backends.trackers.iter().filter(|kind| kind.may_have(key));
            let mut set_up =
                kinds.filter(|kind| matches!(self.with_access(|it| kind.connect(it)), Ok(Some(_))));
            if let Some((other, (prefix, _))) = set_up.nth(1).zip(key.as_str().rsplit_once('-')) {
                let setting = format!(r#""trackers": {{"{prefix}": "{}"}}"#, other.id());
                *fix += &format!(
                    " If it is in your other tracker, put `{setting}` in .mcp-agent.json."
                );
            }
        }
        error
    }

    /// The forge that has the project's pull requests.
    pub(crate) fn forge(&self) -> Result<Option<ProjectForge>, Error> {
        for kind in &self.backends.forges {
            if let Some(api) = self.with_access(|access| kind.connect(access))? {
                return Ok(Some(ProjectForge { api, facts: kind.facts().clone() }));
            }
        }
        Ok(None)
    }

    pub(crate) fn wiki(&self) -> Result<Option<Confluence>, Error> {
        Ok(self.accounts.at(Service::Confluence)?.map(Confluence::new).transpose()?)
    }

    pub(crate) fn analyzer(&self, settings: &Settings) -> Result<Option<Sonar>, Error> {
        let Some(account) = self.accounts.at(Service::Sonar)? else { return Ok(None) };
        let file = fs::File::open(self.workspace.path().join(SONAR_PROPERTIES)).ok();
        let properties = file
            .and_then(|file| java_properties::read(file.take(MAX_PROPERTIES_BYTES)).ok())
            .unwrap_or_default();
        let find = |variable: &str, setting: &Option<String>, property: &str| {
            let given = self.accounts.variable(variable).map(str::to_owned).or(setting.clone());
            given.or_else(|| Some(properties.get(property)?.trim().to_owned()))
        };
        let project = find("SONAR_PROJECT_KEY", &settings.sonar.project_key, "sonar.projectKey")
            .ok_or(Error::NoSonarProject)?;
        let organization =
            find("SONAR_ORGANIZATION", &settings.sonar.organization, "sonar.organization");
        Ok(Some(Sonar::new(account, project, organization)?))
    }

    fn with_access<T>(&self, connect: impl FnOnce(&ServiceAccess<'_>) -> T) -> T {
        let branches = self.workspace.branches();
        let remote = || branches.remote_url();
        let fork = || branches.fork_url();
        let access = ServiceAccess::new(&self.accounts, &self.servers, &remote);
        connect(&access.with_fork(&fork).with_ssh_aliases(&pitcrew_sandbox::ssh_host))
    }
}

/// Makes the command that starts another MCP server, so that it ends when pitcrew does.
pub(crate) fn launcher(home: &Home, backends: &Backends) -> Launcher {
    let executor = backends.executor.clone();
    let folder = home.cache("servers", "".as_ref());
    Arc::new(move |words| {
        let folder = folder.as_ref().ok_or_else(|| io::Error::other(Error::NoHome))?;
        fs::create_dir_all(folder)?;
        let executor = executor.as_ref().ok_or_else(|| io::Error::other(Error::NoExecutor))?;
        let mut command = executor.tethered(words)?;
        // In the project's folder, a server would load its .env and node_modules.
        command.current_dir(folder);
        Ok(command)
    })
}
