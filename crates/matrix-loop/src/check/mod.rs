//! The `check` step, which judges the present files against a batch's contract.
//!
//! 1. What the coder says is recorded: its list of files, the files that it wants in scope, the
//!    evidence that it names and its answers to doubts. None of that is taken as proof.
//! 2. A snapshot is taken. The verdict names it, so that a commit can tell whether anything has
//!    changed since.
//! 3. `inspect` finds all that can be found without running anything. If that rejects the change,
//!    no command is run, since the change may have altered what the commands do.
//! 4. `retry` runs the tests that blocked the last check, and ends this one if they still fail.
//!    Otherwise `first_runs` runs each command as it is written, unless that run is known.
//! 5. A command may have updated a lockfile or a test's snapshot. Then steps 3 and 4 are repeated
//!    once on what it has left, because that is what would be committed. Files that change again
//!    are an issue.
//! 6. `proof` has `pitcrew_evidence` compare failures with the base, and prove each criterion.
//! 7. `fresh_clone` makes sure that the pass does not rest on files that no commit will have.
//! 8. `conclude` sets the waived issues aside, and turns the rest into a verdict. That goes into
//!    the ledger, and Matrix Builder's version of it into the store.

mod conclude;
mod examination;
mod first_runs;
mod fresh_clone;
mod ignored_code;
mod inspect;
mod last_check;
mod listed_files;
mod proof;
mod retry;
mod stored_runs;

use std::collections::BTreeMap;
use std::path::PathBuf;

use pitcrew_agent_core::{Finding, RepoPath, TreeId, rule_id};

use self::examination::{CheckContext, Examination};
use self::last_check::LastCheck;
use crate::error::Error;
use crate::host::Host;
use crate::issue::Issue;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::paths::is_authored;
use crate::verdict::{CommandResult, Status, Verdict};
use crate::{change, doubts, ids, named_evidence, resume, widen};

/// Which batch to check, and what the coder says about its change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckRequest {
    /// The batch's id or number, if not the newest.
    pub batch: Option<String>,
    /// The files that the coder says it changed.
    pub changed_files: Vec<String>,
    /// A JSON file that lists them instead.
    pub result_json_path: Option<PathBuf>,
    /// Files to take into scope.
    pub widen: Vec<String>,
    /// Why the goal needs them.
    pub reason: Option<String>,
    /// By criterion: the names of its tests, or an object with the `reason` why none can show it
    /// and the `steps` for a person.
    pub evidence: BTreeMap<String, serde_json::Value>,
    /// By the id of a doubt: why it is no fault. The reviewer sees that beside the doubt.
    pub answers: BTreeMap<String, String>,
}

pub(crate) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    request: &CheckRequest,
) -> Result<Verdict, Error> {
    let (batch, contract) = resume::batch(location, ledger, host, request.batch.as_deref())?;
    change::refuse_if_interrupted(location)?;
    let base = change::base(location, ledger)?;

    let result_file = request.result_json_path.as_deref();
    let listed = listed_files::read(
        &location.snapshots,
        &base,
        &request.changed_files,
        result_file,
        &mut ledger.by_products,
    )?;
    widen::add(
        location,
        &contract,
        &mut ledger.exceptions,
        &request.widen,
        request.reason.as_deref(),
    )?;
    named_evidence::record(&mut ledger.claims, &ledger.criteria, &request.evidence)?;
    doubts::record_answers(&mut ledger.answers, ledger.verdict.as_ref(), &request.answers)?;
    if location.has_ticket() {
        // A check that ends in an error must not leave an earlier pass standing.
        ledger.verdict.take_if(|verdict| verdict.status == Status::Passed);
        ledger.save(location)?;
    }

    let is_outdated = ledger.enter_surroundings(host.surroundings()?);
    let last = LastCheck::open(&location.state, ledger, is_outdated);
    let context = CheckContext { location, host, contract: &contract, base: &base, last: &last };
    let mut found = examine_until_stable(context, ledger)?;
    if !found.is_retry {
        proof::add(context, ledger, &mut found)?;
        fresh_clone::accept_built_code(context, ledger, &mut found)?;
        fresh_clone::require_pass(context, ledger, &mut found)?;
        last.save(&found.tree)?;
    }
    doubts::finish(&mut found.issues, &mut found.doubts, &ledger.answers);
    if contract.is_strict {
        found.issues.extend(found.doubts.iter().map(|doubt| Issue::from(doubt.to_finding())));
    }

    ledger.details = std::mem::take(&mut found.details);
    let verdict = conclude::verdict(context, ledger, &batch, found, &listed);
    ledger.runs.retain(|snapshot, _| *snapshot == verdict.tree);
    if verdict.status == Status::Passed {
        ledger.rounds.clear();
    }
    ledger.verdict = Some(verdict.clone());
    ledger.is_answered = false;
    conclude::write_to_store(&location.store, ledger.commits.last(), batch, &verdict)?;
    ledger.save(location)?;
    Ok(verdict)
}

/// Examines the present files, and does so once more if the commands have changed them.
fn examine_until_stable(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
) -> Result<Examination, Error> {
    let tree = change::snapshot(context.location, ledger)?;
    let mut found = examine(context, ledger, tree)?;
    if changed_during_runs(context, ledger, &mut found)?.is_empty() {
        return Ok(found);
    }
    let tree = change::snapshot(context.location, ledger)?;
    let mut found = examine(context, ledger, tree)?;
    for path in changed_during_runs(context, ledger, &mut found)? {
        let message = "The file changed while the commands ran.";
        let remedy =
            "Have the commands leave it alone or git ignore it, and edit nothing during a check.";
        let finding = Finding::new(rule_id::CHANGED_DURING_CHECK, message, remedy);
        found.issues.push(Issue::from(finding.at(&path, None)));
    }
    Ok(found)
}

/// Inspects `tree`, and runs the commands on it.
fn examine(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
    tree: TreeId,
) -> Result<Examination, Error> {
    let change = context.location.snapshots.changes(context.base, &tree)?;
    let issues = inspect::issues(context, ledger, &tree, &change)?;
    let mut found = Examination { tree, change, issues, ..Examination::default() };
    if let Some(reason) = found.reason_to_run_nothing(&ledger.exceptions) {
        let lines = context.contract.commands.iter();
        found.commands = lines.map(|line| CommandResult::skipped(line, reason)).collect();
    } else if !retry::still_fails(context, ledger, &mut found)? {
        found.local_files = fresh_clone::local_files(context, &ledger.by_products, &found.tree)?;
        first_runs::add(context, &mut ledger.runs, &mut found)?;
    }
    Ok(found)
}

/// The files of a sandbox that have changed while the commands ran. New files that the commands
/// themselves make are not among them, and are recorded as by-products.
fn changed_during_runs(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
    found: &mut Examination,
) -> Result<Vec<RepoPath>, Error> {
    let location = context.location;
    let has_run_whole = !found.is_retry && found.commands.iter().any(CommandResult::has_just_run);
    if !location.has_ticket() || !has_run_whole {
        return Ok(Vec::new());
    }
    let after = change::snapshot(location, ledger)?;
    let differences = location.snapshots.changes(&found.tree, &after)?.into_iter();
    let (new, edited): (Vec<_>, Vec<_>) =
        differences.partition(|file| file.before.is_none() && !is_authored(&file.path));
    let new: Vec<_> = new.into_iter().map(|file| file.path).collect();
    fresh_clone::find_out_who_makes(context, ledger, found, &new)?;

    let mut changed: Vec<_> = edited.into_iter().map(|file| file.path).collect();
    for file in new {
        match location.snapshots.bytes(&after, file.as_str()) {
            Some(content) if fresh_clone::is_made_by_commands(ledger, &file) => {
                ledger.by_products.insert(file.to_string(), ids::sha256(content));
            }
            _ => changed.push(file),
        }
    }
    Ok(changed)
}
