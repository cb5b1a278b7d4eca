//! Gives a run the variables, paths, servers and commands that the settings ask for, once a person has approved.

use std::path::PathBuf;
use std::{env, fs};

use pitcrew_agent_core::secret::Secret;
use pitcrew_sandbox::{Access, real_path};
use pitcrew_storage::expand_home;

use super::grants;
use crate::error::Error;
use crate::runtime::settings;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// Adds those settings to `access`.
pub(crate) fn extend(
    workspace: &Workspace,
    settings: &Settings,
    access: &mut Access,
) -> Result<(), Error> {
    if settings.access_settings().is_empty() {
        return Ok(());
    }
    let expand = |paths: &[String]| Vec::from_iter(paths.iter().map(|it| expand_home(it)));
    let readable = expand(settings.readable());
    let writable = expand(settings.writable());
    if !grants::are_approved(workspace, settings)? {
        access.awaiting_trust.extend(settings.variables().into_iter().map(|it| it.name));
        let paths = readable.iter().chain(&writable);
        access.awaiting_trust.extend(paths.map(|it| real_path(it).display().to_string()));
        access.awaiting_trust.extend(settings.sandbox.hosts.iter().cloned());
        access.awaiting_trust.extend(settings.sandbox.host_ports.iter().map(ToString::to_string));
        return Ok(());
    }
    refuse_own_files(workspace, settings)?;
    for variable in settings.variables() {
        if let Some(value) = variable.value {
            access.variables.push((variable.name, value));
        } else if let Ok(value) = env::var(&variable.name) {
            access.secrets.push((variable.name, Secret::new(value)));
        }
    }
    for folder in writable.iter().filter(|path| !path.exists()) {
        // Only a path that exists can be granted. If it cannot be made, the run says so itself.
        let _ = fs::create_dir_all(folder);
    }
    access.linked_into_home.extend(readable.iter().chain(&writable).cloned());
    access.readable.extend(readable);
    access.writable.extend(writable);
    access.reach.hosts.extend_from_slice(&settings.sandbox.hosts);
    access.reach.ports.extend(settings.sandbox.host_ports.iter().map(|port| port.get()));
    access.before.clone_from(&settings.sandbox.before_run);
    access.after.clone_from(&settings.sandbox.after_run);
    Ok(())
}

/// Refuses settings that would open pitcrew's state or config to a run. Such a run could approve
/// anything for itself, and the config holds tokens too.
pub(crate) fn refuse_own_files(workspace: &Workspace, settings: &Settings) -> Result<(), Error> {
    let config = real_path(&workspace.home.config_file()?);
    let state = real_path(&workspace.repo.state_dir());
    let git_folder = state.parent().map_or_else(|| state.clone(), PathBuf::from);
    let refusal = |written: &str, what: &str| Error::Settings {
        path: workspace.path().join(settings::FILE),
        cause: format!("{written:?} would open {what} to every run, so name a narrower path"),
    };
    for written in settings.readable().iter().chain(settings.writable()) {
        if config.starts_with(real_path(&expand_home(written))) {
            return Err(refusal(written, "pitcrew's own config"));
        }
    }
    for written in settings.writable() {
        let path = real_path(&expand_home(written));
        if git_folder.starts_with(&path) || path.starts_with(&git_folder) {
            return Err(refusal(written, "the shared git folder"));
        }
    }
    Ok(())
}

/// Says which of those settings wait for a person's approval, if any do.
pub(crate) fn pending_warning(workspace: &Workspace) -> Result<Option<String>, Error> {
    let settings = workspace.settings()?;
    let Some(warning) = warning(&settings) else { return Ok(None) };
    Ok((!grants::are_approved(workspace, &settings)?).then_some(warning))
}

/// The warning for `settings` that a person has not approved.
pub(crate) fn warning(settings: &Settings) -> Option<String> {
    let names = settings.access_settings();
    let verb = if names.len() == 1 { "has" } else { "have" };
    let warning =
        format!("{} {verb} no effect until a person runs `pitcrew trust`", names.join(" and "));
    (!names.is_empty()).then_some(warning)
}
