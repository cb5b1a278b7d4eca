//! Running a contract's commands, and telling what a failure means.

use std::collections::BTreeSet;
use std::path::PathBuf;

use pitcrew_agent_core::{Finding, secret};
use pitcrew_checks::{is_manifest, runs};
use pitcrew_sandbox::{Builds, Ran};
use serde::{Deserialize, Serialize};

use super::{Examination, Issue};
use crate::contract::commands;
use crate::evidence::{Observation, Probe};
use crate::mirror::manners;
use crate::{BuildLoop, Contract, Error, own_source_first};

const MAX_LOG_BYTES: u64 = 80 << 20;
/// A shell's exit code for a program that is not there.
const NOT_FOUND: i32 = 127;
const MAX_FAILURES: usize = 500;
const NOT_INSTALLED: &str = "the program is not installed";

/// How one check command went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CommandResult {
    pub(crate) command: String,
    pub(crate) status: Ending,
    /// Why it was skipped, or what else its status does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confinement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log_path: Option<PathBuf>,
    /// Of a failure, the part worth reading.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) output: String,
    /// Whether this is an earlier run's result on the same content.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reused: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    fails_on_base: Option<bool>,
    /// What the output names as failed. Only the ledger's copy keeps it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    failures: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    Passed,
    Failed,
    #[default]
    Skipped,
}

impl CommandResult {
    pub(super) fn has_just_run(&self) -> bool {
        self.log_path.is_some() && !self.reused
    }

    fn skipped(command: &str, reason: &str) -> Self {
        Self { command: command.to_owned(), reason: Some(reason.to_owned()), ..Self::default() }
    }

    fn of_run(command: &str, ran: Ran, log_path: PathBuf) -> Self {
        let log = pitcrew_storage::read_text(&log_path, MAX_LOG_BYTES)
            .unwrap_or_else(|_| ran.transcript.tail.clone());
        let (status, reason) = match ran.exit_code.map(|code| (code, runs::why_not_run(code, &log)))
        {
            None => (Ending::Failed, Some("it ran past the deadline")),
            Some((_, why @ Some(_))) => (Ending::Skipped, why),
            Some((0, None)) => (Ending::Passed, None),
            Some(_) => (Ending::Failed, None),
        };
        let mut result = Self {
            command: command.to_owned(),
            status,
            reason: reason.map(str::to_owned),
            exit_code: ran.exit_code,
            duration_ms: ran.took.as_millis().try_into().ok(),
            confinement: Some(ran.confinement.to_string()),
            log_path: Some(log_path),
            ..Self::default()
        };
        if status == Ending::Failed {
            let parts = [ran.transcript.failures, ran.transcript.tail];
            result.output =
                secret::redact(parts.join("[…]\n").trim_start_matches("[…]\n")).into_owned();
            result.failures = runs::failures(&log).into_iter().take(MAX_FAILURES).collect();
        }
        result
    }

    /// What tells this failure from another: the tests that it names, or else all its words.
    fn take_failures(&mut self) -> String {
        match std::mem::take(&mut self.failures) {
            named if named.is_empty() => self.output.replace(|c: char| c.is_ascii_digit(), ""),
            named => Vec::from_iter(named).join("\n"),
        }
    }

    fn failure(&self, why: &str, before: Option<&Self>) -> Finding {
        let (remark, remedy) = match before {
            _ if self.fails_on_base == Some(true) => (
                ", and fails on the base too",
                "The failure is older than the change. Fix it, or ask the user to install what it needs or to waive this.",
            ),
            Some(before) if before.status == Ending::Failed => {
                (". It fails on the base too, but some failures are new", "Fix the new failures.")
            }
            _ => ("", "Fix the code until it passes."),
        };
        Finding::new("check-failed", format!("`{}` failed ({why}){remark}.", self.command), remedy)
    }

    /// Whether nothing fails that did not fail in `base`, as far as the output names it.
    fn is_no_worse_than(&self, base: &Self) -> bool {
        base.status == Ending::Failed
            && self.exit_code == base.exit_code
            && self.failures.is_subset(&base.failures)
            && self.failures.len() < MAX_FAILURES
    }
}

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
                    "check-skipped",
                    "The project has no command to test it with.",
                    remedy,
                ),
                "",
            ));
        }
        for line in &lines {
            let (mut result, finding) = self.judge_command(line, contract, base, found)?;
            let failures = result.take_failures();
            found.issues.extend(finding.map(|finding| Issue::new(finding, &failures)));
            found.commands.push(result);
        }
        Ok(())
    }

    fn judge_command(
        &mut self,
        line: &str,
        contract: &Contract,
        base: &str,
        Examination { tree, change, .. }: &Examination,
    ) -> Result<(CommandResult, Option<Finding>), Error> {
        let obstacle =
            |snapshot: &str| commands::obstacle(line, |path| self.snapshots.read(snapshot, path));
        let (obstacle, could_run_before) = (obstacle(tree), obstacle(base).is_none());
        let is_trusted = !contract.is_configured || self.host.trusts(line)?;
        let mut result = match obstacle {
            Some(why) => CommandResult::skipped(line, why),
            None if is_trusted => self.result_on(tree, line, self.ticket.is_some())?,
            None if commands::lacks_program(line) => CommandResult::skipped(line, NOT_INSTALLED),
            None => {
                let finding = Finding::new(
                    "check-untrusted",
                    format!("`{line}` needs a person's approval."),
                    "Ask the user to run `pitcrew trust`.",
                );
                return Ok((CommandResult::skipped(line, "nobody has approved it"), Some(finding)));
            }
        };
        let why = result
            .reason
            .clone()
            .or(result.exit_code.map(|code| format!("exit code {code}")))
            .unwrap_or_default();
        let finding = match result.status {
            Ending::Passed => None,
            Ending::Skipped if self.ticket.is_some() => {
                let remedy = "Give it something to run. Or have the user install what it needs, or set `sandbox.setup` or `checks` in .mcp-agent.json, and `do` the ticket again.";
                let set_up = self
                    .host
                    .set_up()?
                    .map(|it| format!(" The set-up has failed: {it}."))
                    .unwrap_or_default();
                Some(Finding::new(
                    "check-skipped",
                    format!("`{line}` did not run: {why}.{set_up}"),
                    remedy,
                ))
            }
            Ending::Skipped => {
                let has_run = could_run_before
                    && !commands::lacks_program(line)
                    && (!is_trusted
                        || self.result_on(base, line, false)?.status != Ending::Skipped);
                has_run.then(|| {
                    Finding::new(
                        "check-weakened",
                        format!("`{line}` ran before the change, and now does not: {why}."),
                        "Put back what it ran, or correct the name that it cannot find.",
                    )
                })
            }
            Ending::Failed => match self.host.set_up()? {
                Some(failure) => {
                    let remedy = "Read the set-up's log. Once its fault is mended, `do` the ticket again, which repeats the set-up.";
                    Some(Finding::new(
                        "check-failed",
                        format!("`{line}` failed ({why}) after a failed set-up: {failure}."),
                        remedy,
                    ))
                }
                None => {
                    let before = (could_run_before && result.exit_code.is_some())
                        .then(|| self.result_on(base, line, false))
                        .transpose()?;
                    result.fails_on_base =
                        before.as_ref().map(|before| result.is_no_worse_than(before));
                    // A bundle's stock commands fail on its own stubs until the stack is installed.
                    let is_stock =
                        contract.is_bundle && !contract.is_configured && self.ticket.is_none();
                    let is_beside = !change.iter().any(|file| commands::reads(line, &file.path));
                    let is_excused = is_stock
                        && is_beside
                        && result.fails_on_base == Some(true)
                        && !result.failures.is_empty();
                    (!is_excused).then(|| result.failure(&why, before.as_ref()))
                }
            },
        };
        Ok((result, finding))
    }

    /// `line` run on `snapshot`: in the ticket's sandbox, or else in a mirror, so that no command
    /// ever writes the user's checkout. Only a failure of the change is tried again.
    pub(super) fn result_on(
        &mut self,
        snapshot: &str,
        line: &str,
        in_sandbox: bool,
    ) -> Result<CommandResult, Error> {
        let is_base = self.base()? == snapshot;
        let sandbox =
            self.ticket.as_ref().filter(|_| in_sandbox).map(|ticket| ticket.sandbox.clone());
        let is_probed =
            sandbox.is_some() && !self.ledger.criteria.is_empty() || self.refactored().is_some();
        let mut earlier = self
            .ledger
            .runs
            .get(snapshot)
            .into_iter()
            .flatten()
            .filter(|it| is_base || it.status == Ending::Passed);
        if let Some(result) = earlier.find(|it| {
            it.command == line && (!is_probed || self.observation(snapshot, line).is_some())
        }) {
            return Ok(CommandResult { reused: true, ..result.clone() });
        }
        self.host.set_up()?;
        let (place, mut access) = match sandbox {
            Some(sandbox) => {
                let mut access = manners();
                access.prelude +=
                    &own_source_first(&sandbox.path, &self.snapshots.files(snapshot)?);
                (sandbox, access)
            }
            None => {
                let mirror = self.mirror(
                    snapshot,
                    if self.ticket.is_some() { Builds::Left } else { Builds::Copied },
                )?;
                let mut access = mirror.access();
                access.prelude += &mirror.exports;
                (mirror.place, access)
            }
        };
        let probe =
            is_probed.then(|| Probe::attach(&self.host.scratch()?, &mut access)).transpose()?;
        let (ran, log) = self.host.run(line, &place, access)?;
        let result = CommandResult::of_run(line, ran, log.clone());
        if let Some(probe) = probe {
            let has_failed = result.status == Ending::Failed;
            // A run that was cut short is told of as the failure that it is.
            let reports = probe.collect(&place.path, &log, &self.snapshots.files(snapshot)?);
            let reports = if has_failed { reports.unwrap_or_default() } else { reports? };
            self.observe(&Observation {
                command: line.to_owned(),
                tree: snapshot.to_owned(),
                has_failed: has_failed && result.exit_code != Some(NOT_FOUND),
                reports,
            })?;
        }
        let runs = self.ledger.runs.entry(snapshot.to_owned()).or_default();
        runs.retain(|earlier| earlier.command != line);
        runs.push(result.clone());
        Ok(result)
    }
}
