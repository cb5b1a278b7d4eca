//! Runs a contract's commands as they are written, and raises issues about those that cannot run.

use std::collections::BTreeMap;

use pitcrew_agent_core::{Finding, TreeId, rule_id};
use pitcrew_checks::is_manifest;
use pitcrew_ecosystems::commands::completed;
use pitcrew_evidence::{Trial, TrialMode, TrialRun};

use super::examination::{CheckContext, Examination};
use super::stored_runs::StoredRun;
use crate::commands;
use crate::error::Error;
use crate::host::Host;
use crate::verdict::{CommandResult, CommandStatus};

const NOT_INSTALLED: &str = "the program is not installed";

/// The commands that have passed, by the snapshot that they ran on.
type PassedRuns = BTreeMap<TreeId, Vec<CommandResult>>;

/// Adds the result of each command to `found`.
pub(super) fn add(
    context: CheckContext<'_>,
    passed: &mut PassedRuns,
    found: &mut Examination,
) -> Result<(), Error> {
    let CheckContext { location, contract, .. } = context;
    let snapshots = &location.snapshots;
    let mut lines = contract.commands.clone();
    if !contract.is_configured
        && found.change.iter().any(|file| is_manifest(&file.path) || file.before.is_none())
    {
        // The change may bring a language's first tests. It can add commands, and never drop one.
        let read = |path: &str| snapshots.read(&found.tree, path);
        lines = completed(&lines, commands::infer(&snapshots.files(&found.tree)?, read));
    }
    if lines.is_empty() && location.has_ticket() && !contract.is_configured {
        let message = "The project has no command to test it with.";
        let remedy = "Add tests that a usual runner finds, or have the user set `checks` in .mcp-agent.json and `do` the ticket again.";
        found.issues.push(Finding::new(rule_id::CHECK_SKIPPED, message, remedy).into());
    }
    lines.iter().try_for_each(|line| add_command(context, passed, line, found))
}

fn add_command(
    context: CheckContext<'_>,
    passed: &mut PassedRuns,
    line: &str,
    found: &mut Examination,
) -> Result<(), Error> {
    let CheckContext { location, host, contract, .. } = context;
    let is_trusted = !contract.is_configured || host.trusts(line)?;
    let result =
        match commands::why_cannot_start(line, |path| location.snapshots.read(&found.tree, path)) {
            Some(why) => CommandResult::skipped(line, why),
            None if is_trusted => {
                let (result, run) = run_or_reuse(context, passed, &found.tree, line)?;
                if result.status != CommandStatus::Skipped {
                    found.runs.push((line.to_owned(), run));
                }
                result
            }
            None if commands::lacks_program(line) => CommandResult::skipped(line, NOT_INSTALLED),
            None => {
                let message = format!("`{line}` needs a person's approval.");
                let remedy = "Ask the user to run `pitcrew trust`.";
                found.issues.push(Finding::new(rule_id::CHECK_UNTRUSTED, message, remedy).into());
                found.commands.push(CommandResult::skipped(line, "nobody has approved it"));
                return Ok(());
            }
        };

    // A ticket needs every command to run. With no ticket it is enough that the change has not
    // stopped one.
    if result.status == CommandStatus::Skipped {
        let why = result.reason.as_deref().unwrap_or_default();
        if location.has_ticket() {
            found.issues.push(did_not_run(host, line, why)?.into());
        } else if runs_on_base(context, &found.tree, line, is_trusted)? {
            let message = format!("`{line}` ran before the change, and now does not: {why}.");
            let remedy = "Put back what it ran, or correct the name that it cannot find.";
            found.issues.push(Finding::new(rule_id::CHECK_WEAKENED, message, remedy).into());
        }
    }
    found.commands.push(result);
    Ok(())
}

/// Runs `line` as it is written, unless its run on the same content is known.
fn run_or_reuse(
    context: CheckContext<'_>,
    passed: &mut PassedRuns,
    tree: &TreeId,
    line: &str,
) -> Result<(CommandResult, TrialRun), Error> {
    let stored = StoredRun::on_change(&context.location.state, line);
    let mut earlier = passed.get(tree).into_iter().flatten();
    if let Some(result) =
        earlier.find(|it| it.command == line && it.status == CommandStatus::Passed)
        && let Some(run) = stored.load(tree)
    {
        let mut result = result.clone();
        result.reused = true;
        return Ok((result, run));
    }

    let (result, run) = match context.last.known_failure(tree, line) {
        Some((mut result, run)) => {
            result.reused = true;
            (result, run)
        }
        None => context.trials(tree).run_as_written(line)?,
    };
    if result.status == CommandStatus::Failed {
        context.last.add_failure(&result, &run);
    }
    if result.status == CommandStatus::Passed {
        stored.save(tree, &run)?;
        let on_tree = passed.entry(tree.clone()).or_default();
        on_tree.retain(|earlier| earlier.command != line);
        on_tree.push(result.clone());
    }
    Ok((result, run))
}

fn did_not_run(host: &dyn Host, line: &str, why: &str) -> Result<Finding, Error> {
    let set_up = host.set_up()?.map(|it| format!(" The set-up has failed: {it}."));
    let message = format!("`{line}` did not run: {why}.{}", set_up.unwrap_or_default());
    let remedy = "Give it something to run. Or have the user install what it needs, or set `sandbox.setup` or `checks` in .mcp-agent.json, and `do` the ticket again.";
    Ok(Finding::new(rule_id::CHECK_SKIPPED, message, remedy))
}

/// Whether `line` has something to check on the base. A command that is not trusted is taken to
/// have, and is not tried.
fn runs_on_base(
    context: CheckContext<'_>,
    head: &TreeId,
    line: &str,
    is_trusted: bool,
) -> Result<bool, Error> {
    let CheckContext { location, base, .. } = context;
    let obstacle = commands::why_cannot_start(line, |path| location.snapshots.read(base, path));
    if obstacle.is_some() || commands::lacks_program(line) {
        return Ok(false);
    }
    if !is_trusted {
        return Ok(true);
    }
    let (run, ran) = context.trials(head).execute(&Trial::new(base, line, TrialMode::AsWritten))?;
    Ok(CommandResult::of_run(line, &run, &ran, false).status != CommandStatus::Skipped)
}
