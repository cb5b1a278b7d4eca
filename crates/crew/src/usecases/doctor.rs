//! `doctor`: tries all that a ticket needs, with the fix for each fault.

use std::collections::BTreeMap;

use futures::future::join_all;
use pitcrew_agent_core::displayed_by;
use pitcrew_downstream::pool::Servers;
use pitcrew_downstream::{Service, ToolPool};
use pitcrew_editors::{EDITORS, Editor, Install};
use pitcrew_sandbox::{Confinement, Git};
use serde::Serialize;
use serde_json::Value;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::guard::grants;
use crate::runtime::home::Home;
use crate::runtime::locator::Locator;
use crate::runtime::rule_sources::RuleSources;
use crate::runtime::services::Services;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;
use crate::runtime::{install, services, test_commands};
use crate::usecases::setup::{logins, registration};

/// The first version of git with `merge-tree --write-tree`, the newest feature that pitcrew uses.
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

/// Starts each registered server, asks each service who the user is, and changes nothing.
pub(crate) async fn diagnose(locator: &Locator, backends: &Backends) -> Diagnosis {
    let config = config(&locator.home);
    let is_readable = config.is_ok();
    let workspace = locator.open(None).map(|it| it.unrecorded());
    let mut checks = vec![
        git(),
        confinement(backends),
        config.unwrap_or_else(|error| Check::new("config", State::Fault, error)),
    ];
    checks.push(Check::of("project", workspace.as_ref().map(|it| it.path().display().to_string())));
    if let (Ok(workspace), true) = (workspace, is_readable) {
        checks.extend(files(&workspace));
        let (editors, services, coders) = tokio::join!(
            editors(&workspace, backends),
            accounts(&workspace, backends),
            coders(&workspace.home)
        );
        let found = [editors, services, coders]
            .map(|it| it.unwrap_or_else(|error| vec![Check::new("doctor", State::Fault, error)]));
        checks.extend(found.into_iter().flatten());
    }
    Diagnosis { checks }
}

fn config(home: &Home) -> Result<Check, Error> {
    let unknown = Vec::from_iter(home.config()?.services.unknown().map(|id| format!("`{id}`")));
    let file = home.config_file()?.display().to_string();
    Ok(match unknown.is_empty() {
        true => Check::new("config", State::Ok, file),
        false => Check::new(
            "config",
            State::Warning,
            format!(
                "{file} has services that this version does not know: {}. Correct their names, or update pitcrew.",
                unknown.join(", ")
            ),
        ),
    })
}

fn confinement(backends: &Backends) -> Check {
    match backends.executor.as_ref().map_or(Confinement::Unconfined, |it| it.confinement()) {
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

/// Whether a setup by `program` would change a file that holds hooks.
fn is_stale(editor: &dyn Editor, install: &Install, program: &str) -> bool {
    let mut theirs = Install::new(install.machine.clone(), program.into());
    theirs.approves = registration::approves(editor, install);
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

fn files(workspace: &Workspace) -> Vec<Check> {
    let settings = match workspace.settings() {
        Ok(settings) => settings,
        Err(error) => return vec![Check::new("settings", State::Fault, error)],
    };
    let mut warnings = settings.warnings.clone();
    if grants::are_approved(workspace, &settings).is_ok_and(|is_approved| !is_approved) {
        warnings.push(
            "it asks for more than the built-in policy allows. Run `pitcrew trust`.".to_owned(),
        );
    }
    let rules = match RuleSources::find(workspace, &[], &settings).and_then(|it| it.gather(&[])) {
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
    let base = workspace
        .branches()
        .base(&settings.layout())
        .map(|base| format!("tickets start from {base}"));
    let commands = commands(workspace, &settings)
        .unwrap_or_else(|error| vec![Check::new("checks", State::Fault, error)]);
    let settings = if warnings.is_empty() {
        Check::of("settings", base)
    } else {
        Check::new("settings", State::Warning, warnings.join("; "))
    };
    [settings, rules].into_iter().chain(commands).collect()
}

/// The commands that would check and set up a ticket, going by the checkout's files.
fn commands(workspace: &Workspace, settings: &Settings) -> Result<Vec<Check>, Error> {
    let checkout = workspace.repo.checkout();
    let checks = test_commands::with_files(workspace, checkout, |files| {
        let lines = test_commands::of(settings, files);
        let listed = lines.join("; ");
        match test_commands::warning(settings, files, &lines) {
            None => Check::new("checks", State::Ok, listed),
            Some(warning) if lines.iter().all(|line| warning.contains(line)) => {
                Check::new("checks", State::Warning, format!("{warning}."))
            }
            Some(warning) => Check::new("checks", State::Warning, format!("{listed}. {warning}.")),
        }
    })?;
    let setup = install::commands_for(workspace, settings, checkout)?;
    let setup = (!setup.is_empty()).then(|| Check::new("set-up", State::Ok, setup.join("; ")));
    Ok([checks].into_iter().chain(setup).collect())
}

async fn editors(workspace: &Workspace, backends: &Backends) -> Result<Vec<Check>, Error> {
    let install = registration::wanted(workspace, backends)?;
    let checks =
        join_all(EDITORS.iter().map(|it| editor(workspace, backends, *it, &install))).await;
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

async fn editor(
    workspace: &Workspace,
    backends: &Backends,
    editor: &dyn Editor,
    install: &Install,
) -> Vec<Check> {
    let name = editor.name();
    let fix = format!("Run `pitcrew setup --editor {} --yes`.", editor.id());
    let mut server = None;
    let mut hooks = Vec::new();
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
        let absent = Check::new(name, State::Absent, format!("pitcrew is not registered. {fix}"));
        return editor.folder(&install.machine).is_dir().then_some(absent).into_iter().collect();
    };
    let started = start_server(workspace, backends, editor.id(), server)
        .await
        .map_err(|cause| format!("{cause} {fix}"));
    let is_gone = |words: &&Vec<String>| !pitcrew_sandbox::is_installed(&words[0]);
    let (state, detail) =
        match (hooks.iter().flatten().find(is_gone), editor.obstacle(&install.machine)) {
            (Some(words), _) => (State::Fault, format!("not guarded: {} is gone. {fix}", words[0])),
            _ if hooks.contains(&None)
                || hooks.iter().flatten().any(|it| is_stale(editor, install, &it[0])) =>
            {
                (State::Fault, format!("not guarded: some are missing or out of date. {fix}"))
            }
            (_, Some(obstacle)) => (State::Warning, format!("not guarded until you {obstacle}.")),
            _ if hooks.is_empty() => (State::Absent, "not guarded: it has no hooks.".to_owned()),
            _ => (State::Ok, format!("guarded, with {} registered", hooks.len())),
        };
    vec![Check::of(name, started), Check::new(format!("{name} hooks"), state, detail)]
}

/// Starts the server of an `entry` as the editor would, and lists its tools.
async fn start_server(
    workspace: &Workspace,
    backends: &Backends,
    id: &str,
    mut entry: Value,
) -> Result<String, String> {
    if let Some(entry) = entry.as_object_mut() {
        entry.retain(|name, _| {
            ["command", "args", "env", "url", "headers"].contains(&name.as_str())
        });
    }
    let config =
        serde_json::from_value(entry).map_err(|cause| format!("its entry is broken: {cause}."))?;
    let accounts = Services::of(workspace, backends).map_err(|it| it.to_string())?.accounts;
    let servers = Servers::new(
        backends.pool.clone(),
        BTreeMap::from([(id.to_owned(), config)]),
        accounts,
        services::launcher(&workspace.home, backends),
    );
    match servers.tools(id).await.map_err(|it| it.to_string())? {
        tools if tools.iter().any(|it| it.name == "do") => {
            Ok(format!("the server starts, with {} tools", tools.len()))
        }
        _ => Err("what it starts has no `do`.".to_owned()),
    }
}

async fn accounts(workspace: &Workspace, backends: &Backends) -> Result<Vec<Check>, Error> {
    let accounts = Services::of(workspace, backends)?.accounts;
    let check = async |&service: &Service| match accounts.at(service) {
        Ok(None) => Check::new(
            service,
            State::Absent,
            format!("`pitcrew setup --service {}=URL` adds it.", service.id()),
        ),
        Ok(Some(account)) => Check::of(
            service,
            logins::identity(service, account).await.map(|name| format!("signed in as {name}")),
        ),
        Err(error) => Check::new(service, State::Fault, error),
    };
    Ok(join_all(Service::ALL.iter().map(check)).await)
}

/// Looks for each coding program. Only `run` and the Markdown agents need one, so the text names
/// only those that are there.
async fn coders(home: &Home) -> Result<Vec<Check>, Error> {
    let configs = home.config()?.runners;
    let check = async |coder: &dyn pitcrew_swarm::Coder| {
        let name = format!("runner {}", coder.name());
        let config = configs.get(coder.name());
        if config.is_none() && coder.would_call_unnamed_server() {
            let how =
                format!("not set up. `runners.{}` in pitcrew's config.json adds it.", coder.name());
            return Check::new(name, State::Absent, how);
        }
        match coder.find(&config.cloned().unwrap_or_default()).await {
            Err(error) if config.is_none() => Check::new(name, State::Absent, error),
            found => Check::of(name, found),
        }
    };
    Ok(join_all(pitcrew_swarm::coder_names().filter_map(pitcrew_swarm::coder).map(check)).await)
}
