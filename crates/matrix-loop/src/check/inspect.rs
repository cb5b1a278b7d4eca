//! All that can be found without running anything.

use std::collections::HashMap;

use pitcrew_agent_core::{FileChange, Finding, RepoPath, rule_id};
use pitcrew_checks::{Api, Check, Dependencies, Scripts, is_manifest};
use pitcrew_sandbox::SubmoduleMove;

use super::Issue;
use crate::contract::SETTINGS;
use crate::store::Seals;
use crate::{Boundary, BuildLoop, Contract, Error};

const RESTORE: &str = "Undo it, as `matrix_repair` with `restore` does.";

impl BuildLoop<'_> {
    pub(super) fn inspect(
        &self,
        contract: &Contract,
        base: &str,
        tree: &str,
        change: &[FileChange],
    ) -> Result<Vec<Issue>, Error> {
        let mut findings = self.trespasses(contract, base, tree, change)?;
        findings.extend(self.hidden(change)?);
        findings.extend(self.other_tickets()?);
        let (dependencies, patterns) =
            (self.dependencies(contract, base, change)?, self.host.patterns()?);
        let own: [&dyn Check; 3] =
            [&Dependencies::new(&dependencies), &Scripts::new(&contract.commands), &patterns];
        findings.extend(pitcrew_checks::inspect(change, &own));
        findings
            .extend(contract.refactored.iter().flat_map(|files| Api::new(files).inspect(change)));
        let buried = self.buried(&findings)?;
        findings.extend(buried);
        if change.is_empty() {
            let remedy = format!(
                "Make the change in {}. Files that git ignores are no part of it.",
                self.path().display()
            );
            findings.push(Finding::new(rule_id::NO_CHANGE, "Nothing has changed.", remedy));
        }

        let mut lines: HashMap<&str, Vec<&str>> = HashMap::new();
        let files: HashMap<&str, &FileChange> =
            change.iter().map(|file| (file.path.as_str(), file)).collect();
        let issue = |finding: Finding| {
            let file = finding.path.as_deref().and_then(|path| files.get(path)).filter(|_| {
                ![rule_id::TEST_DELETED, rule_id::TEST_REMOVED].contains(&finding.rule.as_str())
            });
            let subject = file.zip(finding.line).and_then(|(file, line)| {
                lines
                    .entry(file.path.as_str())
                    .or_insert_with(|| file.new_text().lines().collect())
                    .get(line - 1)
                    .copied()
            });
            Issue::new(finding, subject.unwrap_or_default().trim())
        };
        let issues: Vec<_> = findings.into_iter().map(issue).collect();
        Ok([self.tampering(contract)?, issues].concat())
    }

    /// Edits to the store, or to the settings that the contract came from.
    pub(crate) fn tampering(&self, contract: &Contract) -> Result<Vec<Issue>, Error> {
        let issue = |name: &str, message, remedy: &str, content: &str| {
            Some(Issue::new(
                Finding::new(rule_id::STORE_EDITED, message, remedy)
                    .at(&RepoPath::new(name)?, None)
                    .critical(),
                content,
            ))
        };
        let now = Seals::of(&self.store)?;
        let broken = self.ledger.seals.broken(&now);
        let mut issues: Vec<_> = broken
            .filter_map(|(name, fields)| {
                issue(name, "The loop's own record was edited.", RESTORE, &format!("{fields:?}"))
            })
            .collect();
        if self.settings_digest() != contract.settings
            && !self.ledger.exceptions.lifted.contains(SETTINGS)
        {
            let remedy = "Undo the edit. If it is the user's, they run `pitcrew allow .mcp-agent.json`, and the batch is planned again.";
            issues.extend(issue(
                SETTINGS,
                "The settings are not those that the batch was planned with.",
                remedy,
                "",
            ));
        }
        Ok(issues)
    }

    fn trespasses(
        &self,
        contract: &Contract,
        base: &str,
        tree: &str,
        change: &[FileChange],
    ) -> Result<Vec<Finding>, Error> {
        let boundary = Boundary::new(contract, &self.ledger.exceptions)?;
        let way_in = if contract.is_bundle {
            "If the goal needs it, ask the user to allow it."
        } else {
            "If the goal needs it, check again with `widen` and a `reason`."
        };

        let mut findings = Vec::new();
        for (file, path) in
            change.iter().flat_map(|file| file.paths().map(move |path| (file, path)))
        {
            let is_gone = file.after.is_none() || *path != file.path;
            let submodule = match file.is_repository {
                true => self.snapshots.submodule_move(base, tree, path.as_str())?,
                false => None,
            };
            let finding = match () {
                () if boundary.is_lifted(path) => continue,
                () if submodule == Some(SubmoduleMove::Backwards) => Finding::new(
                    rule_id::SUBMODULE_BEHIND,
                    "The submodule is at an older commit than the base has.",
                    "If a merge has left it there, `pitcrew sync` or `git submodule update` brings it up to date. If the goal needs that commit, ask the user to allow it.",
                ),
                () if submodule == Some(SubmoduleMove::Unpublished) => Finding::new(
                    rule_id::SUBMODULE_UNPUSHED,
                    "The submodule is at a commit that its remote was not seen to have, so no clone could get it.",
                    "Ask the user to push that commit from the submodule.",
                ),
                () if boundary.forbids(path) => Finding::new(
                    rule_id::FORBIDDEN_PATH,
                    "The path is forbidden.",
                    format!("{RESTORE} If it is someone else's work, or needed, leave it and ask the user to run `pitcrew allow {}{path}`.", self.key().map(|key| key + " ").unwrap_or_default()),
                )
                .critical(),
                () if !boundary.allows(path) => Finding::new(
                    rule_id::OUT_OF_SCOPE,
                    "The file is out of scope.",
                    format!("{RESTORE} {way_in}"),
                ),
                () if is_gone && contract.required.iter().any(|it| it == path.as_str()) => {
                    Finding::new(rule_id::REQUIRED_FILE_MISSING, "The bundle requires this file.", RESTORE)
                }
                () if file.is_repository && submodule.is_none() => {
                    let remedy =
                        "Remove its .git so that its files count, or ask the user to allow it.";
                    Finding::new(
                        rule_id::NESTED_REPOSITORY,
                        "This is a repository of its own, whose files cannot be inspected.",
                        remedy,
                    )
                }
                () => continue,
            };
            let line = file.added().next().or(file.removed().next()).map(|(line, _)| line);
            findings.push(finding.at(path, line));
        }
        Ok(findings)
    }

    /// Those of the contract, and those that any part of the project has already.
    fn dependencies(
        &self,
        contract: &Contract,
        base: &str,
        change: &[FileChange],
    ) -> Result<Vec<String>, Error> {
        let mut allowed = contract.dependencies.clone();
        if change.iter().any(|file| is_manifest(&file.path)) {
            let files = self.snapshots.files(base)?;
            allowed.extend(files.iter().flat_map(|path| {
                Dependencies::declared(path, || self.snapshots.read(base, path.as_str()))
            }));
        }
        Ok(allowed)
    }
}
