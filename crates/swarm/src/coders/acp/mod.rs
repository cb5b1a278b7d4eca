//! Runs any agent that speaks version 1 of the Agent Client Protocol.
//!
//! The agent runs confined, and its requests for permission are answered as a hook's would be. It
//! decides for itself when to ask, so only the confinement holds for all that it does.

mod connection;
mod turn;

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::mpsc;

use self::connection::Input;
use self::turn::Turn;
use super::setup::{Program, RunSetup};
use super::{Coder, CoderConfig, Report, Task};
use crate::{Environment, Error};

const PROGRAM: Program = Program {
    name: "acp",
    install: "Install an agent that speaks the Agent Client Protocol",
    log_in: "Name the variable with its key in `runners.acp.inherit`.",
    keys: &[],
    hosts: &[],
    address_variables: &["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"],
};

const TIME_TO_EXIT: Duration = Duration::from_millis(500);

pub(super) struct Acp;

#[async_trait]
impl Coder for Acp {
    fn name(&self) -> &'static str {
        PROGRAM.name
    }

    async fn find(&self, config: &CoderConfig) -> Result<String, Error> {
        if config.command.is_none() {
            let how = "Set `runners.acp.command` and `args` in pitcrew's config.json, as to `gemini` and `[\"--acp\"]`.";
            return Err(Error::Unfit(format!("no agent is named for the runner acp. {how}")));
        }
        PROGRAM.find(config)
    }

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        let why = "each agent has its own way to choose one, which belongs in `runners.acp.args` or `env`";
        match task.model() {
            Some(_) => Err(Error::unhonoured(PROGRAM.name, "model", why)),
            None => task.must_be_unlimited(PROGRAM.name),
        }
    }

    async fn run(&self, task: &Task<'_>, environment: &dyn Environment) -> Result<Report, Error> {
        self.find(task.config).await?;
        let mut setup = RunSetup::new(&PROGRAM, task, environment.folder())?;
        let input = Input::open(&mut setup).await?;
        let (launch, printed) = setup.launch(&[], Input::REDIRECTION);
        let stop = Arc::clone(&launch.stop);
        let (sender, mut messages) = mpsc::unbounded_channel();
        let prompt = task.prompt_with_instructions();

        let mut run = environment.execute(launch);
        let mut response =
            pin!(connection::prompt(input, printed, sender, environment.folder(), prompt));
        let mut deadline = pin!(tokio::time::sleep(task.deadline()));
        let mut turn = Turn::new(task, environment);
        let response = loop {
            tokio::select! {
                biased;
                Some(message) = messages.recv() => turn.take(message),
                response = &mut response => break Some(response),
                exit_code = &mut run => {
                    return Ok(turn.fail(setup.explain_failure(None, exit_code?)));
                }
                () = &mut deadline => break None,
            }
            if turn.is_over_limit() {
                break None;
            }
        };
        while let Ok(message) = messages.try_recv() {
            turn.take(message);
        }
        let report = match response.transpose() {
            Ok(reason) => turn.end(reason),
            // If the agent has ended, its last words say more than a closed connection does.
            Err(error) => match tokio::time::timeout(TIME_TO_EXIT, &mut run).await {
                Ok(exit_code) => return Ok(turn.fail(setup.explain_failure(None, exit_code?))),
                Err(_) => turn.fail(setup.explain_failure(Some(&error.to_string()), None)),
            },
        };
        // An agent goes on waiting for another prompt. The result would only say that it was stopped.
        stop.store(true, Relaxed);
        let _ = run.await;
        Ok(report)
    }
}
