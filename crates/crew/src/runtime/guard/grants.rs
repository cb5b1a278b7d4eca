//! What a project's settings ask for beyond the built-in policy, and whether a person has approved it.
//!
//! A repository may tighten the policy by itself. To loosen it takes `pitcrew trust`.

use pitcrew_policy::{CommandPolicy, Decision};

use super::policy_context;
use crate::error::Error;
use crate::runtime::home::Grants;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// Everything in `settings` that needs approval.
pub(crate) fn wanted(workspace: &Workspace, settings: &Settings) -> Result<Grants, Error> {
    let mut commands = Vec::new();
    for command in settings.commands() {
        if !policy_allows(workspace, settings, command)? {
            commands.push(command.clone());
        }
    }
    Ok(Grants {
        allow: settings.policy.allowed().map(str::to_owned).collect(),
        commands,
        env: settings.variables().iter().map(|it| it.to_grant()).collect(),
        readable: settings.readable().to_vec(),
        writable: settings.writable().to_vec(),
        hosts: settings.sandbox.hosts.clone(),
        host_ports: settings.sandbox.host_ports.iter().map(|port| port.get()).collect(),
        before_run: settings.sandbox.before_run.clone(),
        after_run: settings.sandbox.after_run.clone(),
    })
}

/// Whether a person has approved all that `settings` ask for.
pub(crate) fn are_approved(workspace: &Workspace, settings: &Settings) -> Result<bool, Error> {
    let wanted = wanted(workspace, settings)?;
    Ok(settings.is_approved_for_ci
        || wanted == Grants::default()
        || workspace.defaults()?.trusted == Some(wanted))
}

/// Whether the policy or a person allows a configured command. It need not be in the settings any
/// more, since a batch keeps the commands that it was planned with.
pub(crate) fn allow_command(
    workspace: &Workspace,
    settings: &Settings,
    command: &str,
) -> Result<bool, Error> {
    let approved = workspace.defaults()?.trusted.unwrap_or_default();
    Ok(approved.commands.iter().any(|it| it == command)
        || policy_allows(workspace, settings, command)?)
}

/// The first command of the settings that the policy denies, rather than asks about.
pub(crate) fn first_denied(
    workspace: &Workspace,
    settings: &Settings,
) -> Result<Option<String>, Error> {
    for command in settings.commands() {
        if decide(workspace, settings, command)? == Decision::Deny {
            return Ok(Some(command.clone()));
        }
    }
    Ok(None)
}

fn policy_allows(workspace: &Workspace, settings: &Settings, command: &str) -> Result<bool, Error> {
    Ok(decide(workspace, settings, command)? == Decision::Allow)
}

fn decide(workspace: &Workspace, settings: &Settings, command: &str) -> Result<Decision, Error> {
    let context = policy_context::of_tree(workspace.repo.checkout(), workspace.path(), command)?;
    Ok(settings.policy.build(false).command(command, &context).decision)
}
