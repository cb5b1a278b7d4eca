//! Whether a project's runs have a private network.
//!
//! The team's settings can make it private by themselves. To open it again takes `pitcrew trust`,
//! so that a commit which drops the setting does not open it unseen.

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::home::PrivateBy;
use crate::runtime::settings::{NetworkSetting, Settings};
use crate::runtime::workspace::Workspace;

pub(crate) fn is_private(workspace: &Workspace, settings: &Settings) -> Result<bool, Error> {
    let saved = workspace.defaults()?.private_network;
    let is_asked_for = settings.sandbox.network == NetworkSetting::Private;
    if is_asked_for && saved.is_none() {
        // A user whose config cannot be written still gets the private network.
        let _ =
            workspace.home.save(workspace.path(), |it| it.private_network = Some(PrivateBy::Team));
    }
    Ok(is_asked_for || saved.is_some())
}

/// Whether the settings have gone back to an open network, and no person has approved that.
pub(crate) fn waits_to_open(workspace: &Workspace, settings: &Settings) -> Result<bool, Error> {
    Ok(settings.sandbox.network == NetworkSetting::Open
        && workspace.defaults()?.private_network == Some(PrivateBy::Team))
}

/// What every result must say, if the runs' network is not as the settings ask.
pub(crate) fn warning(
    workspace: &Workspace,
    backends: &Backends,
    settings: &Settings,
) -> Result<Option<String>, Error> {
    let is_impossible = || backends.executor.as_ref().is_some_and(|it| !it.has_private_network());
    let warning = if is_private(workspace, settings)? && is_impossible() {
        Some("the network was open, since this system allows a run none of its own")
    } else {
        waits_to_open(workspace, settings)?
            .then_some("the network stays private until a person runs `pitcrew trust`")
    };
    Ok(warning.map(str::to_owned))
}
