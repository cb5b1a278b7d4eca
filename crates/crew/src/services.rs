//! Which services a project has. Addresses and tokens are the user's; the project only names itself.

use std::io::Read;
use std::sync::Arc;
use std::{env, fs, io};

use pitcrew_agent_core::TicketKey;
use pitcrew_downstream::pool::{Launcher, Servers};
use pitcrew_downstream::{Accounts, Confluence, GitHub, Reach, Service, Sonar, Tracker};
use pitcrew_sandbox::Branches;

use crate::settings::Settings;
use crate::{Error, Project};

const SONAR_PROPERTIES: &str = "sonar-project.properties";
const MAX_PROPERTIES_BYTES: u64 = 1 << 20;

/// Each of its methods gives nothing for a service that is not configured.
pub(crate) struct Services<'p> {
    project: &'p Project,
    pub(crate) accounts: Accounts,
    pub(crate) servers: Servers,
}

impl Project {
    pub(crate) fn services(&self) -> Result<Services<'_>, Error> {
        let (config, trail) = (self.home.config()?, self.trail.clone());
        let environment = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let accounts =
            Accounts::new(config.services, environment, Arc::new(move |call| trail.call(&call)));
        let servers =
            Servers::new(self.pool.clone(), config.mcp_servers, accounts.clone(), self.launcher());
        Ok(Services { project: self, accounts, servers })
    }

    pub(crate) fn branches(&self) -> Branches {
        Branches::new(self.git())
    }

    pub(crate) fn launcher(&self) -> Launcher {
        let (executor, folder) = (self.executor.clone(), self.home.cache("servers", "".as_ref()));
        Arc::new(move |words| {
            let folder = folder.as_ref().ok_or_else(|| io::Error::other(Error::NoHome))?;
            fs::create_dir_all(folder)?;
            let mut command = executor
                .as_ref()
                .ok_or_else(|| io::Error::other(Error::NoExecutor))?
                .tethered(words)?;
            // Never the project's folder, whose .env and node_modules a server would load.
            command.current_dir(folder);
            Ok(command)
        })
    }
}

impl Services<'_> {
    /// The online tracker that `key` would be in.
    pub(crate) fn tracker(&self, key: &TicketKey) -> Result<Option<Box<dyn Tracker>>, Error> {
        let remote = || self.project.branches().remote_url();
        Ok(Reach::new(&self.accounts, &self.servers, &remote).tracker(key)?)
    }

    pub(crate) fn wiki(&self) -> Result<Option<Confluence>, Error> {
        Ok(self.accounts.at(Service::Confluence)?.map(Confluence::new).transpose()?)
    }

    pub(crate) fn forge(&self) -> Result<Option<GitHub>, Error> {
        let branches = self.project.branches();
        let github = GitHub::new(&self.accounts, || branches.remote_url())?;
        Ok(github.map(|github| github.with_fork(branches.fork_url().as_deref())))
    }

    pub(crate) fn analyzer(&self, settings: &Settings) -> Result<Option<Sonar>, Error> {
        let Some(account) = self.accounts.at(Service::Sonar)? else { return Ok(None) };
        let file = fs::File::open(self.project.path().join(SONAR_PROPERTIES)).ok();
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
}
