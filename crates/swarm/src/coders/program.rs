//! Runs a coding program such as Claude Code: a confined child that prints JSON lines.
//!
//! 1. The program gets a private temporary folder with its config, so that the user's own settings
//!    cannot change the run. The config makes pitcrew its hook.
//! 2. The environment starts the program, with the prompt on its stdin.
//! 3. While it runs, we answer its hook and read its events into the report.
//! 4. We stop it at the deadline, after its last turn, or as soon as it reports more actions than
//!    the hook was asked about. That last case means that the policy is being bypassed.
//! 5. If it failed, the report gets the cause, without credentials, and how to log in if that is
//!    what is missing.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs};

use async_trait::async_trait;
use pitcrew_agent_core::secret::{self, Secret};
use pitcrew_agent_core::text;
use pitcrew_sandbox::{Access, find_program};
use serde_json::Value;
use tokio::sync::mpsc;

use super::{Coder, CoderConfig, Ending, Report, Task};
use crate::hook_server::HookServer;
use crate::{Environment, Error, Launch};

/// Words in a failure's message that show that nobody is logged in.
const NOT_LOGGED_IN: &[&str] =
    &["401", "api key", "api_key", "auth", "log in", "login", "logged in"];

/// What differs from one coding program to the next.
pub(super) trait CodingProgram: Send + Sync {
    /// The name of its command, which is also that of the coder and of its hook's dialect.
    const NAME: &'static str;
    /// Tells the user how to install the program.
    const INSTALL: &'static str;
    /// Tells the user how to log in.
    const LOG_IN: &'static str;
    /// The variables that may hold its key.
    const KEYS: &'static [&'static str];
    /// The servers of its model, which a private network lets it reach.
    const HOSTS: &'static [&'static str];
    /// The variables in which a user names another server.
    const ADDRESS_VARIABLES: &'static [&'static str];
    /// Whether the program cannot limit its own turns. pitcrew then counts each tool call as one.
    const LACKS_TURN_LIMIT: bool = false;

    fn admit(&self, task: &Task<'_>) -> Result<(), Error>;

    /// Writes the program's config and returns its arguments. The prompt comes on stdin.
    fn prepare(&self, task: &Task<'_>, setup: &mut RunSetup<'_>) -> Result<Vec<String>, Error>;

    /// Adds one event of the program's output to `report`. Returns whether the event shows that a
    /// command was run or a file was written.
    fn read(&self, event: &Value, report: &mut Report) -> bool;
}

/// Makes a [`Coder`] of a [`CodingProgram`].
pub(super) struct ProgramCoder<P>(pub(super) P);

/// The files, variables and access that are being prepared for one run.
pub(super) struct RunSetup<'a> {
    pub(super) temp_dir: &'a Path,
    /// The folder that the agent works in.
    pub(super) folder: &'a Path,
    /// The shell line of the hook. Unless pitcrew answers, it exits with 2, which every coding
    /// program takes as a denial.
    pub(super) hook: String,
    access: Access,
}

#[async_trait]
impl<P: CodingProgram> Coder for ProgramCoder<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    async fn find(&self, config: &CoderConfig) -> Result<String, Error> {
        let program = config.command.as_deref().unwrap_or(P::NAME);
        let found = find_program(program).map(|path| path.to_string_lossy().into_owned());
        found.ok_or_else(|| Error::Missing {
            runner: P::NAME,
            program: program.to_owned(),
            how: P::INSTALL,
        })
    }

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        self.0.admit(task)
    }

    async fn run(&self, task: &Task<'_>, environment: &dyn Environment) -> Result<Report, Error> {
        let program = self.find(task.config).await?;
        let temp_dir = tempfile::Builder::new().prefix("pitcrew-agent-").tempdir()?;
        #[cfg(unix)]
        fs::set_permissions(temp_dir.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let dialect = pitcrew_editors::dialect(P::NAME).expect("each program has a hook");
        let mut hook_server = HookServer::open(dialect, task.agent, environment).await?;
        if P::LACKS_TURN_LIMIT {
            hook_server.limit = task.agent.max_turns;
        }
        let hook = shell_words([
            &*environment.pitcrew().to_string_lossy(),
            "hook",
            P::NAME,
            "--run",
            &hook_server.address()?,
        ]);
        let hook =
            format!("{hook} || {{ echo 'pitcrew could not judge this call.' >&2; exit 2; }}");
        let mut setup = RunSetup {
            temp_dir: temp_dir.path(),
            folder: environment.folder(),
            hook,
            access: Access::default(),
        };
        setup.access.reach.add_addresses_in(&format!("http://{}", hook_server.address()?));
        let line = self.line(task, &program, &mut setup)?;

        let (launch, printed) = Launch::new(P::NAME, line, setup.access);
        let keys: Vec<Secret> = launch.access.secrets.iter().map(|(_, key)| key.clone()).collect();
        let (mut report, exit_code) =
            self.follow(task, environment, launch, printed, &mut hook_server).await?;

        if report.ending == Ending::Failed
            || report.ending == Ending::Answered && exit_code != Some(0)
        {
            let stderr = keys.iter().fold(
                fs::read_to_string(temp_dir.path().join("stderr")).unwrap_or_default(),
                |text, key| key.scrub(text),
            );
            let cause = Some(&*report.answer)
                .filter(|it| report.ending == Ending::Failed && !it.is_empty());
            report.end(Ending::Failed, Self::explanation(cause, &stderr, exit_code));
        }
        // The program's own list of denials includes the hook's, so the longer list is the fuller
        // one.
        if hook_server.denied.len() >= report.denied.len() {
            report.denied = hook_server.denied;
        }
        Ok(report)
    }
}

impl<P: CodingProgram> ProgramCoder<P> {
    fn line(
        &self,
        task: &Task<'_>,
        program: &str,
        setup: &mut RunSetup<'_>,
    ) -> Result<String, Error> {
        let reach = &mut setup.access.reach;
        reach.hosts.extend(P::HOSTS.iter().map(|host| (*host).to_owned()));
        let inherited = P::ADDRESS_VARIABLES.iter().flat_map(env::var);
        let configured = task.config.env.values().chain(&task.config.args).cloned();
        inherited.chain(configured).for_each(|text| reach.add_addresses_in(&text));
        setup.access.is_read_only = !task.agent.mode.may_write();
        setup.access.writable.push(setup.temp_dir.to_owned());
        setup.access.readable.extend(installation(program.as_ref()));
        P::KEYS
            .iter()
            .copied()
            .chain(task.config.inherit.iter().map(String::as_str))
            .for_each(|name| setup.inherit(name));
        setup.access.secrets.extend(
            task.config
                .env
                .iter()
                .filter(|(name, _)| secret::is_credential_name(name))
                .map(|(name, it)| (name.clone(), Secret::new(it))),
        );
        task.config
            .env
            .iter()
            .filter(|(name, _)| !secret::is_credential_name(name))
            .for_each(|(name, it)| setup.set(name, it));

        let arguments = self.0.prepare(task, setup)?;
        // The program would take a prompt that starts with a slash for one of its own commands.
        let prompt = setup.file(
            "prompt",
            &format!(
                "{}{}",
                if task.prompt.trim_start().starts_with('/') { "Task: " } else { "" },
                task.prompt
            ),
        )?;
        let command = shell_words(
            [program]
                .into_iter()
                .chain(task.config.args.iter().chain(&arguments).map(String::as_str)),
        );
        Ok(format!(
            "exec {command} <{} 2>{}",
            shell_words([&*prompt]),
            shell_words([&*setup.temp_dir.join("stderr").to_string_lossy()])
        ))
    }

    /// Runs the program to its end or to a limit. Returns the report and the exit code.
    async fn follow(
        &self,
        task: &Task<'_>,
        environment: &dyn Environment,
        launch: Launch,
        mut printed: mpsc::UnboundedReceiver<String>,
        hook_server: &mut HookServer<'_>,
    ) -> Result<(Report, Option<i32>), Error> {
        let stop: Arc<AtomicBool> = Arc::clone(&launch.stop);
        let mut run = environment.execute(launch);
        let mut deadline = pin!(tokio::time::sleep(task.deadline()));
        let mut report = Report::default();
        let mut actions_done = 0;
        loop {
            tokio::select! {
                biased;
                Ok(caller) = hook_server.accept() => drop(hook_server.answer(caller).await),
                Some(line) = printed.recv() => {
                    actions_done += u32::from(serde_json::from_str(&line).is_ok_and(|event| self.0.read(&event, &mut report)));
                }
                exit_code = &mut run => {
                    while let Ok(line) = printed.try_recv() {
                        serde_json::from_str(&line).into_iter().for_each(|event| _ = self.0.read(&event, &mut report));
                    }
                    match report.ending {
                        Ending::TurnLimit => report.run_out_of_turns(task),
                        _ if P::LACKS_TURN_LIMIT => report.turns = hook_server.asked + 1,
                        _ => {}
                    }
                    return Ok((report, exit_code?));
                }
                () = &mut deadline => break report.run_out_of_time(task),
            }
            if hook_server.asked > hook_server.limit {
                break report.run_out_of_turns(task);
            }
            if actions_done > hook_server.asked {
                let cause = "it acted without asking the hook. Upgrade it, and see that no setting turns hooks off";
                break report.end(Ending::Failed, cause);
            }
        }
        stop.store(true, Relaxed);
        // The result would only say that the program was stopped.
        let _ = run.await;
        Ok((report, None))
    }

    fn explanation(cause: Option<&str>, stderr: &str, exit_code: Option<i32>) -> String {
        let lines: Vec<_> = stderr
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with("    at "))
            .collect();
        let last_words = lines[lines.len().saturating_sub(4)..].join(" ");
        let cause = text::clip(&text::one_line(&secret::redact(cause.unwrap_or(&last_words))), 600)
            .into_owned();
        let fix = if NOT_LOGGED_IN.iter().any(|sign| cause.to_lowercase().contains(sign)) {
            P::LOG_IN
        } else {
            ""
        };
        let code = exit_code
            .filter(|code| *code != 0)
            .map(|code| format!(" with exit code {code}"))
            .unwrap_or_default();
        let cause =
            if cause.is_empty() { "it gave no result" } else { cause.trim_end_matches('.') };
        format!("{} failed{code}: {cause}. {fix}", P::NAME).trim_end().to_owned()
    }
}

impl RunSetup<'_> {
    /// Writes a file in the run's temporary folder, and returns its path.
    pub(super) fn file(&self, name: &str, content: &str) -> Result<String, Error> {
        let path = self.temp_dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.temp_dir))?;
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
                    &self.temp_dir.join(name).to_string_lossy()
                ])
            );
            self.access.writable.push(login.to_owned());
        }
    }
}

/// The user's own config folder of a program: that in `variable`, or else `usual` in their home.
pub(super) fn users_folder(variable: &str, usual: &str) -> PathBuf {
    env::var_os(variable)
        .map_or_else(|| env::home_dir().unwrap_or_default().join(usual), PathBuf::from)
}

pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// The path that the program must read in order to start. It may lie in the user's home folder,
/// which is otherwise hidden.
fn installation(program: &Path) -> Option<PathBuf> {
    let real = program.canonicalize().ok()?;
    Some(
        real.ancestors()
            .filter(|it| it.ends_with("node_modules"))
            .last()
            .unwrap_or(&real)
            .to_owned(),
    )
}

fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let words: Vec<_> = words.into_iter().map(|word| word.replace('\0', "")).collect();
    shlex::try_join(words.iter().map(String::as_str)).expect("no NUL is left")
}
