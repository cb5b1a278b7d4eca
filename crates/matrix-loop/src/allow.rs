//! The `allow` step, in which a person opens a path, waives a finding or moves the baseline.

use std::path::Path;

use pitcrew_agent_core::{TreeId, displayed_by, rule_id, secret, text};
use serde::Serialize;

use crate::error::Error;
use crate::host::Host;
use crate::issue::Issue;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::paths::{PathSet, relative};
use crate::seals::Seals;
use crate::{change, draft};

/// What a person lets through. With nothing in it, the reply only lists what is open.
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
    baseline: Option<TreeId>,
    repairs: bool,
    open: Vec<Issue>,
}

displayed_by!(Allowed, "allowed.txt");

pub(crate) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    request: &AllowRequest,
) -> Result<Allowed, Error> {
    location.store.project()?;
    let baseline = request.baseline.then(|| reset_baseline(location, ledger, host)).transpose()?;
    let mut open = ledger.verdict.as_ref().map_or_else(Vec::new, |verdict| verdict.issues.clone());
    open.retain(|issue| !ledger.exceptions.waives(issue));

    let mut lifted = Vec::new();
    let mut waived = Vec::new();
    for target in &request.targets {
        if waived.iter().chain(&open).any(|issue| names_issue(target, issue)) {
            waived.extend(open.extract_if(.., |issue| names_issue(target, issue)));
            continue;
        }
        let path = named_path(location.path(), target, &open)?;
        // Opening a path does not waive a credential in it. That takes the finding's own id or
        // rule.
        let paths = PathSet::new([&path])?;
        waived.extend(open.extract_if(.., |it| {
            it.finding.rule != rule_id::SECRET
                && it.finding.path.as_ref().is_some_and(|it| paths.contains(it))
        }));
        lifted.push(path);
    }

    let reason = request.reason.as_deref().map(|reason| text::one_line(&secret::redact(reason)));
    ledger.exceptions.waived.extend(waived.iter().map(|issue| (issue.id.clone(), reason.clone())));
    ledger.exceptions.lifted.extend(lifted.iter().cloned());
    if request.repairs || !request.targets.is_empty() {
        ledger.rounds.clear();
        ledger.is_answered = false;
    }
    ledger.save(location)?;
    Ok(Allowed { ticket: location.key(), lifted, waived, baseline, repairs: request.repairs, open })
}

/// Whether `target` is the id of `issue`, its rule, or the criterion that it is about.
fn names_issue(target: &str, Issue { id, finding, .. }: &Issue) -> bool {
    id.eq_ignore_ascii_case(target)
        || finding.rule.eq_ignore_ascii_case(target)
        || rule_id::is_about_evidence(&finding.rule)
            && finding.message.starts_with(&format!("{} ", target.to_uppercase()))
}

/// The path that `target` names. A bare word that names no file is taken for a mistyped id.
fn named_path(top: &Path, target: &str, open: &[Issue]) -> Result<String, Error> {
    let is_path = |path: &String| {
        path.contains(['/', '.', '*'])
            || top.join(path).exists()
            || open.iter().any(|it| it.finding.path.as_ref() == Some(path))
    };
    let path = relative(top, target).map(|path| path.to_string()).filter(is_path);
    path.ok_or_else(|| Error::UnknownFinding(target.to_owned()))
}

/// Takes the present files and the present store as the starting point, and gives their snapshot.
fn reset_baseline(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
) -> Result<TreeId, Error> {
    if location.has_ticket() {
        return Err(Error::TicketBaseline);
    }
    let now = change::snapshot(location, ledger)?;
    change::move_baseline(&location.snapshots, ledger, now.clone())?;
    ledger.seals = Seals::default();
    ledger.verdict = None;
    ledger.rounds.clear();
    ledger.contracts.clear();
    if let Some(batch) = location.store.batches()?.pop() {
        let settings = host.terms(&batch.goal_md)?;
        let contract = draft::contract(location, &now, &batch.goal_md, settings, host.ci_paths())?;
        ledger.contracts.insert(batch.batch_id, contract);
    }
    Ok(now)
}
