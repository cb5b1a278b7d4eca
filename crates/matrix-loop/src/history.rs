//! Inspects the commits of a branch, which a snapshot does not show.

use pitcrew_agent_core::{Finding, rule_id};
use pitcrew_sandbox::{Sandbox, Snapshots};

use crate::error::Error;
use crate::location::TicketSandbox;

/// A finding for each other ticket whose commits the branch holds. That work would be proven as
/// this ticket's.
pub(crate) fn other_tickets(
    snapshots: &Snapshots,
    TicketSandbox { key, sandbox }: &TicketSandbox,
) -> Result<Vec<Finding>, Error> {
    let finding = |other| {
        let message = format!(
            "The branch has commits of {other} that {} lacks, so they count as this change.",
            sandbox.base
        );
        let remedy =
            format!("Stack the ticket on that one with `pitcrew do {key} --base {other}`.");
        Finding::new(rule_id::OTHER_TICKET, message, remedy)
    };
    Ok(snapshots.other_tickets_in(sandbox)?.into_iter().map(finding).collect())
}

/// A finding for each commit of the branch that adds a secret, unless `found` has one for that
/// file.
pub(crate) fn secrets(
    snapshots: &Snapshots,
    sandbox: &Sandbox,
    found: &[Finding],
) -> Result<Vec<Finding>, Error> {
    secrets_in(snapshots, snapshots.commits(sandbox)?, found)
}

/// The same for any `commits`, each with the snapshots before and after it.
pub(crate) fn secrets_in(
    snapshots: &Snapshots,
    commits: Vec<[String; 3]>,
    found: &[Finding],
) -> Result<Vec<Finding>, Error> {
    let is_found = |secret: &Finding| {
        found.iter().any(|it| it.rule == rule_id::SECRET && it.path == secret.path)
    };
    let mut findings = Vec::new();
    for [commit, before, after] in commits {
        let added = pitcrew_checks::secrets().inspect(&snapshots.changes(&before, &after)?);
        let Some(secret) = added.iter().find(|it| it.rule == rule_id::SECRET && !is_found(it))
        else {
            continue;
        };
        let commit = &commit[..10];
        let path = secret.path.as_deref().unwrap_or_default();
        let message =
            format!("The commit {commit} has a credential in {path}, which a push would publish.");
        let remedy = format!(
            "Run `git reset --soft {commit}^`, which keeps the files. If it is real, tell the user."
        );
        findings.push(Finding::new(rule_id::SECRET_IN_HISTORY, message, remedy));
    }
    Ok(findings)
}
