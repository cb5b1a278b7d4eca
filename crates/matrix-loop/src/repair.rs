//! A prompt for the open findings, and an end to asking.

use std::collections::BTreeSet;
use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{RepoPath, budget, displayed_by, rule_id, secret, template, text};
use pitcrew_ecosystems::quote;
use pitcrew_sandbox::Trash;
use serde::Serialize;

use crate::check::{Issue, relative};
use crate::coder::Coder;
use crate::prompt::HelperFile;
use crate::store::Batch;
use crate::{BuildLoop, Contract, Error, Verdict, ids};

const MAX_ISSUE_CHARS: usize = 2000;
const OUTPUT_CHARS: usize = 3000;

/// What [`BuildLoop::repair`] is asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RepairRequest {
    /// The batch's id or number, if not the one that was checked last.
    pub batch: Option<String>,
    /// The coding program.
    pub coder: Option<String>,
    /// A fault that no check has found.
    pub issue: Option<String>,
    /// Files to put back as they were before the change. What they hold now goes to a trash.
    pub restore: Vec<String>,
}

/// The next round of repair, or the end of them.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Repair {
    status: &'static str,
    batch_id: String,
    coder: String,
    round: usize,
    repair_prompt: String,
    repair_prompt_path: PathBuf,
    helper_files: Vec<HelperFile>,
    allowed_files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    restored: Vec<String>,
    /// Why the loop has stopped, if it has.
    #[serde(rename = "message", skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    next_tool: Option<&'static str>,
}

displayed_by!(Repair, "repaired.txt");

impl Repair {
    /// What the coder is told.
    pub fn text(&self) -> &str {
        &self.repair_prompt
    }
}

impl BuildLoop<'_> {
    /// Asks for the last check's findings to be fixed. The batch stays the same.
    pub fn repair(&mut self, request: &RepairRequest) -> Result<Repair, Error> {
        self.require_one_change()?;
        let checked = self
            .ledger
            .verdict
            .as_ref()
            .filter(|it| !it.issues.is_empty())
            .map(|verdict| verdict.batch_id.clone());
        let (batch, contract) = self
            .resume(request.batch.as_deref().filter(|it| !it.is_empty()).or(checked.as_deref()))?;
        let verdict =
            self.ledger.verdict.clone().filter(|verdict| verdict.batch_id == batch.batch_id);
        let reported = request
            .issue
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(|it| text::clip(it, MAX_ISSUE_CHARS));
        let is_open = |issue: &&Issue| !self.is_waived(issue);
        let mut issues: Vec<&Issue> =
            verdict.iter().flat_map(|verdict| &verdict.issues).filter(is_open).collect();
        if issues.is_empty() && reported.is_none() && request.restore.is_empty() {
            return Err(Error::NothingToRepair);
        }

        let restored = self.restore(&request.restore)?;
        issues.retain(|issue| {
            issue.finding.path.as_ref().is_none_or(|path| !restored.contains(path))
        });
        let is_round = !issues.is_empty() && restored.is_empty();
        let stopped = is_round.then(|| self.count_round(&issues, &contract)).flatten();
        self.ledger.verdict.take_if(|verdict| verdict.issues.is_empty());

        let places: Option<BTreeSet<String>> = issues
            .iter()
            .map(|issue| {
                issue
                    .finding
                    .path
                    .clone()
                    .filter(|_| !rule_id::is_about_evidence(&issue.finding.rule))
            })
            .collect();
        let is_confined = places.is_some() && reported.is_none();
        let scope = contract
            .allowed
            .iter()
            .chain(self.ledger.exceptions.widened.iter().map(|it| &it.path))
            .filter(|_| !is_confined);
        let allowed_files = Vec::from_iter(
            issues
                .iter()
                .filter_map(|it| it.finding.path.as_ref())
                .chain(scope)
                .cloned()
                .collect::<BTreeSet<_>>(),
        );

        let details = context! {
            issues => value(&issues), reported => reported.as_deref(), restored => value(&restored), undo => self.undo_command(&restored), stopped => stopped.as_deref(), is_confined,
            allowed_files => value(&allowed_files), round => self.ledger.rounds.len().max(1), rounds => contract.max_repairs,
        };
        let repair_prompt = self.repair_page(&batch, &contract, verdict.as_ref(), details);
        let coder = Coder::named(request.coder.as_deref());
        let repair_prompt_path = self
            .store
            .write_file(&batch.file("prompts/repair.md"), repair_prompt.clone() + "\n")?;
        // A ticket's coder follows its plan, and gets a helper file only by asking for one.
        let wants_helper = stopped.is_none() && (self.ticket.is_none() || request.coder.is_some());
        let helper = wants_helper
            .then(|| self.write_helper(&coder, &batch, &contract, &repair_prompt_path))
            .transpose()?;
        self.save()?;
        Ok(Repair {
            status: if stopped.is_some() { "needs_human" } else { "ok" },
            next_tool: stopped.is_none().then_some("matrix_check"),
            batch_id: batch.batch_id,
            coder: coder.id,
            round: self.ledger.rounds.len(),
            repair_prompt,
            repair_prompt_path,
            helper_files: Vec::from_iter(helper),
            allowed_files,
            restored,
            stopped,
        })
    }

    /// Counts one round for each check, and says why there is to be no other.
    fn count_round(&mut self, issues: &[&Issue], contract: &Contract) -> Option<String> {
        if !std::mem::replace(&mut self.ledger.is_answered, true) {
            self.ledger
                .rounds
                .push(ids::short(&Vec::from_iter(issues.iter().map(|issue| issue.id.as_str()))));
        }
        let why = match &self.ledger.rounds[..] {
            [.., before, last] if before == last => {
                "The same failure came twice running".to_owned()
            }
            rounds if rounds.len() > contract.max_repairs => {
                format!("The {} rounds of repair are used up", contract.max_repairs)
            }
            _ => return None,
        };
        Some(format!("{why}, so a person has to look."))
    }

    fn repair_page(
        &self,
        batch: &Batch,
        contract: &Contract,
        verdict: Option<&Verdict>,
        details: minijinja::Value,
    ) -> String {
        let failed: Vec<_> = verdict
            .into_iter()
            .flat_map(|it| &it.commands)
            .filter(|it| !it.output.is_empty())
            .collect();
        let shares = budget::share(
            &failed.iter().map(|it| it.output.len()).collect::<Vec<_>>(),
            OUTPUT_CHARS,
        );
        let outputs = failed.iter().zip(shares).map(|(it, share)| context! { command => &it.command, log => value(&it.log_path), text => gist(&it.output, share) });
        let context = context! { untested => value(&verdict.map_or(&[][..], |it| &it.untested)), outputs => minijinja::Value::from_iter(outputs), ..minijinja::value::merge_maps([details, self.batch_context(batch, contract)]) };
        secret::redact(&render(template!("repair.md"), context)).into_owned()
    }

    /// The command that takes a restore of `files` back.
    fn undo_command(&self, files: &[String]) -> String {
        let key = self.key().map(|key| key + " ").unwrap_or_default();
        let files = files.iter().filter(|file| !is_record(file)).map(|file| quote(file));
        match Vec::from_iter(files).join(" ") {
            files if files.is_empty() => files,
            files => format!("pitcrew discard {key}--restore -- {files}"),
        }
    }

    fn restore(&mut self, named: &[String]) -> Result<Vec<String>, Error> {
        if named.is_empty() {
            return Ok(Vec::new());
        }
        let base = self.base()?;
        let change = self.snapshots.changes(&base, &self.snapshot()?)?;
        let find = |given: &String| {
            let path = relative(self.path(), given).filter(|path| {
                is_record(path.as_str())
                    || change.iter().flat_map(|file| file.paths()).any(|it| it == path)
            });
            path.ok_or_else(|| Error::NotChanged(given.clone()))
        };
        let paths = named.iter().map(find).collect::<Result<BTreeSet<_>, _>>()?;
        let (records, files): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| is_record(path.as_str()));
        for record in records {
            if !self.ledger.seals.restore(&self.store, record.as_str())? {
                return Err(Error::NotChanged(record.to_string()));
            }
        }
        let places: Vec<PathBuf> = files.iter().map(|path| self.path().join(path)).collect();
        Trash::new(self.snapshots.tree().root()?, self.state.join("trash")).make_way(&places)?;
        let known = self.snapshots.files(&base)?;
        self.snapshots
            .restore(&base, files.into_iter().filter(|path| known.binary_search(path).is_ok()))?;
        Ok(paths.iter().map(RepoPath::to_string).collect())
    }
}

fn is_record(path: &str) -> bool {
    path.starts_with(".mb/") || path.starts_with(".matrix/")
}

/// The start and the end of `output`, in about `room` characters.
fn gist(output: &str, room: usize) -> String {
    if output.len() <= room {
        return output.to_owned();
    }
    let end = &output[output.ceil_char_boundary(output.len() - room / 3)..];
    format!(
        "{}[…]\n{}",
        budget::first_lines(output, room * 2 / 3),
        end.split_once('\n').map_or(end, |(_, lines)| lines)
    )
}
