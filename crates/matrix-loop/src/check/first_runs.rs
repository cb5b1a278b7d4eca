//! The first run of a contract's commands, and the issues with those that cannot run.

use pitcrew_agent_core::{Finding, rule_id};
use pitcrew_checks::is_manifest;
use pitcrew_ecosystems::runners::has_nothing_to_test;
use pitcrew_evidence::{Mode, Run, Trial};

use super::command_result::Ending;
use super::stored_runs::StoredRun;
use super::{CommandResult, Examination, Issue};
use crate::contract::commands;
use crate::trials::HostTrials;
use crate::{BuildLoop, Contract, Error};

const NOT_INSTALLED: &str = "the program is not installed";

impl BuildLoop<'_> {
    /// Adds each command's result to `found`, and the issues with them. With an `excuse` none is run.
    pub(super) fn run_commands(
        &mut self,
        contract: &Contract,
        base: &str,
        found: &mut Examination,
        excuse: Option<&str>,
    ) -> Result<(), Error> {
        let mut lines = contract.commands.clone();
        if let Some(excuse) = excuse {
            found.commands =
                lines.iter().map(|line| CommandResult::skipped(line, excuse)).collect();
            return Ok(());
        }
        if !contract.is_configured
            && found.change.iter().any(|file| is_manifest(&file.path) || file.before.is_none())
        {
            // The change may bring a language's first tests. It can add commands, and never drop one.
            let inferred = commands::infer(&self.snapshots.files(&found.tree)?, |path| {
                self.snapshots.read(&found.tree, path)
            });
            lines = commands::completed(&lines, inferred);
        }
        if lines.is_empty() && self.ticket.is_some() && !contract.is_configured {
            let remedy = "Add tests that a usual runner finds, or have the user set `checks` in .mcp-agent.json and `do` the ticket again.";
            found.issues.push(Issue::new(
                Finding::new(
                    rule_id::CHECK_SKIPPED,
                    "The project has no command to test it with.",
                    remedy,
                ),
                "",
            ));
        }
        for line in &lines {
            self.run_command(line, contract, base, found)?;
        }
        Ok(())
    }

    /// The trials of the change whose content is `head`.
    pub(super) fn trials<'a>(&'a self, head: &'a str) -> HostTrials<'a> {
        let sandbox = self.ticket.as_ref().map(|ticket| &ticket.sandbox);
        HostTrials {
            host: self.host,
            snapshots: &self.snapshots,
            sandbox,
            head,
            is_fresh_clone: false,
        }
    }

    fn run_command(
        &mut self,
        line: &str,
        contract: &Contract,
        base: &str,
        found: &mut Examination,
    ) -> Result<(), Error> {
        let is_trusted = !contract.is_configured || self.host.trusts(line)?;
        let result = match self.obstacle(line, &found.tree) {
            Some(why) => CommandResult::skipped(line, why),
            None if is_trusted => {
                let (result, run) = self.first_run(&found.tree, line)?;
                if result.status != Ending::Skipped {
                    found.runs.push((line.to_owned(), run));
                }
                result
            }
            None if commands::lacks_program(line) => CommandResult::skipped(line, NOT_INSTALLED),
            None => {
                let message = format!("`{line}` needs a person's approval.");
                let remedy = "Ask the user to run `pitcrew trust`.";
                found
                    .issues
                    .push(Issue::new(Finding::new(rule_id::CHECK_UNTRUSTED, message, remedy), ""));
                found.commands.push(CommandResult::skipped(line, "nobody has approved it"));
                return Ok(());
            }
        };

        if result.status == Ending::Skipped {
            let why = result.reason.as_deref().unwrap_or_default();
            if self.ticket.is_some() {
                found.issues.push(Issue::new(self.skipped(line, why)?, ""));
            } else if self.ran_on_base(line, base, &found.tree, is_trusted)? {
                let message = format!("`{line}` ran before the change, and now does not: {why}.");
                let remedy = "Put back what it ran, or correct the name that it cannot find.";
                found
                    .issues
                    .push(Issue::new(Finding::new(rule_id::CHECK_WEAKENED, message, remedy), ""));
            }
        }
        found.commands.push(result);
        Ok(())
    }

    /// Runs `line` as it is written, unless it has passed on the same content before.
    fn first_run(&mut self, tree: &str, line: &str) -> Result<(CommandResult, Run), Error> {
        let stored = StoredRun::on_change(&self.state, line);
        let mut earlier = self.ledger.runs.get(tree).into_iter().flatten();
        if let Some(result) = earlier.find(|it| it.command == line && it.status == Ending::Passed)
            && let Some(run) = stored.load(tree)
        {
            let mut result = result.clone();
            result.reused = true;
            return Ok((result, run));
        }

        let trials = self.trials(tree);
        let (run, ran) = trials.execute(&Trial::new(tree, line, Mode::AsWritten))?;
        let mut result = CommandResult::of_run(line, &run, &ran, false);
        // One package with no tests may have ended the command before the packages that have some.
        if result.status == Ending::Skipped
            && run.has_failed()
            && has_nothing_to_test(&ran.transcript.tail)
        {
            let (whole, _) = trials.execute(&Trial::new(tree, line, Mode::KeepGoing))?;
            result = CommandResult::of_run(line, &run, &ran, whole.results().next().is_some());
        }

        if result.status == Ending::Passed {
            stored.save(tree, &run)?;
            let passed = self.ledger.runs.entry(tree.to_owned()).or_default();
            passed.retain(|earlier| earlier.command != line);
            passed.push(result.clone());
        }
        Ok((result, run))
    }

    fn obstacle(&self, line: &str, tree: &str) -> Option<&'static str> {
        commands::obstacle(line, |path| self.snapshots.read(tree, path))
    }

    fn skipped(&self, line: &str, why: &str) -> Result<Finding, Error> {
        let set_up = self.host.set_up()?.map(|it| format!(" The set-up has failed: {it}."));
        let message = format!("`{line}` did not run: {why}.{}", set_up.unwrap_or_default());
        let remedy = "Give it something to run. Or have the user install what it needs, or set `sandbox.setup` or `checks` in .mcp-agent.json, and `do` the ticket again.";
        Ok(Finding::new(rule_id::CHECK_SKIPPED, message, remedy))
    }

    /// Whether `line` had something to check on the base. One that is not trusted is not tried.
    fn ran_on_base(
        &self,
        line: &str,
        base: &str,
        head: &str,
        is_trusted: bool,
    ) -> Result<bool, Error> {
        if self.obstacle(line, base).is_some() || commands::lacks_program(line) {
            return Ok(false);
        }
        if !is_trusted {
            return Ok(true);
        }
        let (run, ran) = self.trials(head).execute(&Trial::new(base, line, Mode::AsWritten))?;
        Ok(CommandResult::of_run(line, &run, &ran, false).status != Ending::Skipped)
    }
}
