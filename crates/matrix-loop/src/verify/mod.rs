//! `verify`, which judges any branch. It needs no contract, no ledger and no store, and it leaves
//! the checkout as it is.
//!
//! 1. `inspect` finds all that can be found without running anything.
//! 2. `first_runs` runs each command as it is written, in a clean copy of the change. If the suite
//!    was spread over several machines, `parts` gives their runs instead.
//! 3. `pitcrew_evidence` compares the failures with the base, and judges every new or changed test
//!    and each criterion.
//! 4. The issues decide the verdict. The caller may then have some of them waived.

mod first_runs;
mod inspect;
pub(crate) mod parts;
mod report;
pub(crate) mod request;
pub(crate) mod verification;

use pitcrew_agent_core::{Finding, rule_id};
use pitcrew_evidence::{Proof, ProofCache, ProofRequest, Trials, prove};
use pitcrew_sandbox::Snapshots;
use pitcrew_storage::Lock;

use self::first_runs::FirstRun;
use self::parts::{JoinedTrials, Part};
use self::request::{BranchChange, VerifyRules};
use self::verification::Verification;
use crate::error::Error;
use crate::trials::host::TrialHost;
use crate::trials::{GitTrees, HostTrials};
use crate::{doubts, trailers};

const STRICT_REMEDY: &str =
    "Strict rules let no doubt pass. Remove its cause, or have a reviewer accept it.";

/// Judges `change`. If there are `parts`, they have run its commands.
pub fn verify(
    host: &dyn TrialHost,
    change: &BranchChange,
    rules: &VerifyRules,
    parts: Vec<Part>,
) -> Result<Verification, Error> {
    let BranchChange { snapshots, head, .. } = change;
    let _lock = Lock::acquire(&host.scratch()?.with_added_extension("lock"))?;
    let files = snapshots.changes(&change.base, head)?;
    let mut found = Verification::of(change, rules, &files);
    if files.is_empty() {
        found.issues.push(no_change(change).into());
        found.conclude();
        return Ok(found);
    }
    let lines = first_runs::commands(change, rules)?;
    (found.issues, found.notes) = inspect::findings(change, rules, &files, &lines)?;

    let mut trials = HostTrials::of_branch(host, snapshots, head);
    let joined = parts::join(parts, change, &lines)?;
    let runs = match &joined {
        Some(joined) => joined.first_runs(),
        None => first_runs::run_all(&mut trials, change, &lines)?,
    };
    found.issues.extend(first_runs::issues(&runs, change, rules));
    found.commands = runs.iter().map(|it| it.result.clone()).collect();

    let joined = JoinedTrials { joined: joined.as_ref(), change, others: &trials };
    let proof = proof(change, rules, runs, &joined, &mut found.warnings)?;
    found.warnings.extend(trials.warning());
    found.add(proof);
    doubts::finish(&mut found.issues, &mut found.doubts, &Default::default());
    if rules.blocks_doubts {
        found.issues.extend(found.doubts.iter().map(|it| it.to_objection(STRICT_REMEDY).into()));
    }
    found.conclude();
    Ok(found)
}

fn proof(
    change: &BranchChange,
    rules: &VerifyRules,
    runs: Vec<FirstRun>,
    trials: &dyn Trials,
    warnings: &mut Vec<String>,
) -> Result<Proof, Error> {
    let BranchChange { snapshots, base, head, .. } = change;
    let mut criteria = rules.criteria.clone();
    let mut request = ProofRequest::new(base, head);
    if let Some(key) = &rules.ticket {
        request.claims = trailers::apply(key, &mut criteria, &messages(snapshots, change)?);
    }
    request.key = rules.ticket.as_ref();
    request.criteria = &criteria;
    request.ran_as_committed = true;
    request.rules = rules.proof;
    request.rules.judges_changed_tests = true;
    request.rules.takes_only_tags = true;

    let mut cache = ProofCache::default();
    for FirstRun { result, run } in runs {
        let Some(run) = run else { continue };
        warnings.extend(run.likely_cause.as_ref().map(|it| format!("{} {}", it.cause, it.remedy)));
        warnings.extend(run.warning.clone());
        cache.add_run(head, &result.command, run);
        request.commands.push(result.command);
    }
    prove(&request, &GitTrees(snapshots), trials, &mut cache).map_err(Error::from_proof)
}

fn messages(snapshots: &Snapshots, change: &BranchChange) -> Result<Vec<String>, Error> {
    Ok(snapshots.messages(&change.span.fork_commit, &change.span.head_commit)?)
}

fn no_change(change: &BranchChange) -> Finding {
    Finding::new(
        rule_id::NO_CHANGE,
        format!("Nothing has changed since {}.", change.span.base_name),
        "Check out the branch that has the change, or name an older base with `--base`.",
    )
}
