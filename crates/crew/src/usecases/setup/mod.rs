//! `setup`: from an installed binary to an editor that can `do` a ticket.

pub(crate) mod logins;
pub(crate) mod registration;
pub(crate) mod report;
mod starter;

use pitcrew_editors::{Change, EDITORS, Editor, Machine};
use pitcrew_rules::{RuleFiles, RuleSet, Selection};

use self::logins::Login;
use self::report::SetupReport;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::home::PrivateBy;
use crate::runtime::rule_sources::RuleSources;
use crate::runtime::workspace::Workspace;

/// Sandboxes go inside the checkout, since most editors write nowhere else. The folder's name
/// starts with a dot so that most tools skip it.
const SANDBOX_DIR: &str = ".sandboxes/{key}";

/// What there is to choose from.
#[derive(Debug)]
#[non_exhaustive]
pub struct SetupOptions {
    /// Each editor's id and name, and whether it is installed.
    pub editors: Vec<(&'static str, &'static str, bool)>,
    /// The project's rules files, and whether each is followed now.
    pub rules_files: Vec<(String, bool)>,
}

/// What a user has chosen.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SetupChoices {
    /// The editors, by id.
    pub editors: Vec<String>,
    /// The rules files to follow. With none that stays as it is, and an empty list stands for all.
    pub rules_files: Option<Vec<String>>,
    /// Whether to write an `AGENTS.md`, if there is none.
    pub starter: bool,
    /// The services to test and save.
    pub logins: Vec<Login>,
    /// Whether the hooks skip the editor's prompt for what the policy allows. With none that stays as it is.
    pub approves: Option<bool>,
    /// Whether this user's runs in the project get a private network. With none that stays as it is.
    pub private_network: Option<bool>,
    /// Whether to take the named editors and services out instead or, with none named, all that setup did to editors and defaults.
    pub remove: bool,
    /// Whether to change nothing.
    pub dry_run: bool,
}

/// The ids of all editors.
pub fn editor_ids() -> impl Iterator<Item = &'static str> {
    EDITORS.iter().map(|editor| editor.id())
}

/// The editors of this machine, and the rules files of this project.
pub(crate) fn options(workspace: &Workspace) -> Result<SetupOptions, Error> {
    let machine = Machine::from_env().ok_or(Error::NoHome)?;
    let is_installed =
        |it: &dyn Editor| it.folder(&machine).is_dir() || pitcrew_sandbox::is_installed(it.id());
    let followed = workspace.defaults()?.rules_files;
    let is_followed = |file: &String| followed.as_ref().is_none_or(|it| it.contains(file));
    Ok(SetupOptions {
        editors: EDITORS.iter().map(|it| (it.id(), it.name(), is_installed(*it))).collect(),
        rules_files: known_rules_files(&workspace.unrecorded())?
            .into_iter()
            .map(|file| (file.clone(), is_followed(&file)))
            .collect(),
    })
}

/// Registers pitcrew with the chosen editors and saves the rest, or undoes that.
pub(crate) async fn apply(
    workspace: &Workspace,
    backends: &Backends,
    choices: SetupChoices,
) -> Result<SetupReport, Error> {
    let workspace = &workspace.unrecorded();
    let mut install = registration::wanted(workspace, backends)?;
    let named = choices
        .editors
        .iter()
        .map(|id| pitcrew_editors::editor(id).ok_or_else(|| Error::NoEditor(id.clone())));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    let is_for_all = choices.remove && named.is_empty() && choices.logins.is_empty();
    if let Some(files) = choices.rules_files.as_deref().filter(|it| !it.is_empty()) {
        RuleSources::find(workspace, files, &workspace.settings()?)?;
    }

    let mut done = SetupReport::new(choices.dry_run, choices.remove);
    if is_for_all || !choices.remove {
        save_defaults(workspace, &choices, &mut done)?;
    }
    for login in &choices.logins {
        logins::keep(&workspace.home, login, &mut done).await?;
    }
    let starter = workspace.path().join("AGENTS.md");
    if choices.starter && !choices.remove && starter.symlink_metadata().is_err() {
        done.apply("Rules", Change::creating(starter, starter::text(workspace)?))?;
    }
    for editor in
        EDITORS.iter().filter(|it| is_for_all || named.iter().any(|named| named.id() == it.id()))
    {
        install.approves =
            choices.approves.unwrap_or_else(|| registration::approves(*editor, &install));
        editor.files(&install).iter().for_each(|file| done.edit(*editor, file));
        let obstacle = editor.obstacle(&install.machine).filter(|_| !choices.remove);
        done.to_do.extend(obstacle.map(|it| format!("{} runs no hook yet: {it}.", editor.name())));
    }
    Ok(done)
}

fn save_defaults(
    workspace: &Workspace,
    choices: &SetupChoices,
    done: &mut SetupReport,
) -> Result<(), Error> {
    let settings = workspace.settings()?;
    let saved = workspace.defaults()?;
    let here = Some(workspace.path().to_owned());
    let last = workspace.home.config()?.default_project;
    let (project, sandbox_dir, rules_files) = match choices.remove {
        true => (last.clone().filter(|_| last != here), None, None),
        false => (
            here,
            saved.sandbox_dir.clone().or(Some(SANDBOX_DIR.to_owned())),
            choices.rules_files.clone().or(saved.rules_files.clone()).filter(|it| !it.is_empty()),
        ),
    };
    let by_team = saved.private_network.filter(|it| *it == PrivateBy::Team);
    let private_network = match choices.private_network {
        Some(true) => Some(PrivateBy::User),
        None if !choices.remove => saved.private_network,
        _ => by_team,
    };
    let changes = [
        (
            "network",
            private_network != saved.private_network,
            private_network.map(|_| "private".to_owned()),
        ),
        ("default project", project != last, project.as_ref().map(|it| it.display().to_string())),
        ("folder for sandboxes", sandbox_dir != saved.sandbox_dir, sandbox_dir.clone()),
        (
            "rules files",
            rules_files != saved.rules_files,
            rules_files.as_ref().map(|it| it.join(", ")),
        ),
    ];
    let changes = changes.into_iter().filter(|(_, is_changed, _)| *is_changed);
    done.saved.extend(
        changes.map(|(what, _, now)| {
            format!("{what}: {}", now.as_deref().unwrap_or("no longer saved"))
        }),
    );

    let is_outside = |dir: &String| dir.starts_with(['~', '/']) || dir.starts_with("..");
    if let Some(dir) = settings.layout().dir.filter(|dir| is_outside(dir) && !choices.remove) {
        done.to_do.push(format!("Sandboxes go to {dir}, outside the project. Let your editor write there, as with `--add-dir`."));
    }
    if settings.rules_files.is_some() && choices.rules_files.is_some() {
        done.to_do.push(
            "`rulesFiles` in .mcp-agent.json outranks your choice of rules files.".to_owned(),
        );
    }
    if !choices.dry_run && !done.saved.is_empty() {
        workspace.home.update(|config| config.default_project = project)?;
        workspace.home.save(workspace.path(), |it| {
            it.sandbox_dir = sandbox_dir;
            it.rules_files = rules_files;
            it.private_network = private_network;
        })?;
    }
    Ok(())
}

/// The project's files with well-known names, whoever follows them.
fn known_rules_files(workspace: &Workspace) -> Result<Vec<String>, Error> {
    let checkout = workspace.repo.checkout();
    let files =
        RuleFiles::find(checkout.root()?, &checkout.files(&workspace.git())?, &Selection::Known)?;
    let rules = RuleSet::gather(&[&files], &[])?;
    Ok(rules
        .applied
        .into_iter()
        .map(|it| it.source)
        .chain(rules.others.into_iter().map(|it| it.source))
        .collect())
}
