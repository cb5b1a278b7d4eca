//! `setup`: from an installed binary to an editor that can `do` a ticket.

mod doctor;
mod logins;
mod starter;

use std::path::PathBuf;

use pitcrew_agent_core::{displayed_by, text};
use pitcrew_downstream::Service;
use pitcrew_editors::{Change, ConfigFile, EDITORS, Editor, Install, Machine};
use serde::Serialize;

pub use self::doctor::Diagnosis;
pub use self::logins::{Login, service_ids};
use crate::{Error, Project};

/// Inside the checkout, since most editors write nowhere else. Many tools skip a folder with a dot.
const SANDBOX_DIR: &str = ".sandboxes/{key}";

/// What there is to choose from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Survey {
    /// Each editor's id and name, and whether it is installed.
    pub editors: Vec<(&'static str, &'static str, bool)>,
    /// The project's rules files, and whether each is followed now.
    pub rules_files: Vec<(String, bool)>,
}

/// What a user has chosen.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choices {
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
    /// Whether to take the named editors and services out instead or, with none named, all that setup did to editors and defaults.
    pub remove: bool,
    /// Whether to change nothing.
    pub dry_run: bool,
}

/// What a setup has done, or would.
#[derive(Debug, Default, Serialize)]
pub struct Onboarded {
    dry_run: bool,
    remove: bool,
    files: Vec<Touched>,
    /// What is saved in the user's config, in words, since a diff would show its tokens.
    saved: Vec<String>,
    failures: Vec<String>,
    /// What only a person can do.
    to_do: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Touched {
    owner: &'static str,
    path: PathBuf,
    /// `created`, `changed`, `deleted`, `unchanged` or `left_alone`.
    action: &'static str,
    diff: Option<String>,
    snippet: Option<String>,
}

displayed_by!(Onboarded, "onboarded.txt");

/// The ids of all editors.
pub fn editor_ids() -> impl Iterator<Item = &'static str> {
    EDITORS.iter().map(|editor| editor.id())
}

impl Onboarded {
    /// Whether all that was asked for could be done.
    pub fn is_whole(&self) -> bool {
        self.failures.is_empty()
    }

    fn edit(&mut self, editor: &dyn Editor, file: &ConfigFile) {
        let change = if self.remove { file.without_ours() } else { file.with_ours() };
        let done = change
            .map_err(|it| it.to_string())
            .and_then(|it| self.apply(editor.name(), it).map_err(|it| it.to_string()));
        if let Err(cause) = done {
            self.failures.push(cause);
            let (path, snippet) = (file.path().to_owned(), Some(file.snippet()));
            self.files.push(Touched {
                owner: editor.name(),
                path,
                action: "left_alone",
                diff: None,
                snippet,
            });
        }
    }

    fn apply(&mut self, owner: &'static str, change: Change) -> Result<(), Error> {
        let action = match (change.before.is_empty(), change.after.is_empty()) {
            _ if change.is_idle() && self.remove => return Ok(()),
            _ if change.is_idle() => "unchanged",
            (true, _) => "created",
            (_, true) => "deleted",
            _ => "changed",
        };
        if !self.dry_run && !change.is_idle() {
            change.apply()?;
        }
        let diff =
            (self.dry_run && !change.is_idle()).then(|| text::diff(&change.before, &change.after));
        self.files.push(Touched { owner, path: change.path, action, diff, snippet: None });
        Ok(())
    }
}

impl Project {
    /// The editors of this machine, and the rules files of this project.
    pub fn survey(&self) -> Result<Survey, Error> {
        let (project, machine) = (self.unrecorded(), Machine::from_env().ok_or(Error::NoHome)?);
        let is_installed = |it: &dyn Editor| {
            it.folder(&machine).is_dir() || pitcrew_sandbox::is_installed(it.id())
        };
        let followed = self.home.defaults(self.path())?.rules_files;
        let is_followed = |file: &String| followed.as_ref().is_none_or(|it| it.contains(file));
        Ok(Survey {
            editors: EDITORS.iter().map(|it| (it.id(), it.name(), is_installed(*it))).collect(),
            rules_files: project
                .known_rules_files()?
                .into_iter()
                .map(|file| (file.clone(), is_followed(&file)))
                .collect(),
        })
    }

    /// Registers pitcrew with the chosen editors and saves the rest, or undoes that.
    pub async fn onboard(&self, choices: Choices) -> Result<Onboarded, Error> {
        let project = self.unrecorded();
        let mut install = project.install()?;
        let named = choices
            .editors
            .iter()
            .map(|id| pitcrew_editors::editor(id).ok_or_else(|| Error::NoEditor(id.clone())));
        let named = named.collect::<Result<Vec<_>, _>>()?;
        let is_for_all = choices.remove && named.is_empty() && choices.logins.is_empty();
        if let Some(files) = choices.rules_files.as_deref().filter(|it| !it.is_empty()) {
            project.rule_sources(files, &project.settings()?)?;
        }

        let mut done =
            Onboarded { dry_run: choices.dry_run, remove: choices.remove, ..Onboarded::default() };
        if is_for_all || !choices.remove {
            project.save_defaults(&choices, &mut done)?;
        }
        for login in &choices.logins {
            project.keep_login(login, &mut done).await?;
        }
        let starter = self.path().join("AGENTS.md");
        if choices.starter && !choices.remove && starter.symlink_metadata().is_err() {
            done.apply("Rules", Change::creating(starter, project.starter()?))?;
        }
        for editor in EDITORS
            .iter()
            .filter(|it| is_for_all || named.iter().any(|named| named.id() == it.id()))
        {
            install.approves = choices.approves.unwrap_or_else(|| approves(*editor, &install));
            editor.files(&install).iter().for_each(|file| done.edit(*editor, file));
            let obstacle = editor.obstacle(&install.machine).filter(|_| !choices.remove);
            done.to_do
                .extend(obstacle.map(|it| format!("{} runs no hook yet: {it}.", editor.name())));
        }
        Ok(done)
    }

    fn install(&self) -> Result<Install, Error> {
        let program =
            self.executor.as_ref().and_then(|it| it.program()).ok_or(Error::NoExecutor)?;
        let mut install =
            Install::new(Machine::from_env().ok_or(Error::NoHome)?, program.to_owned());
        install.project = Some(self.path().to_owned());
        // An editor that is started from a menu has none of a shell's variables.
        if std::env::var_os("PITCREW_HOME").is_some() {
            let home = self.home.config_file()?.with_file_name("");
            install.variables.insert(
                "PITCREW_HOME".to_owned(),
                home.components().as_path().to_string_lossy().into_owned(),
            );
        }
        let of_service = |it: &Service| {
            [it.url_variable()].into_iter().chain(it.token_variables().iter().copied())
        };
        let others = [
            "XDG_CONFIG_HOME",
            "XDG_CACHE_HOME",
            "CARGO_HOME",
            "RUSTUP_HOME",
            "SSH_AUTH_SOCK",
            "JIRA_EMAIL",
        ];
        install.inherited = others
            .into_iter()
            .chain(Service::ALL.iter().flat_map(of_service))
            .map(str::to_owned)
            .collect();
        Ok(install)
    }

    fn save_defaults(&self, choices: &Choices, done: &mut Onboarded) -> Result<(), Error> {
        let (settings, saved) = (self.settings()?, self.home.defaults(self.path())?);
        let (here, last) = (Some(self.path().to_owned()), self.home.config()?.default_project);
        let (project, sandbox_dir, rules_files) = match choices.remove {
            true => (last.clone().filter(|_| last != here), None, None),
            false => (
                here,
                saved.sandbox_dir.clone().or(Some(SANDBOX_DIR.to_owned())),
                choices
                    .rules_files
                    .clone()
                    .or(saved.rules_files.clone())
                    .filter(|it| !it.is_empty()),
            ),
        };
        let changes = [
            (
                "default project",
                project != last,
                project.as_ref().map(|it| it.display().to_string()),
            ),
            ("folder for sandboxes", sandbox_dir != saved.sandbox_dir, sandbox_dir.clone()),
            (
                "rules files",
                rules_files != saved.rules_files,
                rules_files.as_ref().map(|it| it.join(", ")),
            ),
        ];
        let changes = changes.into_iter().filter(|(_, is_changed, _)| *is_changed);
        done.saved.extend(changes.map(|(what, _, now)| {
            format!("{what}: {}", now.as_deref().unwrap_or("no longer saved"))
        }));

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
            self.home.update(|config| config.default_project = project)?;
            self.home.save(self.path(), |it| {
                (it.sandbox_dir, it.rules_files) = (sandbox_dir, rules_files)
            })?;
        }
        Ok(())
    }
}

/// Whether the hooks that are registered now do.
fn approves(editor: &dyn Editor, install: &Install) -> bool {
    let hooks = editor.files(install).into_iter().flat_map(|file| file.hooks().unwrap_or_default());
    hooks.flatten().flatten().any(|word| word == "--approve")
}
