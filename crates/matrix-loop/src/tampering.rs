//! Finds edits to the store, and to the settings that a contract was drawn up from.

use pitcrew_agent_core::{Finding, RepoPath, rule_id};

use crate::contract::Contract;
use crate::error::Error;
use crate::file_names::SETTINGS;
use crate::issue::{Issue, RESTORE};
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::seals::Seals;

/// One issue for each edited file. Each of them rejects the change.
pub(crate) fn find(
    location: &LoopLocation,
    ledger: &Ledger,
    contract: &Contract,
) -> Result<Vec<Issue>, Error> {
    let issue = |name: &str, message, remedy: &str, content: &str| {
        let finding = Finding::new(rule_id::STORE_EDITED, message, remedy);
        Some(Issue::new(finding.at(&RepoPath::new(name)?, None).critical(), content))
    };
    let now = Seals::of(&location.store)?;
    let broken = ledger.seals.broken(&now);
    let mut issues: Vec<_> = broken
        .filter_map(|(name, fields)| {
            issue(name, "The loop's own record was edited.", RESTORE, &format!("{fields:?}"))
        })
        .collect();
    if location.settings_digest() != contract.settings
        && !ledger.exceptions.lifted.contains(SETTINGS)
    {
        let remedy = "Undo the edit. If it is the user's, they run `pitcrew allow .mcp-agent.json`, and the work is planned again.";
        issues.extend(issue(
            SETTINGS,
            "The settings are not those that the work was planned with.",
            remedy,
            "",
        ));
    }
    Ok(issues)
}
