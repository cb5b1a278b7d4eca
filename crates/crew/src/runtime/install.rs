//! Installs a sandbox's dependencies, and installs them again when a manifest or lockfile changes.

use std::path::PathBuf;
use std::{fmt, fs};

use pitcrew_agent_core::{RepoPath, TicketKey};
use pitcrew_ecosystems::{Files, commands};
use pitcrew_sandbox::{Access, Opened, Origin, Tree};
use pitcrew_storage::{Format, Lock, Root, Store};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::confined::{RunSpec, has_namespaces};
use crate::runtime::guard::{access, grants};
use crate::runtime::session::SandboxSession;
use crate::runtime::settings::Settings;
use crate::runtime::shared_install::{self, SharedInstall};
use crate::runtime::workspace::Workspace;
use crate::runtime::{session, test_commands};

/// How a sandbox's set-up went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct InstallRecord {
    commands: Vec<String>,
    /// The stamp of each step that was tried.
    tried: Vec<String>,
    /// The stamps of those that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<SetupFailure>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SetupFailure {
    command: String,
    why: String,
    log: Option<PathBuf>,
}

/// One command of a set-up.
struct InstallStep {
    /// What a person is shown.
    label: String,
    /// The script that `label` stands for. A command from the settings is its own label.
    script: Option<String>,
    /// A digest of what the step runs and of the files that decide what it installs.
    stamp: String,
}

impl InstallRecord {
    /// Whether exactly these `steps` were tried, on the same manifests and lockfiles.
    fn is_current(&self, steps: &[InstallStep]) -> bool {
        self.tried.iter().eq(steps.iter().map(|step| &step.stamp))
    }

    fn has_installed(&self, step: &InstallStep) -> bool {
        self.tried.contains(&step.stamp) && !self.failed.contains(&step.stamp)
    }
}

impl fmt::Display for SetupFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.command, self.why)?;
        self.log.iter().try_for_each(|log| write!(f, " (log: {})", log.display()))
    }
}

impl Format for InstallRecord {
    const VERSION: u32 = 1;
}

/// Sets a ticket's sandbox up, unless that has been tried on the same manifests and lockfiles.
pub(crate) async fn prepare(
    workspace: &Workspace,
    backends: &Backends,
    ticket: String,
) -> Result<(), Error> {
    session::in_sandbox(workspace, backends, Some(ticket), |session| ensure(&session).map(drop))
        .await
}

/// Starts the set-up in the background if it is due, and gives its commands. One that failed is tried again.
pub(crate) fn start(
    workspace: &Workspace,
    backends: &Backends,
    key: &TicketKey,
    opened: &mut Opened,
    settings: &Settings,
) -> Result<Vec<String>, Error> {
    let tree = opened.sandbox.tree();
    let root = tree.root()?;
    let has_common_home = backends.executor.as_deref().is_some_and(has_namespaces);
    let (steps, builds) = test_commands::with_files(workspace, &tree, |files| {
        (steps(settings, files, &root), shared_install::builds(settings, files, has_common_home))
    })?;
    let last = record(workspace, key).load()?;
    let is_done =
        opened.origin == Origin::Resumed && last.failure.is_none() && last.is_current(&steps);
    let has_nothing_to_do = is_done || steps.is_empty() && builds.is_empty();
    let Some(executor) = backends.executor.as_ref().filter(|_| !has_nothing_to_do) else {
        return Ok(Vec::new());
    };
    if lacks_trust(workspace, settings)? {
        opened
            .notes
            .push("`sandbox.setup` is not run until a person runs `pitcrew trust`".to_owned());
        return Ok(Vec::new());
    }
    opened.notes.extend(last.failure.map(|it| format!("the last set-up failed: {it}")));
    // It is no fault if there was no record yet.
    let _ = fs::remove_file(workspace.ticket_dir(key).join("setup.json"));
    let mut access = Access::default();
    access::extend(workspace, settings, &mut access)?;
    let arguments =
        ["prepare".into(), key.as_str().into(), "--project".into(), workspace.path().into()];
    executor.start_self_with(&arguments, &access)?;
    Ok(labels(&steps))
}

/// The commands that would set up a sandbox with the files of `tree`.
pub(crate) fn commands_for(
    workspace: &Workspace,
    settings: &Settings,
    tree: &Tree,
) -> Result<Vec<String>, Error> {
    Ok(labels(&steps_for(workspace, settings, tree)?))
}

fn steps_for(
    workspace: &Workspace,
    settings: &Settings,
    tree: &Tree,
) -> Result<Vec<InstallStep>, Error> {
    let root = tree.root()?;
    test_commands::with_files(workspace, tree, |files| steps(settings, files, &root))
}

/// The steps for a tree with these `files`, which are below `root`.
fn steps(settings: &Settings, files: &Files<'_>, root: &Root) -> Vec<InstallStep> {
    match settings.setup() {
        Some(lines) => {
            // A command may rely on the ones before it, so each stamp is made of all of them.
            let stamp = stamp(&lines.join("\n"), &commands::install_inputs(files), root);
            let step = |line: &String| InstallStep {
                label: line.clone(),
                script: None,
                stamp: stamp.clone(),
            };
            lines.iter().map(step).collect()
        }
        None => {
            let step = |install: commands::Install| InstallStep {
                stamp: stamp(&install.script, &install.inputs, root),
                label: install.label,
                script: Some(install.script),
            };
            commands::installs(files).into_iter().map(step).collect()
        }
    }
}

fn lacks_trust(workspace: &Workspace, settings: &Settings) -> Result<bool, Error> {
    let wanted = grants::wanted(workspace, settings)?.commands;
    Ok(settings.setup().into_iter().flatten().any(|it| wanted.contains(it))
        && !grants::are_approved(workspace, settings)?)
}

fn record(workspace: &Workspace, key: &TicketKey) -> Store<InstallRecord> {
    Store::at(workspace.ticket_dir(key).join("setup.json"))
}

/// Waits for a set-up that is under way, or does one that is due.
pub(crate) fn ensure(session: &SandboxSession) -> Result<InstallRecord, Error> {
    let SandboxSession { workspace, key, sandbox, settings, .. } = session;
    if lacks_trust(workspace, settings)? {
        let command = settings.setup().unwrap_or_default().join("; ");
        let why = "was not run: it needs a person to run `pitcrew trust`".to_owned();
        let failure = Some(SetupFailure { command, why, log: None });
        return Ok(InstallRecord { failure, ..InstallRecord::default() });
    }
    // An install may touch a lockfile while it runs, so the files are read only under the lock.
    let _lock = Lock::acquire(&workspace.ticket_dir(key).join("setup.lock"))?;
    let steps = steps_for(workspace, settings, &sandbox.tree())?;
    let store = record(workspace, key);
    let mut last = store.load()?;
    if SharedInstall::of(workspace)?.give_to_sandbox(session)? {
        let tried = steps.iter().map(|step| step.stamp.clone()).collect();
        last = InstallRecord { commands: labels(&steps), tried, ..InstallRecord::default() };
        store.save(&last)?;
    }
    if last.is_current(&steps) {
        return Ok(last);
    }
    // If this is interrupted, what it has begun to replace must not count as installed.
    last.tried =
        steps.iter().filter(|it| last.has_installed(it)).map(|it| it.stamp.clone()).collect();
    store.update(|stored| {
        *stored = InstallRecord { tried: last.tried.clone(), ..InstallRecord::default() }
    })?;

    let tried = steps.iter().map(|step| step.stamp.clone()).collect();
    let mut setup = InstallRecord { commands: labels(&steps), tried, ..InstallRecord::default() };
    for step in steps.iter().filter(|step| !last.has_installed(step)) {
        let Some(failure) = attempt(session, step)? else { continue };
        setup.failed.push(step.stamp.clone());
        setup.failure.get_or_insert(failure);
        if step.script.is_none() {
            break;
        }
    }
    store.update(|stored| stored.clone_from(&setup))?;
    Ok(setup)
}

fn attempt(
    session: &SandboxSession,
    InstallStep { label, script, .. }: &InstallStep,
) -> Result<Option<SetupFailure>, Error> {
    // The audit log records a run's line, so a long script goes before it and the line names it.
    let mut access = Access::default();
    access.prelude = script.clone().unwrap_or_default();
    access.is_install = true;
    access.label = Some(format!("`{label}`"));
    access.reach.hosts = test_commands::with_files(
        &session.workspace,
        &session.sandbox.tree(),
        commands::registries,
    )?;
    let comment = format!("# {}", label.replace('\n', " "));
    let line = if script.is_some() { &comment } else { label };
    let (ran, log) =
        session.shell.run(RunSpec { access, ..RunSpec::new("setup", line, &session.sandbox) })?;
    let why = match ran.exit_code {
        Some(0) => return Ok(None),
        Some(127) => "needs a program that is not installed".to_owned(),
        Some(code) => match &ran.likely_cause {
            Some(cause) => {
                let remedy = cause.remedy().trim_end_matches('.');
                format!("exited with {code}. {cause} {remedy}")
            }
            None => format!("exited with {code}"),
        },
        None => "ran past the deadline".to_owned(),
    };
    Ok(Some(SetupFailure { command: label.clone(), why, log: Some(log) }))
}

fn labels(steps: &[InstallStep]) -> Vec<String> {
    steps.iter().map(|step| step.label.clone()).collect()
}

/// A digest of `script` and of the `inputs` below `root`. A file that cannot be read counts as empty.
fn stamp(script: &str, inputs: &[RepoPath], root: &Root) -> String {
    let mut digest = Sha256::new_with_prefix(script);
    for input in inputs {
        let path = root.resolve(input.as_str()).map(|inside| root.path().join(inside));
        let content = path.ok().filter(|path| path.is_file()).and_then(|path| fs::read(path).ok());
        digest.update(format!("\0{input}\0"));
        digest.update(content.unwrap_or_default());
    }
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
