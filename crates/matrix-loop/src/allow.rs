//! What only a person may do: open a path, waive a finding, move the baseline.

use pitcrew_agent_core::{displayed_by, rule_id, secret, text};
use serde::Serialize;

use crate::check::{Issue, relative};
use crate::contract::Paths;
use crate::store::Seals;
use crate::{BuildLoop, Error};

/// What a person lets through. With nothing in it, [`BuildLoop::allow`] lists what is open.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AllowRequest {
    /// Ids or rules of findings, criteria, or paths.
    pub targets: Vec<String>,
    /// Why, for the record.
    pub reason: Option<String>,
    /// Whether to measure changes from the present files, and accept the store as it is.
    pub baseline: bool,
    /// Whether to give the coder its rounds of repair again.
    pub repairs: bool,
}

/// What was let through, and what is still open.
#[derive(Debug, Serialize)]
pub struct Allowed {
    ticket: Option<String>,
    lifted: Vec<String>,
    waived: Vec<Issue>,
    baseline: Option<String>,
    repairs: bool,
    open: Vec<Issue>,
}

displayed_by!(Allowed, "allowed.txt");

impl BuildLoop<'_> {
    /// Makes exceptions for the change in hand. They end with it. No tool may call this.
    pub fn allow(&mut self, request: &AllowRequest) -> Result<Allowed, Error> {
        self.store.project()?;
        let baseline = request.baseline.then(|| self.start_afresh()).transpose()?;
        let mut open =
            self.ledger.verdict.as_ref().map_or_else(Vec::new, |verdict| verdict.issues.clone());
        open.retain(|issue| !self.is_waived(issue));

        let (mut lifted, mut waived) = (Vec::new(), Vec::new());
        for target in &request.targets {
            let names = |issue: &Issue| {
                issue.id.eq_ignore_ascii_case(target)
                    || issue.finding.rule.eq_ignore_ascii_case(target)
                    || rule_id::is_about_evidence(&issue.finding.rule)
                        && issue.finding.message.starts_with(&format!("{} ", target.to_uppercase()))
            };
            if waived.iter().chain(&open).any(names) {
                waived.extend(open.extract_if(.., |issue| names(issue)));
                continue;
            }
            let is_path = |path: &String| {
                path.contains(['/', '.', '*'])
                    || self.path().join(path).exists()
                    || open.iter().any(|it| it.finding.path.as_ref() == Some(path))
            };
            let path = relative(self.path(), target).map(|path| path.to_string()).filter(is_path);
            let path = path.ok_or_else(|| Error::UnknownFinding(target.clone()))?;
            // A credential is never let through in passing.
            let paths = Paths::new([&path])?;
            waived.extend(open.extract_if(.., |it| {
                it.finding.rule != rule_id::SECRET
                    && it.finding.path.as_ref().is_some_and(|it| paths.contains(it))
            }));
            lifted.push(path);
        }

        let reason =
            request.reason.as_deref().map(|reason| text::one_line(&secret::redact(reason)));
        self.ledger
            .exceptions
            .waived
            .extend(waived.iter().map(|issue| (issue.id.clone(), reason.clone())));
        self.ledger.exceptions.lifted.extend(lifted.iter().cloned());
        if request.repairs || !request.targets.is_empty() {
            (self.ledger.rounds, self.ledger.is_answered) = (Vec::new(), false);
        }
        self.save()?;
        Ok(Allowed { ticket: self.key(), lifted, waived, baseline, repairs: request.repairs, open })
    }

    fn start_afresh(&mut self) -> Result<String, Error> {
        if self.ticket.is_some() {
            return Err(Error::TicketBaseline);
        }
        let now = self.snapshot()?;
        self.move_baseline(now.clone())?;
        (self.ledger.seals, self.ledger.verdict, self.ledger.rounds) =
            (Seals::default(), None, Vec::new());
        self.ledger.contracts.clear();
        if let Some(batch) = self.store.batches()?.pop() {
            let contract = self.draw_up(&batch.goal_md, self.host.terms(&batch.goal_md)?)?;
            self.ledger.contracts.insert(batch.batch_id, contract);
        }
        Ok(now)
    }
}
