//! Runs the coder, checks its work and asks for repairs, until the work can be committed.

use pitcrew_matrix_loop::{
    CheckRequest, CommitRequest, Error as LoopError, RepairRequest, Status, Verdict,
};
use pitcrew_swarm::Ending;

use super::report::{TicketResult, TicketStatus};
use super::request::UnattendedRequest;
use crate::error::Error;
use crate::usecases::build_loop::Matrix;
use crate::usecases::markdown_agents::environment;
use crate::usecases::markdown_agents::environment::{AgentEnvironment, Limits, Progress, Slots};

/// How a coder with no MCP asks for a file outside the scope.
const WIDEN: &str = "WIDEN:";

pub(super) struct Rounds<'a> {
    pub(super) slots: &'a Slots,
    pub(super) request: &'a UnattendedRequest,
    pub(super) matrix: &'a Matrix,
    pub(super) environment: AgentEnvironment,
    /// The plan, or the batch's prompt.
    pub(super) prompt: String,
    pub(super) progress: &'a Progress,
}

impl Rounds<'_> {
    /// Work that `is_begun` is checked before any coder is paid for it.
    pub(super) async fn until_committed(
        &self,
        result: &mut TicketResult,
        is_begun: bool,
    ) -> Result<(), Error> {
        let mut answer =
            if is_begun { String::new() } else { self.code(&self.prompt, result).await? };
        // Later answers tell only of a repair.
        let summary = answer.clone();
        loop {
            let verdict = self.check(&answer).await?;
            if verdict.status == Status::Passed {
                return self.commit(&summary, result).await;
            }
            result.status = if verdict.status == Status::Rejected {
                TicketStatus::Rejected
            } else {
                TicketStatus::NeedsRepair
            };
            let repair = match self.limit_reached(result) {
                Some(limit) => Err(limit),
                None => {
                    let repair = self.matrix.repair(RepairRequest::default()).await?;
                    match &repair.stopped {
                        None => Ok(repair.text().to_owned()),
                        // The loop has seen this failure twice, but only because an earlier `run` was
                        // cut short before its coder could try a repair.
                        Some(_) if result.rounds == 0 => Ok(format!("# Repair\n\n{verdict}")),
                        Some(why) => Err(why.clone()),
                    }
                }
            };
            match repair {
                Ok(repair) => {
                    answer = self.code(&format!("{}\n\n{repair}", self.prompt), result).await?
                }
                Err(why) => {
                    result.message = Some(format!("{why}\n\n{verdict}"));
                    return Ok(());
                }
            }
        }
    }

    /// Runs the coder once, and gives its answer. It is no error if the coder runs out of turns, time
    /// or money, since it may still have done the work.
    async fn code(&self, prompt: &str, result: &mut TicketResult) -> Result<String, Error> {
        let UnattendedRequest { agent, timeout, max_cost, .. } = self.request;
        (self.progress)(&format!("round {}, with {}", result.rounds + 1, agent.runner));
        let limits = Limits {
            timeout: *timeout,
            max_cost: max_cost.map(|most| most - result.cost_usd.unwrap_or(0.0)),
        };
        let report = self.environment.run(self.slots, agent, prompt, limits).await?;
        (self.progress)(&environment::usage(&report));
        result.add(&report);
        result.has_unknown_cost |= report.cost_usd.is_none();
        match report.ending {
            Ending::Failed => Err(Error::ToolFailed(report.answer)),
            Ending::Answered => Ok(report.answer),
            _ => {
                (self.progress)(&report.answer);
                Ok(String::new())
            }
        }
    }

    async fn check(&self, answer: &str) -> Result<Verdict, Error> {
        let wishes = answer.lines().filter_map(|line| {
            line.trim_start_matches(['-', ' ', '`']).strip_prefix(WIDEN)?.split_once(':')
        });
        for (path, reason) in wishes {
            match self
                .matrix
                .widen(path.trim_matches([' ', '`']).to_owned(), reason.to_owned())
                .await
            {
                Err(Error::Loop(refusal @ LoopError::Widen(_))) => {
                    (self.progress)(&refusal.to_string())
                }
                widened => drop(widened?),
            }
        }
        let verdict = self.matrix.check(CheckRequest::default()).await?;
        (self.progress)(verdict.to_string().lines().next().unwrap_or_default());
        Ok(verdict)
    }

    fn limit_reached(&self, result: &TicketResult) -> Option<String> {
        if self.request.max_cost.is_some() && result.has_unknown_cost {
            return Some(
                "A round was cut short before it told its cost, so `--max-cost` allows no other."
                    .to_owned(),
            );
        }
        let is_spent =
            self.request.max_cost.zip(result.cost_usd).is_some_and(|(most, spent)| spent >= most);
        let limit = if is_spent { "--max-cost" } else { "--max-rounds" };
        (is_spent || result.rounds >= self.request.max_rounds)
            .then(|| format!("It stopped at `{limit}`. The same command goes on from here."))
    }

    async fn commit(&self, answer: &str, result: &mut TicketResult) -> Result<(), Error> {
        let mut request = CommitRequest::default();
        let lines = answer.lines().filter(|line| !line.contains(WIDEN));
        request.summary = Some(Vec::from_iter(lines).join("\n"));
        request.coder = Some(self.request.agent.runner.clone());
        request.model = self.request.agent.model.clone();
        let committed = self.matrix.commit(request).await?;
        (self.progress)(committed.to_string().lines().next().unwrap_or_default());
        result.status = TicketStatus::Committed;
        result.commit = Some(committed.id().to_owned());
        Ok(())
    }
}
