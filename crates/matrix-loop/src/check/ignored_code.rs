//! What a snapshot does not show, though it matters: ignored code, and a branch's earlier commits.

use pitcrew_agent_core::{FileChange, Finding, RepoPath, rule_id};

use crate::change::{is_authored, is_generated};
use crate::{Assignment, BuildLoop, Error};

const MAX_FINDINGS: usize = 10;

impl BuildLoop<'_> {
    /// Code that the tests would load and a commit would lack. A new line of a `.gitignore` hides it, or
    /// it is in a sandbox, where every ignored file is new, and the change refers to it.
    pub(super) fn hidden(&self, change: &[FileChange]) -> Result<Vec<Finding>, Error> {
        let lists = change.iter().filter(|file| file.path.file_name() == ".gitignore");
        let added: Vec<_> = lists
            .flat_map(|file| file.added().map(|(line, _)| (file.path.as_str(), line)))
            .collect();
        if added.is_empty() && self.ticket.is_none() {
            return Ok(Vec::new());
        }
        let places = self.snapshots.ignored(&[])?;
        let places: Vec<_> = places
            .iter()
            .map(|(place, ..)| place.as_str())
            .filter(|place| !is_generated(place))
            .collect();
        let files = if places.is_empty() { Vec::new() } else { self.snapshots.ignored(&places)? };

        let lines =
            || change.iter().filter(|file| file.path.is_source()).flat_map(FileChange::added);
        let is_referred_to = |path: &RepoPath| {
            let mut names = path
                .as_str()
                .trim_end_matches(path.extension())
                .split(['/', '.'])
                .rev()
                .filter(|it| !it.is_empty());
            let (file, folder) =
                (names.next().unwrap_or_default(), names.next().unwrap_or_default());
            let references = ["/", ".", "::"].map(|between| format!("{folder}{between}{file}"));
            self.ticket.is_some()
                && lines().any(|(_, line)| references.iter().any(|it| line.contains(it)))
        };
        let hidden = files.iter().filter(|(path, list, line)| {
            (is_authored(path) || path.folder().starts_with(".github/"))
                && (added.contains(&(list, *line)) || is_referred_to(path))
        });
        let finding = |(path, list, line): &(RepoPath, String, usize)| {
            let message =
                format!("Git ignores this file by {list}:{line}, so no commit would have it.");
            Finding::new(rule_id::HIDDEN_FILE, message, "Have git see it, or remove it.")
                .at(path, None)
        };
        Ok(hidden.take(MAX_FINDINGS).map(finding).collect())
    }

    /// Work of other tickets that the branch holds, and that would be proven as this ticket's.
    pub(super) fn other_tickets(&self) -> Result<Vec<Finding>, Error> {
        let Some(Assignment { key, sandbox }) = &self.ticket else { return Ok(Vec::new()) };
        let finding = |other| {
            let message = format!(
                "The branch has commits of {other} that {} lacks, so they count as this change.",
                sandbox.base
            );
            let remedy =
                format!("Stack the ticket on that one with `pitcrew do {key} --base {other}`.");
            Finding::new(rule_id::OTHER_TICKET, message, remedy)
        };
        Ok(self.snapshots.other_tickets_in(sandbox)?.into_iter().map(finding).collect())
    }

    /// Secrets that one commit of a ticket's branch has added, and that are not among `found` any more.
    pub(crate) fn buried(&self, found: &[Finding]) -> Result<Vec<Finding>, Error> {
        let Some(ticket) = &self.ticket else { return Ok(Vec::new()) };
        let mut findings = Vec::new();
        for [commit, before, after] in self.snapshots.commits(&ticket.sandbox)? {
            let mut secrets =
                pitcrew_checks::secrets().inspect(&self.snapshots.changes(&before, &after)?);
            secrets.retain(|it| {
                it.rule == rule_id::SECRET
                    && !found.iter().any(|now| now.rule == rule_id::SECRET && now.path == it.path)
            });
            findings.extend(secrets.first().map(|secret| {
                let message = format!("The commit {} has a credential in {}, which a push would publish.", &commit[..10], secret.path.as_deref().unwrap_or_default());
                let remedy = format!("Run `git reset --soft {}^`, which keeps the files. If it is real, tell the user.", &commit[..10]);
                Finding::new(rule_id::SECRET_IN_HISTORY, message, remedy)
            }));
        }
        Ok(findings)
    }
}
