//! How pitcrew is registered with an editor.

use pitcrew_downstream::Service;
use pitcrew_editors::{Editor, Install, Machine};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::workspace::Workspace;

/// What an editor needs to know to start this pitcrew for this project.
pub(crate) fn wanted(workspace: &Workspace, backends: &Backends) -> Result<Install, Error> {
    let program = backends.program()?;
    let mut install = Install::new(Machine::from_env().ok_or(Error::NoHome)?, program.to_owned());
    install.project = Some(workspace.path().to_owned());
    // An editor that is started from a menu has none of a shell's variables.
    if std::env::var_os("PITCREW_HOME").is_some() {
        let home = workspace.home.config_file()?.with_file_name("");
        install.variables.insert(
            "PITCREW_HOME".to_owned(),
            home.components().as_path().to_string_lossy().into_owned(),
        );
    }
    let of_service =
        |it: &Service| [it.url_variable()].into_iter().chain(it.token_variables().iter().copied());
    let others =
        ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "CARGO_HOME", "RUSTUP_HOME", "SSH_AUTH_SOCK"];
    let mut emails: Vec<_> = Service::ALL.iter().filter_map(|it| it.email_variable()).collect();
    emails.dedup();
    let services = Service::ALL.iter().flat_map(of_service);
    install.inherited =
        others.into_iter().chain(emails).chain(services).map(str::to_owned).collect();
    Ok(install)
}

/// Whether the hooks that are registered now skip the editor's own prompt.
pub(crate) fn approves(editor: &dyn Editor, install: &Install) -> bool {
    let hooks = editor.files(install).into_iter().flat_map(|file| file.hooks().unwrap_or_default());
    hooks.flatten().flatten().any(|word| word == "--approve")
}
