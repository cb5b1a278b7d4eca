//! A suite that is spread over several machines.
//!
//! Each machine runs one shard of every command, and writes a [`Part`]. If its shard fails, it also
//! makes the two runs that tell old failures from new ones. A test is in the same shard on the base
//! and on the change, so those runs are all that the comparison needs.
//!
//! The join adds the parts' runs up, and hands them to the proof as if it had made them. So one
//! piece of code judges a change, whether or not it was spread.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{TreeId, displayed_by};
use pitcrew_ecosystems::runners::Call;
use pitcrew_ecosystems::runners::Shard;
use pitcrew_evidence::{Trial, TrialMode, TrialPurpose, TrialRun, Trials};
use pitcrew_storage::{Format, Lock, Store};
use serde::{Deserialize, Serialize};

use super::first_runs::{self, FirstRun};
use super::request::{BranchChange, VerifyRules};
use crate::error::Error;
use crate::trials::HostTrials;
use crate::trials::host::TrialHost;
use crate::verdict::{CommandResult, CommandStatus};

/// The runs of one shard.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Part {
    shard: Option<Shard>,
    base: TreeId,
    tree: TreeId,
    commands: Vec<CommandRuns>,
}

/// What a shard's run says of itself. It is no verdict.
#[derive(Debug, Serialize)]
pub struct PartWritten {
    shard: String,
    part: PathBuf,
    commands: Vec<CommandResult>,
    tests_run: usize,
}

displayed_by!(PartWritten, "part.txt");

#[derive(Debug, Serialize, Deserialize)]
struct CommandRuns {
    first: FirstRun,
    /// After a failure, the runs on the base and on the change that go on after a failed step.
    on_base: Option<TrialRun>,
    on_change: Option<TrialRun>,
}

/// The runs of all shards, added up for each command.
pub(super) struct Joined(Vec<CommandRuns>);

/// Answers the trials that the shards have made, and hands on the `others`.
pub(super) struct JoinedTrials<'a> {
    pub(super) joined: Option<&'a Joined>,
    pub(super) change: &'a BranchChange,
    pub(super) others: &'a dyn Trials,
}

impl Format for Part {
    const VERSION: u32 = 1;
}

/// Runs one `shard` of the commands of `change`, and writes its part to `file`.
pub fn run_shard(
    host: &dyn TrialHost,
    change: &BranchChange,
    rules: &VerifyRules,
    shard: Shard,
    file: &Path,
) -> Result<PartWritten, Error> {
    let BranchChange { snapshots, base, head, .. } = change;
    let _lock = Lock::acquire(&host.scratch()?.with_added_extension("lock"))?;
    let mut trials = HostTrials::of_branch(host, snapshots, head).for_shard(shard);
    let mut part =
        Part { shard: Some(shard), base: base.clone(), tree: head.clone(), commands: Vec::new() };
    for first in first_runs::run_all(&mut trials, change, &first_runs::commands(change, rules)?)? {
        let has_failed = first.run.as_ref().is_some_and(TrialRun::has_failed);
        let keep_going = |tree, purpose| {
            let mut trial = Trial::new(tree, &first.result.command, TrialMode::KeepGoing);
            trial.purpose = purpose;
            has_failed.then(|| trials.execute(&trial).map(|(run, _)| run)).transpose()
        };
        let on_base = keep_going(base, TrialPurpose::Base)?;
        let on_change = keep_going(head, TrialPurpose::Change)?;
        part.commands.push(CommandRuns { first, on_base, on_change });
    }
    Store::at(file).save(&part)?;

    let firsts = || part.commands.iter().map(|it| &it.first);
    Ok(PartWritten {
        shard: shard.to_string(),
        part: file.to_owned(),
        commands: firsts().map(|it| it.result.clone()).collect(),
        tests_run: firsts().flat_map(|it| &it.run).flat_map(TrialRun::results).count(),
    })
}

impl Part {
    /// Reads the part that a shard has written to `file`.
    pub fn read(file: &Path) -> Result<Self, Error> {
        match Store::<Self>::at(file).load() {
            Ok(part) if part.shard.is_some() => Ok(part),
            Ok(_) | Err(pitcrew_storage::Error::Damaged { .. }) => {
                Err(Error::Parts(format!("{} is missing, or is no whole part", file.display())))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Adds up `parts`, if there are any. They must be all shards of exactly `change` and its `lines`.
pub(super) fn join(
    mut parts: Vec<Part>,
    change: &BranchChange,
    lines: &[String],
) -> Result<Option<Joined>, Error> {
    parts.sort_by_key(|part| part.shard);
    parts.dedup_by_key(|part| (part.shard, part.tree.clone()));
    let shards: Vec<Shard> = parts.iter().filter_map(|part| part.shard).collect();
    let Some(count) = shards.first().map(|shard| shard.count()) else { return Ok(None) };
    for (part, shard) in parts.iter().zip(&shards) {
        let commands = part.commands.iter().map(|it| &it.first.result.command);
        let fault = match () {
            () if shard.count() != count => format!("is not one of {count} shards"),
            () if part.tree != change.head => "is of other content than the change".to_owned(),
            () if part.base != change.base => "was compared with another base".to_owned(),
            () if !commands.eq(lines) => "has run other commands".to_owned(),
            () => continue,
        };
        return Err(Error::Parts(format!("the part {shard} {fault}")));
    }
    let numbers: BTreeSet<_> = shards.iter().map(|shard| shard.number()).collect();
    if let Some(missing) = (1..=count).find(|number| !numbers.contains(number)) {
        return Err(Error::Parts(format!("the part {missing}/{count} is missing")));
    }
    let of_command = |at| add_up(&Vec::from_iter(parts.iter().map(|part| &part.commands[at])));
    Ok(Some(Joined((0..lines.len()).map(of_command).collect())))
}

/// The runs of one command in all `shards`. For a shard that passed, that run stands in for the
/// other two, as none of its tests has to be compared.
fn add_up(shards: &[&CommandRuns]) -> CommandRuns {
    let whole = |run_of: fn(&CommandRuns) -> Option<&TrialRun>| {
        let runs = shards.iter().filter_map(|it| run_of(it).or(it.first.run.as_ref()));
        Some(Vec::from_iter(runs)).filter(|it| !it.is_empty()).map(|it| TrialRun::joined(&it))
    };
    let results = shards.iter().map(|it| &it.first.result);
    // A shard may have got no tests. One that could not run its tests must not hide behind others.
    let worst = results.min_by_key(|it| match it.status {
        CommandStatus::Skipped if it.exit_code == Some(0) => 3,
        CommandStatus::Skipped => 0,
        CommandStatus::Failed => 1,
        CommandStatus::Passed => 2,
    });
    let result = worst.cloned().unwrap_or_default();
    let run = whole(|_| None).filter(|_| result.status != CommandStatus::Skipped);
    CommandRuns {
        first: FirstRun { result, run },
        on_base: whole(|it| it.on_base.as_ref()),
        on_change: whole(|it| it.on_change.as_ref()),
    }
}

impl Joined {
    pub(super) fn first_runs(&self) -> Vec<FirstRun> {
        self.0.iter().map(|it| it.first.clone()).collect()
    }
}

impl Trials for JoinedTrials<'_> {
    fn run(&self, trial: &Trial<'_>) -> Result<TrialRun, pitcrew_evidence::Error> {
        let mut commands = self.joined.iter().flat_map(|joined| &joined.0);
        let runs = commands.find(|it| it.first.result.command == trial.command);
        let runs = runs.filter(|it| it.first.result.status == CommandStatus::Failed);
        let made = match (runs, trial.mode) {
            (Some(runs), TrialMode::KeepGoing) if *trial.tree == self.change.base => &runs.on_base,
            (Some(runs), TrialMode::KeepGoing) if *trial.tree == self.change.head => {
                &runs.on_change
            }
            _ => &None,
        };
        made.clone().map_or_else(|| self.others.run(trial), Ok)
    }

    fn trace_folder(&self) -> Result<PathBuf, pitcrew_evidence::Error> {
        self.others.trace_folder()
    }

    fn width(&self, call: &Call) -> usize {
        self.others.width(call)
    }

    fn run_isolated(
        &self,
        trials: &[Trial<'_>],
    ) -> Result<Option<Vec<TrialRun>>, pitcrew_evidence::Error> {
        self.others.run_isolated(trials)
    }
}
