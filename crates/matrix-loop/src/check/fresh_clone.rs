//! The fresh-clone run, which makes sure that a pass holds for the commit alone.
//!
//! A sandbox has files that no commit will have, and a file's name does not say whether a command
//! made it or a person did. So the commands are run in a clean copy of the snapshot, to see.
//!
//! 1. Before the commands first run, the sandbox's ignored files are listed. Dependencies, caches
//!    and the files that every new sandbox is given are left out, since a clone gets those too.
//! 2. A file that appears while the commands run is a by-product if they make it in the copy too.
//!    If they do not, somebody has saved it, and it is part of the change.
//! 3. Ignored code that the commands or the install make in the copy is built code, and no issue.
//! 4. If listed files are left that no command was seen to make, or the checkout is sparse, each
//!    command that has passed must pass in the copy too. A failure there is judged like any
//!    other, so one that is flaky or that the base has too does not block.
//!
//! Steps 2 to 4 share one run of each command. The ledger remembers what the commands were seen to
//! make, so most checks need no such run at all.

use std::collections::{BTreeMap, HashSet};
use std::mem;

use pitcrew_agent_core::{Finding, RepoPath, TreeId, rule_id, text};
use pitcrew_evidence::{
    CommandVerdict, ProofCache, ProofRequest, Trial, TrialMode, TrialRun, judge_fresh_clone,
};

use super::examination::{CheckContext, Examination};
use crate::error::Error;
use crate::issue::Issue;
use crate::ledger::Ledger;
use crate::trials::GitTrees;
use crate::trials::copy::{files_added_to_copy, installed_files, is_users_variables_file};
use crate::verdict::CommandStatus;

const MAX_NAMED: usize = 5;
const MAX_LOG_BYTES: u64 = 80 << 20;
/// A word of this length with a digit in it is taken for a time, a hash or a process's number.
const LEAST_VARYING_CHARS: usize = 4;

/// The sandbox's files that a clean copy is not given, dependencies and caches aside.
pub(super) fn local_files(
    context: CheckContext<'_>,
    by_products: &BTreeMap<String, String>,
    tree: &TreeId,
) -> Result<Vec<RepoPath>, Error> {
    let location = context.location;
    let snapshots = &location.snapshots;
    if !location.has_ticket() {
        return Ok(Vec::new());
    }
    // The list must have what the install makes, so it waits for that.
    context.host.set_up()?;
    let entries = snapshots.local_entries()?;
    let included = snapshots.included_files();
    let mut files = Vec::new();
    for entry in entries {
        let is_given = |file: &RepoPath| {
            included.contains(file) && snapshots.is_as_in_checkout(file.as_ref())
                || *file == entry.path && is_users_variables_file(snapshots, file.as_ref())
        };
        files.extend(entry.files.iter().filter(|file| !is_given(file)).cloned());
    }
    let by_products = by_products.keys().filter_map(RepoPath::new);
    files.extend(by_products.filter(|file| {
        location.path().join(file).exists() && snapshots.bytes(tree, file.as_str()).is_none()
    }));
    Ok(files)
}

/// Whether the commands were seen to make such a file in a clean copy.
pub(super) fn is_made_by_commands(ledger: &Ledger, file: &RepoPath) -> bool {
    ledger.made_by_commands.contains(&masked(file.as_str()))
}

/// Runs the commands in a clean copy, unless they are known to make all of `files`.
pub(super) fn find_out_who_makes(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
    found: &mut Examination,
    files: &[RepoPath],
) -> Result<(), Error> {
    if files.iter().all(|file| is_made_by_commands(ledger, file)) {
        return Ok(());
    }
    run_commands(context, ledger, found, files)
}

/// Drops each issue about ignored code that turns out to be built by the install or the commands.
pub(super) fn accept_built_code(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
    found: &mut Examination,
) -> Result<(), Error> {
    if !context.location.has_ticket() {
        return Ok(());
    }
    let ignored_file = |Issue { finding, .. }: &Issue| {
        RepoPath::new(finding.path.as_ref().filter(|_| finding.rule == rule_id::HIDDEN_FILE)?)
    };
    let files: Vec<_> = found.issues.iter().filter_map(ignored_file).collect();
    find_out_who_makes(context, ledger, found, &files)?;
    found
        .issues
        .retain(|issue| ignored_file(issue).is_none_or(|it| !is_made_by_commands(ledger, &it)));
    Ok(())
}

/// Adds an issue for each command that has passed only with what the sandbox has beyond its
/// snapshot.
pub(super) fn require_pass(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
    found: &mut Examination,
) -> Result<(), Error> {
    let location = context.location;
    let passed =
        found.commands.iter().filter(|it| it.has_just_run() && it.status == CommandStatus::Passed);
    let passed: Vec<_> = passed.map(|result| result.command.clone()).collect();
    if !location.has_ticket() || passed.is_empty() {
        return Ok(());
    }
    let mut unexplained = mem::take(&mut found.local_files);
    let is_installed = installed_files(context.host.scratch()?, location.path());
    unexplained.retain(|file| !is_made_by_commands(ledger, file) && !is_installed(file));
    if unexplained.is_empty() && !location.snapshots.is_sparse() {
        return Ok(());
    }
    run_commands(context, ledger, found, &[])?;
    let all = unexplained.clone();
    unexplained.retain(|file| !is_made_by_commands(ledger, file));
    let suspects = if unexplained.is_empty() { &all } else { &unexplained };

    let mut has_failed = false;
    for (command, run) in mem::take(&mut found.fresh_runs) {
        if !passed.contains(&command) || !run.has_failed() {
            continue;
        }
        has_failed = true;
        if let Some(why) = &run.obstacle {
            found.warnings.push(format!("`{command}` could not be tried in a fresh clone: {why}"));
            continue;
        }
        let verdict = judge(context, &found.tree, &command, &run)?;
        if verdict.objection.is_some() {
            // The pass must not be reused once the file is gone, which changes no snapshot.
            ledger.runs.values_mut().for_each(|it| it.retain(|it| it.command != command));
            found.issues.push(failure_issue(&verdict, &run, suspects));
        }
        found.known_failures.extend(verdict.known_failures);
    }
    if !has_failed && !unexplained.is_empty() {
        let files = text::listed(&unexplained, MAX_NAMED);
        found.warnings.push(format!("no commit will have {files}, which git ignores in the sandbox. The commands pass in a fresh clone all the same"));
    }
    Ok(())
}

/// Runs each command that has just run once more, in a clean copy, unless that has been done.
/// Notes which of `new_files` and of the sandbox's local files they make there.
fn run_commands(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
    found: &mut Examination,
    new_files: &[RepoPath],
) -> Result<(), Error> {
    let snapshots = &context.location.snapshots;
    if !found.fresh_runs.is_empty() {
        return Ok(());
    }
    let local = local_files(context, &ledger.by_products, &found.tree)?;
    let included = snapshots.included_files();
    let wanted = new_files.iter().chain(&local).filter(|file| !included.contains(*file));
    let wanted: HashSet<_> = wanted.map(|file| masked(file.as_str())).collect();

    for result in found.commands.iter().filter(|result| result.has_just_run()) {
        let trials = context.trials(&found.tree).in_fresh_clone();
        let (run, _) =
            trials.execute(&Trial::new(&found.tree, &result.command, TrialMode::KeepGoing))?;
        let made = files_added_to_copy(snapshots, &context.host.scratch()?)?
            .into_iter()
            .map(|file| masked(&file));
        ledger.made_by_commands.extend(made.filter(|it| wanted.contains(it)));
        found.fresh_runs.push((result.command.clone(), run));
    }
    Ok(())
}

fn judge(
    context: CheckContext<'_>,
    head: &TreeId,
    command: &str,
    run: &TrialRun,
) -> Result<CommandVerdict, Error> {
    let mut request = ProofRequest::new(context.base, head);
    request.rules.is_strict = context.contract.is_strict;
    let trees = GitTrees(&context.location.snapshots);
    let trials = context.trials(head).in_fresh_clone();
    judge_fresh_clone(&request, &trees, &trials, &mut ProofCache::default(), command, run)
        .map_err(Error::from_proof)
}

/// The issue for a command that fails only in the copy. It names the `suspects` that the log
/// mentions, or else all.
fn failure_issue(verdict: &CommandVerdict, run: &TrialRun, suspects: &[RepoPath]) -> Issue {
    let command = &verdict.command;
    let failures = verdict.new_failures.iter().map(|it| format!("{:?}", it.name));
    let failures = text::listed(failures, MAX_NAMED);
    let which = if failures.is_empty() { failures.clone() } else { format!(": {failures}") };
    let log = run.log.display();
    if suspects.is_empty() {
        let message =
            format!("`{command}` fails with the files that the sparse checkout leaves out{which}.");
        let remedy = format!("Fix the code until it passes. The log is {log}.");
        return Finding::new(rule_id::CHECK_FAILED, message, remedy).into();
    }

    let printed = pitcrew_storage::read_output(&run.log, MAX_LOG_BYTES).unwrap_or_default();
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
    Finding::new(rule_id::HIDDEN_FILE, message, remedy).into()
}

/// `path` with `#` for the words that differ from run to run, as in `logs/run-20260301.txt`.
fn masked(path: &str) -> String {
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let varies = word.len() >= LEAST_VARYING_CHARS
            && word.contains(|c: char| c.is_ascii_digit())
            || !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
        if varies { format!("#{}", &piece[word.len()..]) } else { piece.to_owned() }
    };
    path.split_inclusive(|c: char| !c.is_alphanumeric()).map(mask).collect()
}
