//! Prepares one run of a coding program: its private folder, its variables and what it may reach.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pitcrew_agent_core::secret::{self, Secret};
use pitcrew_agent_core::text;
use pitcrew_sandbox::{Access, find_program};
use tempfile::TempDir;
use tokio::sync::mpsc::UnboundedReceiver;

use super::{CoderConfig, Task};
use crate::{Error, Launch};

/// Words in a failure's message that show that nobody is logged in.
const NOT_LOGGED_IN: &[&str] =
    &["401", "api key", "api_key", "auth", "log in", "login", "logged in"];
const STDERR: &str = "stderr";

/// How a coding program is found, and how it reaches its model.
pub(super) struct Program {
    /// The name of its command, which is also that of the coder and of its hook's dialect.
    pub(super) name: &'static str,
    /// Tells the user how to install the program.
    pub(super) install: &'static str,
    /// Tells the user how to log in.
    pub(super) log_in: &'static str,
    /// The variables that may hold its key.
    pub(super) keys: &'static [&'static str],
    /// The servers of its model, which a private network lets it reach.
    pub(super) hosts: &'static [&'static str],
    /// The variables in which a user names another server.
    pub(super) address_variables: &'static [&'static str],
}

/// The files, variables and access of one run.
pub(super) struct RunSetup<'a> {
    program: &'a Program,
    /// The program's path, and the arguments that the user has configured.
    words: Vec<String>,
    temp_dir: TempDir,
    /// The folder that the agent works in.
    pub(super) folder: &'a Path,
    /// The shell line of the hook, if the program has one. Unless pitcrew answers, it exits with 2,
    /// which every coding program takes as a denial.
    pub(super) hook: String,
    pub(super) access: Access,
}

impl Program {
    pub(super) fn find(&self, config: &CoderConfig) -> Result<String, Error> {
        let program = config.command.as_deref().unwrap_or(self.name);
        let found = find_program(program).map(|path| path.to_string_lossy().into_owned());
        found.ok_or_else(|| Error::Missing {
            runner: self.name,
            program: program.to_owned(),
            how: self.install,
        })
    }
}

impl<'a> RunSetup<'a> {
    pub(super) fn new(
        program: &'a Program,
        task: &Task<'_>,
        folder: &'a Path,
    ) -> Result<Self, Error> {
        let CoderConfig { args, env: variables, inherit, .. } = task.config;
        let path = program.find(task.config)?;
        let temp_dir = tempfile::Builder::new().prefix("pitcrew-agent-").tempdir()?;
        #[cfg(unix)]
        fs::set_permissions(temp_dir.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;

        let mut access = Access::default();
        access.reach.hosts.extend(program.hosts.iter().map(|host| (*host).to_owned()));
        let inherited = program.address_variables.iter().flat_map(env::var);
        let configured = variables.values().chain(args).cloned();
        inherited.chain(configured).for_each(|text| access.reach.add_addresses_in(&text));
        access.is_read_only = !task.agent.mode.may_write();
        access.writable.push(temp_dir.path().to_owned());
        access.readable.extend(installation(path.as_ref()));

        let words = [&[path], &args[..]].concat();
        let mut setup = Self { program, words, temp_dir, folder, hook: String::new(), access };
        for name in program.keys.iter().copied().chain(inherit.iter().map(String::as_str)) {
            setup.inherit(name);
        }
        for (name, value) in variables {
            match secret::is_credential_name(name) {
                true => setup.access.secrets.push((name.clone(), Secret::new(value))),
                false => setup.set(name, value),
            }
        }
        Ok(setup)
    }

    /// The run's private folder.
    pub(super) fn temp_dir(&self) -> &Path {
        self.temp_dir.path()
    }

    /// Writes a file in the run's temporary folder, and returns its path.
    pub(super) fn file(&self, name: &str, content: &str) -> Result<String, Error> {
        let path = self.temp_dir().join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.temp_dir()))?;
        fs::write(&path, content)?;
        Ok(path.to_string_lossy().into_owned())
    }

    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.access.prelude += &format!("export {}\n", shell_words([&*format!("{name}={value}")]));
    }

    /// Passes a variable that holds a credential on to the program, if it is set.
    pub(super) fn inherit(&mut self, name: &str) {
        let value = env::var(name).ok().filter(|value| !value.is_empty());
        self.access.secrets.extend(value.map(|value| (name.to_owned(), Secret::new(value))));
    }

    /// The names of the credentials that are passed on to the program.
    pub(super) fn keys(&self) -> Vec<&str> {
        self.access.secrets.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// If the program has no key, links the user's login file into the temporary folder as `name`.
    /// A copy would not do, because refreshing a token makes the one in the user's file invalid.
    pub(super) fn link_login(&mut self, login: &Path, name: &str) {
        if login.is_file() && self.access.secrets.is_empty() {
            self.access.prelude += &format!(
                "{}\n",
                shell_words([
                    "ln",
                    "-s",
                    &login.to_string_lossy(),
                    &self.temp_dir().join(name).to_string_lossy()
                ])
            );
            self.access.writable.push(login.to_owned());
        }
    }

    /// The launch of the program with more `arguments`, and the receiver of its lines. `input` is the
    /// redirection that gives it its stdin.
    pub(super) fn launch(
        &self,
        arguments: &[String],
        input: &str,
    ) -> (Launch, UnboundedReceiver<String>) {
        let command = shell_words(self.words.iter().chain(arguments).map(String::as_str));
        let stderr = shell_words([&*self.temp_dir().join(STDERR).to_string_lossy()]);
        Launch::new(
            self.program.name,
            format!("exec {command} {input} 2>{stderr}"),
            self.access.clone(),
        )
    }

    /// Says why the run has failed, and how to log in if that is what is missing. With no `cause`,
    /// the program's last words on stderr are taken.
    pub(super) fn explain_failure(&self, cause: Option<&str>, exit_code: Option<i32>) -> String {
        let stderr = fs::read_to_string(self.temp_dir().join(STDERR)).unwrap_or_default();
        let stderr = self.access.secrets.iter().fold(stderr, |text, (_, key)| key.scrub(text));
        let lines: Vec<_> = stderr
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with("    at "))
            .collect();
        let last_words = lines[lines.len().saturating_sub(4)..].join(" ");
        let cause = text::clip(&text::one_line(&secret::redact(cause.unwrap_or(&last_words))), 600)
            .into_owned();
        let fix = if NOT_LOGGED_IN.iter().any(|sign| cause.to_lowercase().contains(sign)) {
            self.program.log_in
        } else {
            ""
        };
        let code = exit_code
            .filter(|code| *code != 0)
            .map(|code| format!(" with exit code {code}"))
            .unwrap_or_default();
        let cause =
            if cause.is_empty() { "it gave no result" } else { cause.trim_end_matches('.') };
        format!("{} failed{code}: {cause}. {fix}", self.program.name).trim_end().to_owned()
    }
}

/// The user's own config folder of a program: that in `variable`, or else `usual` in their home.
pub(super) fn users_folder(variable: &str, usual: &str) -> PathBuf {
    env::var_os(variable)
        .map_or_else(|| env::home_dir().unwrap_or_default().join(usual), PathBuf::from)
}

/// The path that the program must read in order to start: its Node packages, its Python
/// environment, or else itself. That may lie in the user's home folder, which is otherwise hidden.
fn installation(program: &Path) -> Option<PathBuf> {
    let real = program.canonicalize().ok()?;
    let holds_packages =
        |it: &&Path| it.ends_with("node_modules") || it.join("pyvenv.cfg").is_file();
    Some(real.ancestors().filter(holds_packages).last().unwrap_or(&real).to_owned())
}

pub(super) fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let words: Vec<_> = words.into_iter().map(|word| word.replace('\0', "")).collect();
    shlex::try_join(words.iter().map(String::as_str)).expect("no NUL is left")
}
