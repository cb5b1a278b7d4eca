//! Coder, check and repair, in turn.

use pitcrew_matrix_loop::{
    CheckRequest, CommitRequest, Error as LoopError, RepairRequest, Status as Judged, Verdict,
};
use pitcrew_swarm::{Ending, Report};

use super::{Shift, Status, Worked};
use crate::specialists::{Limits, Slots, Station, usage};
use crate::{Error, Matrix, Progress};

/// How a coder with no MCP asks for a file outside the scope.
const WIDEN: &str = "WIDEN:";

pub(super) struct Rounds<'a> {
    pub(super) slots: &'a Slots,
    pub(super) shift: &'a Shift,
    pub(super) matrix: &'a Matrix,
    pub(super) station: Station,
    /// The plan, or the batch's prompt.
    pub(super) prompt: String,
    pub(super) progress: &'a Progress,
}

impl Rounds<'_> {
    /// Work that `is_begun` is checked before any coder is paid for it.
    pub(super) async fn until_committed(
        &self,
        worked: &mut Worked,
        is_begun: bool,
    ) -> Result<(), Error> {
        let mut answer =
            if is_begun { String::new() } else { self.code(&self.prompt, worked).await? };
        loop {
            let verdict = self.check(&answer).await?;
            if verdict.status == Judged::Passed {
                return self.commit(worked).await;
            }
            worked.status = if verdict.status == Judged::Rejected {
                Status::Rejected
            } else {
                Status::NeedsRepair
            };
            let repair = match self.limit_reached(worked) {
                Some(limit) => Err(limit),
                None => {
                    let repair = self.matrix.repair(RepairRequest::default()).await?;
                    match &repair.stopped {
                        None => Ok(repair.text().to_owned()),
                        // The failure repeats because the last run was cut short, before its coder had tried.
                        Some(_) if worked.rounds == 0 => Ok(format!("# Repair batch\n\n{verdict}")),
                        Some(why) => Err(why.clone()),
                    }
                }
            };
            match repair {
                Ok(repair) => {
                    answer = self.code(&format!("{}\n\n{repair}", self.prompt), worked).await?
                }
                Err(why) => {
                    worked.message = Some(format!("{why}\n\n{verdict}"));
                    return Ok(());
                }
            }
        }
    }

    /// One that runs out of turns, time or money may still have done the work.
    async fn code(&self, prompt: &str, worked: &mut Worked) -> Result<String, Error> {
        let Shift { agent, timeout, max_cost, .. } = self.shift;
        (self.progress)(&format!("round {}, with {}", worked.rounds + 1, agent.runner));
        let limits = Limits {
            timeout: *timeout,
            max_cost: max_cost.map(|most| most - worked.cost_usd.unwrap_or(0.0)),
        };
        let report = self.station.run(self.slots, agent, prompt, limits).await?;
        (self.progress)(&usage(&report));
        worked.add(&report);
        worked.has_unknown_cost |= report.cost_usd.is_none();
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

    fn limit_reached(&self, worked: &Worked) -> Option<String> {
        if self.shift.max_cost.is_some() && worked.has_unknown_cost {
            return Some(
                "A round was cut short before it told its cost, so `--max-cost` allows no other."
                    .to_owned(),
            );
        }
        let is_spent =
            self.shift.max_cost.zip(worked.cost_usd).is_some_and(|(most, spent)| spent >= most);
        let limit = if is_spent { "--max-cost" } else { "--max-rounds" };
        (is_spent || worked.rounds >= self.shift.max_rounds)
            .then(|| format!("It stopped at `{limit}`. The same command goes on from here."))
    }

    async fn commit(&self, worked: &mut Worked) -> Result<(), Error> {
        let mut request = CommitRequest::default();
        (request.coder, request.model) =
            (Some(self.shift.agent.runner.clone()), self.shift.agent.model.clone());
        let committed = self.matrix.commit(request).await?;
        (self.progress)(committed.to_string().lines().next().unwrap_or_default());
        (worked.status, worked.commit) = (Status::Committed, Some(committed.id().to_owned()));
        Ok(())
    }
}

impl Worked {
    fn add(&mut self, report: &Report) {
        self.rounds += 1;
        self.turns += report.turns;
        self.input_tokens += report.input_tokens;
        self.output_tokens += report.output_tokens;
        self.denied += report.denied.len();
        self.cost_usd =
            report.cost_usd.map(|cost| cost + self.cost_usd.unwrap_or(0.0)).or(self.cost_usd);
    }
}
