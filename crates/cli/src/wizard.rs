//! The questions of `setup`. One that a flag has answered is not asked.

use std::io::{self, Write};

use dialoguer::theme::ColorfulTheme;
use dialoguer::{Confirm, Input, MultiSelect, Password};
use pitcrew_agent_core::secret::Secret;
use pitcrew_crew::{Crew, Login, Project, SetupChoices};

use crate::exit::Failure;

pub(crate) async fn ask(crew: &Crew, choices: &mut SetupChoices) -> Result<Project, Failure> {
    let project = project(crew)?;
    let options = project.setup_options()?;
    if options.rules_files.is_empty() {
        choices.starter =
            choices.starter || confirm("It has no rules file. Write a starter AGENTS.md?", true)?;
    } else if choices.rules_files.is_none() {
        let picked = pick("Which rules files should it follow?", options.rules_files.clone())?;
        let is_all = picked.len() == options.rules_files.len();
        // With no list, a file that the team adds later counts too.
        choices.rules_files = Some(
            picked
                .into_iter()
                .filter(|_| !is_all)
                .map(|at| options.rules_files[at].0.clone())
                .collect(),
        );
    }
    if choices.editors.is_empty() {
        let editors = options
            .editors
            .iter()
            .map(|(_, name, is_installed)| ((*name).to_owned(), *is_installed));
        choices.editors = pick("Which editors?", editors)?
            .into_iter()
            .map(|at| options.editors[at].0.to_owned())
            .collect();
    }
    let mut logins = std::mem::take(&mut choices.logins);
    if logins.is_empty() {
        let all = pitcrew_crew::service_ids()
            .map(|id| Login::from_env(&id))
            .collect::<Result<Vec<_>, _>>()?;
        let picked = pick(
            "Which services? Tickets in .tickets/ need none",
            all.iter().map(|it| (it.name(), false)),
        )?;
        logins.extend(picked.into_iter().map(|at| all[at].clone()));
    }
    for login in logins {
        choices.logins.extend(sign_in(login).await?);
    }
    if choices.private_network.is_none() {
        let question = "Give tests a private network? Ports never collide, and nothing gets out";
        choices.private_network = confirm(question, false)?.then_some(true);
    }
    Ok(project)
}

pub(crate) fn confirm(question: &str, default: bool) -> io::Result<bool> {
    Ok(Confirm::with_theme(&ColorfulTheme::default())
        .with_prompt(question)
        .default(default)
        .interact()?)
}

fn project(crew: &Crew) -> Result<Project, Failure> {
    let mut folder = crew.open(None).ok().map(|it| it.path().to_string_lossy().into_owned());
    loop {
        let typed = text("Which project?", folder.take())?.unwrap_or_default();
        match crew.open(Some(&pitcrew_storage::expand_home(&typed))) {
            Ok(project) => return Ok(project),
            Err(error) => writeln!(io::stderr(), "{error}")?,
        }
    }
}

/// Until the service takes the token, or the user gives up.
async fn sign_in(mut login: Login) -> io::Result<Option<Login>> {
    let name = login.name();
    loop {
        let hint = login.url_hint().map(|hint| format!(" ({hint})")).unwrap_or_default();
        login.url = text(&format!("{name}'s address{hint}"), login.url.take())?;
        if login.takes_email() {
            login.email = text("Your email address there (only on Cloud)", login.email.take())?;
        }
        if login.token.is_none() {
            let typed =
                Password::with_theme(&ColorfulTheme::default()).with_prompt("Token").interact()?;
            login.token = Some(Secret::new(typed.trim()));
        }
        match login.test().await {
            Ok(user) => {
                writeln!(
                    io::stderr(),
                    "{name} knows you as {}.",
                    pitcrew_agent_core::text::one_line(&user)
                )?;
                return Ok(Some(login));
            }
            Err(cause) => writeln!(io::stderr(), "{cause}")?,
        }
        login.token = None;
        if !confirm("Try again?", true)? {
            return Ok(None);
        }
    }
}

fn text(question: &str, default: Option<String>) -> io::Result<Option<String>> {
    let theme = ColorfulTheme::default();
    let input = Input::<String>::with_theme(&theme).with_prompt(question).allow_empty(true);
    let typed = input.with_initial_text(default.unwrap_or_default()).interact_text()?;
    Ok(Some(typed.trim().to_owned()).filter(|it| !it.is_empty()))
}

fn pick(
    question: &str,
    options: impl IntoIterator<Item = (String, bool)>,
) -> io::Result<Vec<usize>> {
    let question = format!("{question} (space picks, enter goes on)");
    Ok(MultiSelect::with_theme(&ColorfulTheme::default())
        .with_prompt(question)
        .items_checked(options)
        .interact()?)
}
