//! Finds all that can be found in a branch without running anything.

use std::path::Path;

use pitcrew_agent_core::{FileChange, Finding, Severity, rule_id};
use pitcrew_checks::{Check, Dependencies, Scripts};

use super::request::{BranchChange, VerifyRules};
use crate::error::Error;
use crate::file_names::SETTINGS;
use crate::history;
use crate::issue::{self, Issue};

/// The issues with `files`, which block, and the notes about them, which do not.
pub(super) fn findings(
    change: &BranchChange,
    rules: &VerifyRules,
    files: &[FileChange],
    commands: &[String],
) -> Result<(Vec<Issue>, Vec<Issue>), Error> {
    let snapshots = &change.snapshots;
    let mut findings = pitcrew_checks::inspect(files, &[&Scripts::new(commands)]);
    findings.extend(history::secrets_in(
        snapshots,
        snapshots.commits_in(&change.span)?,
        &findings,
    )?);

    let new_dependencies = Dependencies::new(&[]).inspect(files).into_iter().map(|mut finding| {
        finding.message = finding.message.replace("is not approved", "is new");
        "Check that the change needs it.".clone_into(&mut finding.remediation);
        finding
    });
    let notes = new_dependencies.chain(files.iter().filter_map(|file| note_about(file, rules)));
    let notes = notes.map(|note| note.rated(Severity::Low)).collect();
    Ok((issue::with_ids(findings, files), issue::with_ids(notes, files)))
}

/// The note about a file that decides how changes are checked.
fn note_about(file: &FileChange, rules: &VerifyRules) -> Option<Finding> {
    let is_of_ci = |path: &str| {
        rules.ci_paths.iter().any(|it| path == it || it.ends_with('/') && path.starts_with(it))
    };
    let note = if file.paths().any(|path| is_of_ci(path.as_str())) {
        Finding::new(
            rule_id::CI_EDITED,
            "The change edits the CI.",
            "Check that it weakens no gate.",
        )
    } else if file.paths().any(|path| path.as_str() == SETTINGS) {
        let message =
            "The change edits pitcrew's settings. This verdict goes by those of the base.";
        Finding::new(rule_id::SETTINGS_EDITED, message, "The new ones hold once it is merged.")
    } else if rules
        .ticket_path
        .as_ref()
        .is_some_and(|it| Path::new(file.path.as_str()).starts_with(it))
    {
        let message = "The change edits the file that its criteria are read from.";
        Finding::new(rule_id::TICKET_EDITED, message, "Check that it drops none.")
    } else {
        return None;
    };
    Some(note.at(&file.path, None))
}
