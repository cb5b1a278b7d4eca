//! `doctor`: trying all that a ticket needs, with the fix for each fault.

use std::collections::BTreeMap;

use futures::future::join_all;
use pitcrew_agent_core::displayed_by;
use pitcrew_downstream::pool::Servers;
use pitcrew_downstream::{Service, ToolPool};
use pitcrew_editors::{EDITORS, Editor, Install};
use pitcrew_sandbox::{Confinement, Git};
use serde::Serialize;
use serde_json::Value;

use super::logins;
use crate::settings::Settings;
use crate::{Crew, Error, Project, test_commands};

/// `git merge-tree --write-tree` is the newest thing that pitcrew asks of it.
const LEAST_GIT: [u32; 2] = [2, 38];

/// What works, and what does not.
#[derive(Debug, Serialize)]
pub struct Diagnosis {
    checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
struct Check {
    name: String,
    state: State,
    /// Unless all is well, it ends with the fix.
    detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Ok,
    /// It is optional, and not there.
    Absent,
    Warning,
    Fault,
}

displayed_by!(Diagnosis, "diagnosis.txt");

impl Diagnosis {
    /// Whether there is no fault.
    pub fn is_sound(&self) -> bool {
        self.checks.iter().all(|check| check.state != State::Fault)
    }
}

impl Check {
    fn new(name: impl ToString, state: State, detail: impl ToString) -> Self {
        Self { name: name.to_string(), state, detail: detail.to_string() }
    }

    fn of(name: impl ToString, result: Result<String, impl ToString>) -> Self {
        match result {
            Ok(detail) => Self::new(name, State::Ok, detail),
            Err(fault) => Self::new(name, State::Fault, fault),
        }
    }
}

impl Crew {
    /// Starts each registered server, asks each service who the user is, and changes nothing.
    pub async fn diagnose(&self) -> Diagnosis {
        let config =
            self.home.config().and_then(|_| Ok(self.home.config_file()?.display().to_string()));
        let (is_readable, project) = (config.is_ok(), self.open(None).map(|it| it.unrecorded()));
        let mut checks = vec![git(), self.confinement(), Check::of("config", config)];
        checks
            .push(Check::of("project", project.as_ref().map(|it| it.path().display().to_string())));
        if let (Ok(project), true) = (project, is_readable) {
            checks.extend(project.files());
            let (editors, services, runners) =
                tokio::join!(project.editors(), project.accounts(), project.runners());
            let found = [editors, services, runners].map(|it| {
                it.unwrap_or_else(|error| vec![Check::new("doctor", State::Fault, error)])
            });
            checks.extend(found.into_iter().flatten());
        }
        Diagnosis { checks }
    }

    fn confinement(&self) -> Check {
        match self.executor.as_ref().map_or(Confinement::Unconfined, |it| it.confinement()) {
            whole @ (Confinement::Landlock | Confinement::Seatbelt) => {
                Check::new("confinement", State::Ok, whole)
            }
            less => Check::new(
                "confinement",
                State::Warning,
                format!("{less}. Use Linux 6.2 or later with Landlock on (on Windows, WSL2)."),
            ),
        }
    }
}

/// Whether a setup by `program` would change a file that holds hooks.
fn is_stale(editor: &dyn Editor, install: &Install, program: &str) -> bool {
    let mut theirs = Install::new(install.machine.clone(), program.into());
    theirs.approves = super::approves(editor, install);
    let mut files = editor
        .files(&theirs)
        .into_iter()
        .filter(|file| file.hooks().is_ok_and(|it| !it.is_empty()));
    files.any(|file| file.with_ours().is_ok_and(|change| !change.is_idle()))
}

fn git() -> Check {
    let numbers =
        |version: &str| Vec::from_iter(version.split('.').map_while(|it| it.parse::<u32>().ok()));
    match Git::version() {
        Ok(version) if numbers(&version)[..] < LEAST_GIT[..] => Check::new(
            "git",
            State::Warning,
            format!("{version} cannot tell a squash merge. Install 2.38 or later."),
        ),
        version => Check::of("git", version),
    }
}

impl Project {
    fn files(&self) -> Vec<Check> {
        let settings = match self.settings() {
            Ok(settings) => settings,
            Err(error) => return vec![Check::new("settings", State::Fault, error)],
        };
        let mut warnings = settings.warnings.clone();
        if self.guard(&settings).is_ok_and(|it| !it.is_trusted) {
            warnings.push(
                "it asks for more than the built-in policy allows. Run `pitcrew trust`.".to_owned(),
            );
        }
        let rules = match self.rule_sources(&[], &settings).and_then(|it| it.gather(&[])) {
            Err(error) => Check::new("rules", State::Fault, error),
            Ok(rules) if !rules.warnings.is_empty() => {
                Check::new("rules", State::Warning, rules.warnings.join("; "))
            }
            Ok(rules) if rules.applied.is_empty() => {
                Check::new("rules", State::Absent, "`pitcrew setup --starter` writes an AGENTS.md.")
            }
            Ok(rules) => Check::new(
                "rules",
                State::Ok,
                Vec::from_iter(rules.applied.iter().map(|it| &*it.source)).join(", "),
            ),
        };
        let base = self
            .branches()
            .base(&settings.layout())
            .map(|base| format!("tickets start from {base}"));
        let commands = self
            .commands(&settings)
            .unwrap_or_else(|error| vec![Check::new("checks", State::Fault, error)]);
        let settings = if warnings.is_empty() {
            Check::of("settings", base)
        } else {
            Check::new("settings", State::Warning, warnings.join("; "))
        };
        [settings, rules].into_iter().chain(commands).collect()
    }

    /// The commands that would check and set up a ticket, going by the checkout's files.
    fn commands(&self, settings: &Settings) -> Result<Vec<Check>, Error> {
        let checkout = self.repo.checkout();
        let checks = self.with_files(checkout, |files| {
            let lines = test_commands::of(settings, files);
            let listed = lines.join("; ");
            match test_commands::warning(settings, files, &lines) {
                None => Check::new("checks", State::Ok, listed),
                Some(warning) if lines.iter().all(|line| warning.contains(line)) => {
                    Check::new("checks", State::Warning, format!("{warning}."))
                }
                Some(warning) => {
                    Check::new("checks", State::Warning, format!("{listed}. {warning}."))
                }
            }
        })?;
        let setup = self.setup_commands(settings, checkout)?;
        let setup = (!setup.is_empty()).then(|| Check::new("set-up", State::Ok, setup.join("; ")));
        Ok([checks].into_iter().chain(setup).collect())
    }

    async fn editors(&self) -> Result<Vec<Check>, Error> {
        let install = self.install()?;
        let checks = join_all(EDITORS.iter().map(|editor| self.editor(*editor, &install))).await;
        let mut checks = Vec::from_iter(checks.into_iter().flatten());
        if checks.iter().all(|it| it.state == State::Absent) {
            checks.push(Check::new(
                "editors",
                State::Warning,
                "pitcrew is registered with none. Run `pitcrew setup`.",
            ));
        }
        Ok(checks)
    }

    async fn editor(&self, editor: &dyn Editor, install: &Install) -> Vec<Check> {
        let (name, fix) =
            (editor.name(), format!("Run `pitcrew setup --editor {} --yes`.", editor.id()));
        let (mut server, mut hooks) = (None, Vec::new());
        for file in editor.files(install) {
            match file.server().and_then(|server| Ok((server, file.hooks()?))) {
                Ok((found, more)) => {
                    server = server.or(found);
                    hooks.extend(more);
                }
                Err(refusal) => {
                    return vec![Check::new(
                        name,
                        State::Fault,
                        format!("{refusal}. Mend that. {fix}"),
                    )];
                }
            }
        }
        let Some(server) = server else {
            let absent =
                Check::new(name, State::Absent, format!("pitcrew is not registered. {fix}"));
            return editor
                .folder(&install.machine)
                .is_dir()
                .then_some(absent)
                .into_iter()
                .collect();
        };
        let started =
            self.start(editor.id(), server).await.map_err(|cause| format!("{cause} {fix}"));
        let is_gone = |words: &&Vec<String>| !pitcrew_sandbox::is_installed(&words[0]);
        let (state, detail) =
            match (hooks.iter().flatten().find(is_gone), editor.obstacle(&install.machine)) {
                (Some(words), _) => (State::Fault, format!("{} is gone. {fix}", words[0])),
                _ if hooks.contains(&None)
                    || hooks.iter().flatten().any(|it| is_stale(editor, install, &it[0])) =>
                {
                    (State::Fault, format!("some are missing or out of date. {fix}"))
                }
                (_, Some(obstacle)) => (State::Warning, format!("{obstacle}.")),
                _ => (State::Ok, format!("{} registered", hooks.len())),
            };
        let hooks = editor.dialect().map(|_| Check::new(format!("{name} hooks"), state, detail));
        [Check::of(name, started)].into_iter().chain(hooks).collect()
    }

    /// As the editor would.
    async fn start(&self, id: &str, mut entry: Value) -> Result<String, String> {
        if let Some(entry) = entry.as_object_mut() {
            entry.retain(|name, _| {
                ["command", "args", "env", "url", "headers"].contains(&name.as_str())
            });
        }
        let config = serde_json::from_value(entry)
            .map_err(|cause| format!("its entry is broken: {cause}."))?;
        let accounts = self.services().map_err(|it| it.to_string())?.accounts;
        let servers = Servers::new(
            self.pool.clone(),
            BTreeMap::from([(id.to_owned(), config)]),
            accounts,
            self.launcher(),
        );
        match servers.tools(id).await.map_err(|it| it.to_string())? {
            tools if tools.iter().any(|it| it.name == "do") => {
                Ok(format!("the server starts, with {} tools", tools.len()))
            }
            _ => Err("what it starts has no `do`.".to_owned()),
        }
    }

    async fn accounts(&self) -> Result<Vec<Check>, Error> {
        let accounts = self.services()?.accounts;
        let check = async |&service: &Service| match accounts.at(service) {
            Ok(None) => Check::new(
                service,
                State::Absent,
                format!("`pitcrew setup --service {}=URL` adds it.", logins::id(&service)),
            ),
            Ok(Some(account)) => Check::of(
                service,
                logins::identity(service, account).await.map(|name| format!("signed in as {name}")),
            ),
            Err(error) => Check::new(service, State::Fault, error),
        };
        Ok(join_all(Service::ALL.iter().map(check)).await)
    }

    /// Only `run` and the Markdown agents need one.
    async fn runners(&self) -> Result<Vec<Check>, Error> {
        let configs = self.home.config()?.runners;
        let check = async |runner: &dyn pitcrew_swarm::Runner| {
            let (name, config) = (format!("runner {}", runner.name()), configs.get(runner.name()));
            match runner.find(&config.cloned().unwrap_or_default()).await {
                Err(error) if config.is_none() => Check::new(name, State::Absent, error),
                found => Check::of(name, found),
            }
        };
        Ok(join_all(pitcrew_swarm::runner_names().filter_map(pitcrew_swarm::runner).map(check))
            .await)
    }
}
