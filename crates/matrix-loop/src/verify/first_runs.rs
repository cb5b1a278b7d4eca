//! Chooses a branch's commands, and runs each as it is written.

use pitcrew_agent_core::{Finding, TreeId, rule_id};
use pitcrew_ecosystems::commands::completed;
use pitcrew_evidence::TrialRun;
use serde::{Deserialize, Serialize};

use super::request::{BranchChange, VerifyRules};
use crate::commands;
use crate::error::Error;
use crate::issue::Issue;
use crate::trials::HostTrials;
use crate::verdict::{CommandResult, CommandStatus};

/// How one command went on the change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FirstRun {
    pub(super) result: CommandResult,
    /// There is none if the command had nothing to check.
    pub(super) run: Option<TrialRun>,
}

/// The commands from the settings, or else those that the base's manifests suggest. The change may
/// bring a language's first tests, so it can add commands, and never drop one.
pub(super) fn commands(change: &BranchChange, rules: &VerifyRules) -> Result<Vec<String>, Error> {
    let snapshots = &change.snapshots;
    let inferred = |tree: &TreeId| {
        Ok::<_, Error>(commands::infer(&snapshots.files(tree)?, |path| snapshots.read(tree, path)))
    };
    match &rules.commands {
        Some(configured) => Ok(configured.clone()),
        None => Ok(completed(&inferred(&change.base)?, inferred(&change.head)?)),
    }
}

pub(super) fn run_all(
    trials: &mut HostTrials<'_>,
    change: &BranchChange,
    lines: &[String],
) -> Result<Vec<FirstRun>, Error> {
    let BranchChange { snapshots, head, .. } = change;
    let mut runs = Vec::new();
    for line in lines {
        if let Some(why) = commands::why_cannot_start(line, |path| snapshots.read(head, path)) {
            runs.push(FirstRun { result: CommandResult::skipped(line, why), run: None });
            continue;
        }
        let (mut result, mut run) = trials.run_as_written(line)?;
        if run.has_failed() && trials.borrow_what_is_missed(&run)? {
            (result, run) = trials.run_as_written(line)?;
        }
        let run = (result.status != CommandStatus::Skipped).then_some(run);
        runs.push(FirstRun { result, run });
    }
    Ok(runs)
}

/// An issue for each command that checked nothing, or one for there being no command.
pub(super) fn issues(runs: &[FirstRun], change: &BranchChange, rules: &VerifyRules) -> Vec<Issue> {
    let issue = |message: &str, remedy: &str| {
        Issue::from(Finding::new(rule_id::CHECK_SKIPPED, message, remedy))
    };
    let remedy = match rules.commands.is_some() && change.span.base_tree != change.span.fork_tree {
        true => {
            "If the base has gained this check since the branch left it, merge the base. Otherwise install what it needs."
        }
        false => {
            "Install what it needs, or give it something to run. Other commands can be named as `checks` in .mcp-agent.json on the base."
        }
    };
    let did_not_run = |FirstRun { result, .. }: &FirstRun| {
        let why = result.reason.as_deref().unwrap_or_default();
        issue(&format!("`{}` did not run: {why}.", result.command), remedy)
    };
    match runs {
        [] if rules.commands.is_none() => vec![issue(
            "No test command was found: no manifest or test file names a runner that pitcrew knows.",
            "Add tests that a usual runner finds, or set `checks` in .mcp-agent.json on the base.",
        )],
        _ => runs.iter().filter(|it| it.run.is_none()).map(did_not_run).collect(),
    }
}
