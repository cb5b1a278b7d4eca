//! Finds all that can be found in a change without running anything.

use pitcrew_agent_core::{FileChange, Finding, TreeId, rule_id};
use pitcrew_checks::{Api, Check, Dependencies, Scripts, is_manifest};
use pitcrew_sandbox::{Snapshots, SubmoduleMove};

use super::examination::CheckContext;
use super::ignored_code;
use crate::boundary::Boundary;
use crate::error::Error;
use crate::issue::{self, Issue, RESTORE};
use crate::ledger::Ledger;
use crate::{history, tampering};

/// The issues with `change`, which leads from the base to `tree`.
pub(super) fn issues(
    context: CheckContext<'_>,
    ledger: &Ledger,
    tree: &TreeId,
    change: &[FileChange],
) -> Result<Vec<Issue>, Error> {
    let CheckContext { location, host, contract, base, .. } = context;
    let snapshots = &location.snapshots;
    let boundary = Boundary::new(contract, &ledger.exceptions)?;
    let mut findings = path_findings(context, &boundary, tree, change)?;
    findings.extend(ignored_code::find(
        snapshots,
        change,
        &host.ci_paths(),
        location.has_ticket(),
    )?);
    if let Some(ticket) = &location.ticket {
        findings.extend(history::other_tickets(snapshots, ticket)?);
    }

    let mut dependencies = contract.dependencies.clone();
    if change.iter().any(|file| is_manifest(&file.path)) {
        dependencies.extend(declared_dependencies(snapshots, base)?);
    }
    let patterns = host.patterns()?;
    let own: [&dyn Check; 3] =
        [&Dependencies::new(&dependencies), &Scripts::new(&contract.commands), &patterns];
    findings.extend(pitcrew_checks::inspect(change, &own));
    findings.extend(contract.refactored.iter().flat_map(|files| Api::new(files).inspect(change)));
    if let Some(sandbox) = location.sandbox() {
        findings.extend(history::secrets(snapshots, sandbox, &findings)?);
    }
    if change.is_empty() {
        let remedy = format!(
            "Make the change in {}. Files that git ignores are no part of it.",
            location.path().display()
        );
        findings.push(Finding::new(rule_id::NO_CHANGE, "Nothing has changed.", remedy));
    }
    Ok([tampering::find(location, ledger, contract)?, issue::with_ids(findings, change)].concat())
}

/// At most one finding for each path that the change may not touch, or not in this way.
fn path_findings(
    context: CheckContext<'_>,
    boundary: &Boundary,
    tree: &TreeId,
    change: &[FileChange],
) -> Result<Vec<Finding>, Error> {
    let CheckContext { location, contract, base, .. } = context;
    let key = location.key_argument();
    let way_in = if contract.is_bundle {
        "If the goal needs it, ask the user to allow it."
    } else {
        "If the goal needs it, check again with `widen` and a `reason`."
    };

    let mut findings = Vec::new();
    for (file, path) in change.iter().flat_map(|file| file.paths().map(move |path| (file, path))) {
        let is_gone = file.after.is_none() || *path != file.path;
        let submodule = match file.is_repository {
            true => location.snapshots.submodule_move(base, tree, path.as_str())?,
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
                    format!("{RESTORE} If it is someone else's work, or needed, leave it and ask the user to run `pitcrew allow {key}{path}`."),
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

/// The packages that any part of the project depends on in `tree`.
fn declared_dependencies(snapshots: &Snapshots, tree: &TreeId) -> Result<Vec<String>, Error> {
    let files = snapshots.files(tree)?;
    Ok(files
        .iter()
        .flat_map(|path| Dependencies::declared(path, || snapshots.read(tree, path.as_str())))
        .collect())
}
