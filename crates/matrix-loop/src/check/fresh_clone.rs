//! A pass must hold for the commit as a fresh clone gets it, and a sandbox has more files than that.
//!
//! The name of a file does not say whether a command made it or a person did. So pitcrew runs the
//! commands in a clean copy, and looks. That answers two questions:
//!
//! - A file has appeared while the commands ran. If they make it in the copy too, it is a
//!   by-product. If not, somebody saved it, and it is part of the change.
//! - The sandbox has ignored files that no command was seen to make. If the commands pass in the
//!   copy, the change does not need them.
//!
//! The ledger remembers what the commands were seen to make, so most checks need no such run.

use std::collections::HashSet;
use std::mem;

use pitcrew_agent_core::{Finding, RepoPath, rule_id, text};
use pitcrew_evidence::{Cache, CommandVerdict, Mode, Request, Run, Trial, judge_fresh_clone};

use super::command_result::Ending;
use super::{Examination, Issue};
use crate::trials::{GitTrees, HostTrials};
use crate::{BuildLoop, Contract, Error};

const MAX_NAMED: usize = 5;
const MAX_LOG_BYTES: u64 = 80 << 20;
/// A word of this length with a digit in it is taken for a time, a hash or a process's number.
const LEAST_VARYING_CHARS: usize = 4;

impl BuildLoop<'_> {
    /// The sandbox's files that a clean copy is not given, dependencies and caches aside.
    pub(super) fn local_files(&self, tree: &str) -> Result<Vec<RepoPath>, Error> {
        if self.ticket.is_none() {
            return Ok(Vec::new());
        }
        // What an install makes is to be there already.
        self.host.set_up()?;
        let entries = self.snapshots.local_entries()?;
        let included = self.snapshots.included_files();
        let trials = self.fresh_trials(tree);
        let mut files = Vec::new();
        for entry in entries {
            let is_given = |file: &RepoPath| {
                included.contains(file) && self.snapshots.is_as_in_checkout(file.as_ref())
                    || *file == entry.path && trials.is_users_own(file.as_ref())
            };
            files.extend(entry.files.iter().filter(|file| !is_given(file)).cloned());
        }
        let by_products = self.ledger.by_products.keys().filter_map(RepoPath::new);
        files.extend(by_products.filter(|file| {
            self.path().join(file).exists() && self.snapshots.bytes(tree, file.as_str()).is_none()
        }));
        Ok(files)
    }

    /// Whether the commands were seen to make such a file in a clean copy.
    pub(super) fn is_made_by_commands(&self, file: &RepoPath) -> bool {
        self.ledger.made_by_commands.contains(&shape(file.as_str()))
    }

    /// Runs each command that has just run once more, in a clean copy, unless that has been done.
    /// Notes which of `new_files` and of the sandbox's local files they make there.
    pub(super) fn run_in_fresh_clone(
        &mut self,
        found: &mut Examination,
        new_files: &[RepoPath],
    ) -> Result<(), Error> {
        if !found.fresh_runs.is_empty() {
            return Ok(());
        }
        let (local, included) = (self.local_files(&found.tree)?, self.snapshots.included_files());
        let wanted = new_files.iter().chain(&local).filter(|file| !included.contains(*file));
        let wanted: HashSet<_> = wanted.map(|file| shape(file.as_str())).collect();

        for result in found.commands.iter().filter(|result| result.has_just_run()) {
            let trials = self.fresh_trials(&found.tree);
            let (run, _) =
                trials.execute(&Trial::new(&found.tree, &result.command, Mode::KeepGoing))?;
            let made = trials.files_added_to_copy()?.into_iter().map(|file| shape(&file));
            self.ledger.made_by_commands.extend(made.filter(|it| wanted.contains(it)));
            found.fresh_runs.push((result.command.clone(), run));
        }
        Ok(())
    }

    /// Drops each issue about ignored code that turns out to be built by the install or the commands.
    pub(super) fn excuse_built_code(&mut self, found: &mut Examination) -> Result<(), Error> {
        let hidden_file = |issue: &Issue| {
            RepoPath::new(
                issue
                    .finding
                    .path
                    .as_ref()
                    .filter(|_| issue.finding.rule == rule_id::HIDDEN_FILE)?,
            )
        };
        let files: Vec<_> = found.issues.iter().filter_map(hidden_file).collect();
        if self.ticket.is_none() || files.is_empty() {
            return Ok(());
        }
        if !files.iter().all(|file| self.is_made_by_commands(file)) {
            self.run_in_fresh_clone(found, &files)?;
        }
        found
            .issues
            .retain(|issue| hidden_file(issue).is_none_or(|it| !self.is_made_by_commands(&it)));
        Ok(())
    }

    /// Adds an issue for each command that has passed only with what the sandbox has beyond its snapshot.
    pub(super) fn require_fresh_clone(
        &mut self,
        contract: &Contract,
        base: &str,
        found: &mut Examination,
    ) -> Result<(), Error> {
        let passed =
            found.commands.iter().filter(|it| it.has_just_run() && it.status == Ending::Passed);
        let passed: Vec<_> = passed.map(|result| result.command.clone()).collect();
        if self.ticket.is_none() || passed.is_empty() {
            return Ok(());
        }
        let mut unexplained = mem::take(&mut found.local_files);
        let is_installed = self.trials(&found.tree).installed_files()?;
        unexplained.retain(|file| !self.is_made_by_commands(file) && !is_installed(file));
        if unexplained.is_empty() && !self.snapshots.is_sparse() {
            return Ok(());
        }
        self.run_in_fresh_clone(found, &[])?;
        let all = unexplained.clone();
        unexplained.retain(|file| !self.is_made_by_commands(file));
        let suspects = if unexplained.is_empty() { &all } else { &unexplained };

        let mut has_failed = false;
        for (command, run) in mem::take(&mut found.fresh_runs) {
            if !passed.contains(&command) || !run.has_failed() {
                continue;
            }
            has_failed = true;
            if let Some(why) = &run.obstacle {
                found
                    .warnings
                    .push(format!("`{command}` could not be tried in a fresh clone: {why}"));
                continue;
            }
            let verdict = self.judge_fresh_run(contract, base, &found.tree, &command, &run)?;
            if verdict.objection.is_some() {
                // The pass must not be reused once the file is gone, which changes no snapshot.
                self.ledger.runs.values_mut().for_each(|it| it.retain(|it| it.command != command));
                found.issues.push(self.fails_in_fresh_clone(&verdict, &run, suspects));
            }
            found.known_failures.extend(verdict.known_failures);
        }
        if !has_failed && !unexplained.is_empty() {
            let files = text::listed(&unexplained, MAX_NAMED);
            found
                .warnings
                .push(format!("no commit will have {files}. The commands pass without that"));
        }
        Ok(())
    }

    fn fresh_trials<'a>(&'a self, head: &'a str) -> HostTrials<'a> {
        HostTrials { is_fresh_clone: true, ..self.trials(head) }
    }

    fn judge_fresh_run(
        &self,
        contract: &Contract,
        base: &str,
        head: &str,
        command: &str,
        run: &Run,
    ) -> Result<CommandVerdict, Error> {
        let mut request = Request::default();
        request.base = base;
        request.head = head;
        request.rules.is_strict = contract.is_strict;
        let (trees, trials) = (GitTrees(&self.snapshots), self.fresh_trials(head));
        judge_fresh_clone(&request, &trees, &trials, &mut Cache::default(), command, run)
            .map_err(Error::from_proof)
    }

    fn fails_in_fresh_clone(
        &self,
        verdict: &CommandVerdict,
        run: &Run,
        suspects: &[RepoPath],
    ) -> Issue {
        let command = &verdict.command;
        let failures = verdict.new_failures.iter().map(|it| format!("{:?}", it.name));
        let failures = text::listed(failures, MAX_NAMED);
        let which = if failures.is_empty() { failures.clone() } else { format!(": {failures}") };
        let log = run.log.display();
        if suspects.is_empty() {
            let message = format!(
                "`{command}` fails with the files that the sparse checkout leaves out{which}."
            );
            let remedy = format!("Fix the code until it passes. The log is {log}.");
            return Issue::new(Finding::new(rule_id::CHECK_FAILED, message, remedy), "");
        }

        let printed = pitcrew_storage::read_text(&run.log, MAX_LOG_BYTES).unwrap_or_default();
        let (mut named, others): (Vec<_>, Vec<_>) =
            suspects.iter().partition(|file| printed.contains(file.file_name()));
        if named.is_empty() {
            named = others;
        }
        let message = format!(
            "`{command}` passes in the sandbox, and fails in a fresh clone{which}. No commit would have {}.",
            text::listed(named, MAX_NAMED)
        );
        let remedy = format!(
            "Have git see what is needed, as `git add --force` does, or have the command make it. For a local file such as .env, ask the user to name it in .worktreeinclude. The log is {log}."
        );
        Issue::new(Finding::new(rule_id::HIDDEN_FILE, message, remedy), "")
    }
}

/// `path` without the words that differ from run to run, as in `logs/run-20260301.txt`.
fn shape(path: &str) -> String {
    let masked = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let varies = word.len() >= LEAST_VARYING_CHARS
            && word.contains(|c: char| c.is_ascii_digit())
            || !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
        if varies { format!("#{}", &piece[word.len()..]) } else { piece.to_owned() }
    };
    path.split_inclusive(|c: char| !c.is_alphanumeric()).map(masked).collect()
}
