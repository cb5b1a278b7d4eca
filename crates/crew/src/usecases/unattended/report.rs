//! What `pitcrew run` answers.

use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_swarm::Report;
use serde::Serialize;

/// What came of an [`UnattendedRequest`](crate::UnattendedRequest).
#[derive(Debug, Serialize)]
pub struct UnattendedReport {
    pub(super) results: Vec<TicketResult>,
}

displayed_by!(UnattendedReport, "unattended.txt");

#[derive(Debug, Default, Serialize)]
pub(super) struct TicketResult {
    pub(super) ticket: Option<TicketKey>,
    pub(super) status: TicketStatus,
    pub(super) rounds: usize,
    pub(super) turns: u32,
    pub(super) input_tokens: u64,
    pub(super) output_tokens: u64,
    pub(super) cost_usd: Option<f64>,
    #[serde(skip)]
    pub(super) has_unknown_cost: bool,
    pub(super) denied: usize,
    pub(super) commit: Option<String>,
    pub(super) pr_url: Option<String>,
    /// The BA's questions, or why it stopped.
    pub(super) message: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TicketStatus {
    Committed,
    /// It has a pull request from elsewhere, which waits for nothing.
    InReview,
    NotReady,
    NeedsRepair,
    Rejected,
    #[default]
    Failed,
}

impl UnattendedReport {
    /// The worst of: 0 for done, 1 for one that needs a person, 2 for one that is rejected, 3 for a failure.
    pub fn exit_code(&self) -> u8 {
        let code = |result: &TicketResult| match result.status {
            TicketStatus::Committed | TicketStatus::InReview => 0,
            TicketStatus::NotReady | TicketStatus::NeedsRepair => 1,
            TicketStatus::Rejected => 2,
            TicketStatus::Failed => 3,
        };
        self.results.iter().map(code).max().unwrap_or(0)
    }
}

impl TicketResult {
    pub(super) fn add(&mut self, report: &Report) {
        self.rounds += 1;
        self.turns += report.turns;
        self.input_tokens += report.input_tokens;
        self.output_tokens += report.output_tokens;
        self.denied += report.denied.len();
        self.cost_usd =
            report.cost_usd.map(|cost| cost + self.cost_usd.unwrap_or(0.0)).or(self.cost_usd);
    }
}
