//! Runs a coding program such as Claude Code: a confined child that prints JSON lines.
//!
//! 1. The program gets a private temporary folder with its config, so that the user's own settings
//!    cannot change the run. The config makes pitcrew its hook, if it has one.
//! 2. The environment starts the program, with the prompt on its stdin.
//! 3. While it runs, we answer its hook and read its events into the report.
//! 4. We stop it at the deadline, after its last turn, or as soon as it reports more actions than
//!    the hook was asked about. That last case means that the policy is being bypassed.
//! 5. If it failed, the report gets the cause, without credentials, and how to log in if that is
//!    what is missing.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use async_trait::async_trait;
use serde_json::Value;
use tokio::sync::mpsc;

use super::setup::{Program, RunSetup, shell_words};
use super::{Coder, CoderConfig, Ending, Report, Task};
use crate::hook_server::HookServer;
use crate::permissions::Permissions;
use crate::{Environment, Error, Launch};

/// What differs from one coding program to the next.
pub(super) trait CodingProgram: Send + Sync {
    const PROGRAM: Program;
    /// Whether the program cannot limit its own turns. pitcrew then counts each tool call as one.
    const LACKS_TURN_LIMIT: bool = false;
    /// Whether it can be given an agent's instructions apart from the prompt.
    const TAKES_INSTRUCTIONS: bool = true;

    fn admit(&self, task: &Task<'_>) -> Result<(), Error>;

    /// Writes the program's config and returns its arguments. The prompt comes on stdin.
    fn prepare(&self, task: &Task<'_>, setup: &mut RunSetup<'_>) -> Result<Vec<String>, Error>;

    /// Adds one event of the program's output to `report`. Returns whether the event shows that a
    /// command was run or a file was written.
    fn read(&self, event: &Value, report: &mut Report) -> bool;
}

/// Makes a [`Coder`] of a [`CodingProgram`].
pub(super) struct ProgramCoder<P>(pub(super) P);

#[async_trait]
impl<P: CodingProgram> Coder for ProgramCoder<P> {
    fn name(&self) -> &'static str {
        P::PROGRAM.name
    }

    async fn find(&self, config: &CoderConfig) -> Result<String, Error> {
        P::PROGRAM.find(config)
    }

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        self.0.admit(task)
    }

    async fn run(&self, task: &Task<'_>, environment: &dyn Environment) -> Result<Report, Error> {
        let mut setup = RunSetup::new(&P::PROGRAM, task, environment.folder())?;
        let hook_server = match pitcrew_editors::dialect(self.name()) {
            Some(dialect) => Some(HookServer::open(dialect).await?),
            None => None,
        };
        if let Some(server) = &hook_server {
            let (pitcrew, address) = (environment.pitcrew().to_string_lossy(), server.address()?);
            let hook = shell_words([&pitcrew, "hook", self.name(), "--run", &address]);
            setup.hook =
                format!("{hook} || {{ echo 'pitcrew could not judge this call.' >&2; exit 2; }}");
            setup.access.reach.add_addresses_in(&format!("http://{address}"));
        }
        let arguments = self.0.prepare(task, &mut setup)?;
        let prompt = if P::TAKES_INSTRUCTIONS {
            task.plain_prompt()
        } else {
            task.prompt_with_instructions()
        };
        let input = format!("<{}", shell_words([&*setup.file("prompt", &prompt)?]));

        let mut permissions = Permissions::new(task.agent, environment);
        if P::LACKS_TURN_LIMIT {
            permissions.limit = task.agent.max_turns;
        }
        let launch = setup.launch(&arguments, &input);
        let (mut report, exit_code) =
            self.follow(task, environment, launch, hook_server.as_ref(), &mut permissions).await?;

        let has_ended_badly = report.ending == Ending::Answered && exit_code != Some(0);
        if has_ended_badly && report.turns >= task.agent.max_turns {
            report.run_out_of_turns(task);
        } else if has_ended_badly || report.ending == Ending::Failed {
            let cause = Some(&*report.answer).filter(|it| !has_ended_badly && !it.is_empty());
            report.end(Ending::Failed, setup.explain_failure(cause, exit_code));
        }
        // The program's own list of denials includes the hook's, so the longer list is the fuller
        // one.
        if permissions.denied.len() >= report.denied.len() {
            report.denied = permissions.denied;
        }
        Ok(report)
    }
}

impl<P: CodingProgram> ProgramCoder<P> {
    /// Runs the program to its end or to a limit. Returns the report and the exit code.
    async fn follow(
        &self,
        task: &Task<'_>,
        environment: &dyn Environment,
        (launch, mut printed): (Launch, mpsc::UnboundedReceiver<String>),
        hook_server: Option<&HookServer>,
        permissions: &mut Permissions<'_>,
    ) -> Result<(Report, Option<i32>), Error> {
        let stop = Arc::clone(&launch.stop);
        let mut run = environment.execute(launch);
        let mut deadline = pin!(tokio::time::sleep(task.deadline()));
        let mut report = Report::default();
        let mut actions_done = 0;
        let next_caller = async || Some((hook_server?, hook_server?.accept().await.ok()?));
        loop {
            tokio::select! {
                biased;
                Some((server, caller)) = next_caller() => drop(server.answer(caller, permissions).await),
                Some(line) = printed.recv() => {
                    actions_done += u32::from(serde_json::from_str(&line).is_ok_and(|event| self.0.read(&event, &mut report)));
                }
                exit_code = &mut run => {
                    while let Ok(line) = printed.try_recv() {
                        serde_json::from_str(&line).into_iter().for_each(|event| _ = self.0.read(&event, &mut report));
                    }
                    match report.ending {
                        Ending::TurnLimit => report.run_out_of_turns(task),
                        _ if P::LACKS_TURN_LIMIT => report.turns = permissions.asked + 1,
                        _ => {}
                    }
                    return Ok((report, exit_code?));
                }
                () = &mut deadline => break report.run_out_of_time(task),
            }
            if permissions.asked > permissions.limit {
                break report.run_out_of_turns(task);
            }
            if actions_done > permissions.asked {
                let cause = "it acted without asking the hook. Upgrade it, and see that no setting turns hooks off";
                break report.end(Ending::Failed, cause);
            }
        }
        stop.store(true, Relaxed);
        // The result would only say that the program was stopped.
        let _ = run.await;
        Ok((report, None))
    }
}

pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}
