//! The `repair` step, which asks a coder to fix the open findings, and stops when that leads
//! nowhere.

use std::collections::BTreeSet;
use std::path::PathBuf;

use minijinja::value::merge_maps;
use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{budget, displayed_by, rule_id, secret, template, text};
use serde::Serialize;

use crate::coder::Coder;
use crate::contract::Contract;
use crate::error::Error;
use crate::exceptions::Exceptions;
use crate::helper_file::{self, HelperFile};
use crate::host::Host;
use crate::issue::Issue;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::verdict::Verdict;
use crate::{change, ids, instructions, restore, resume};

const MAX_ISSUE_CHARS: usize = 2000;
const OUTPUT_CHARS: usize = 3000;

/// What to repair, and who is to do it.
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

pub(crate) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    request: &RepairRequest,
) -> Result<Repair, Error> {
    change::refuse_if_interrupted(location)?;
    let failed = ledger.verdict.as_ref().filter(|verdict| !verdict.issues.is_empty());
    let wanted = request.batch.clone().filter(|it| !it.is_empty());
    let wanted = wanted.or(failed.map(|verdict| verdict.batch_id.clone()));
    let (batch, contract) = resume::batch(location, ledger, host, wanted.as_deref())?;
    let verdict = ledger.verdict.clone().filter(|verdict| verdict.batch_id == batch.batch_id);
    let reported = request.issue.as_deref().map(str::trim).filter(|it| !it.is_empty());
    let reported = reported.map(|it| text::clip(it, MAX_ISSUE_CHARS));
    let mut issues: Vec<&Issue> = verdict.iter().flat_map(|verdict| &verdict.issues).collect();
    issues.retain(|issue| !ledger.exceptions.waives(issue));
    if issues.is_empty() && reported.is_none() && request.restore.is_empty() {
        return Err(Error::NothingToRepair);
    }

    let restored = restore::files(location, ledger, &request.restore)?;
    issues.retain(|issue| issue.finding.path.as_ref().is_none_or(|path| !restored.contains(path)));
    let is_round = !issues.is_empty() && restored.is_empty();
    let stopped = is_round.then(|| count_round(ledger, &issues, contract.max_repairs)).flatten();
    // Asking for a repair withdraws a pass.
    ledger.verdict.take_if(|verdict| verdict.issues.is_empty());

    let is_confined = reported.is_none() && issues.iter().all(|issue| is_fixed_in_its_file(issue));
    let mut allowed_files: BTreeSet<_> =
        issues.iter().filter_map(|it| it.finding.path.clone()).collect();
    if !is_confined {
        allowed_files.extend(whole_scope(&contract, &ledger.exceptions).cloned());
    }
    let allowed_files = Vec::from_iter(allowed_files);

    let details = context! {
        issues => value(&issues),
        reported => reported.as_deref(),
        restored => value(&restored),
        undo => restore::undo_command(&location.key_argument(), &restored),
        stopped => stopped.as_deref(),
        is_confined,
        allowed_files => value(&allowed_files),
        round => ledger.rounds.len().max(1),
        rounds => contract.max_repairs,
    };
    let variables = instructions::variables(location, ledger, &batch, &contract);
    let repair_prompt = page(verdict.as_ref(), merge_maps([details, variables]));
    let repair_prompt_path = location
        .store
        .write_file(&batch.file("prompts/repair.md"), repair_prompt.clone() + "\n")?;
    // A ticket's coder follows its plan, and gets a helper file only by asking for one.
    let coder =
        Coder::named(request.coder.as_deref().or(location.has_ticket().then_some("generic")));
    let wants_helper = stopped.is_none() && (!location.has_ticket() || request.coder.is_some());
    let helper = wants_helper
        .then(|| {
            helper_file::write(location, ledger, &coder, &batch, &contract, &repair_prompt_path)
        })
        .transpose()?;
    ledger.save(location)?;
    Ok(Repair {
        status: if stopped.is_some() { "needs_human" } else { "ok" },
        next_tool: stopped.is_none().then_some("matrix_check"),
        batch_id: batch.batch_id,
        coder: coder.id,
        round: ledger.rounds.len(),
        repair_prompt,
        repair_prompt_path,
        helper_files: Vec::from_iter(helper),
        allowed_files,
        restored,
        stopped,
    })
}

/// Whether the fix for `issue` lies in the file that it names. An issue about evidence names a
/// test, and its fix may be anywhere.
fn is_fixed_in_its_file(issue: &Issue) -> bool {
    issue.finding.path.is_some() && !rule_id::is_about_evidence(&issue.finding.rule)
}

fn whole_scope<'a>(
    contract: &'a Contract,
    exceptions: &'a Exceptions,
) -> impl Iterator<Item = &'a String> {
    contract.allowed.iter().chain(exceptions.widened.iter().map(|it| &it.path))
}

/// Counts a round of repair, at most one for each check. If the loop has to stop, it says why.
fn count_round(ledger: &mut Ledger, issues: &[&Issue], max_repairs: usize) -> Option<String> {
    if !std::mem::replace(&mut ledger.is_answered, true) {
        ledger
            .rounds
            .push(ids::short(&Vec::from_iter(issues.iter().map(|issue| issue.id.as_str()))));
    }
    let why = match &ledger.rounds[..] {
        [.., before, last] if before == last => "The same failure came twice running".to_owned(),
        rounds if rounds.len() > max_repairs => {
            format!("The {max_repairs} rounds of repair are used up")
        }
        _ => return None,
    };
    Some(format!("{why}, so a person has to look."))
}

/// The prompt, with the output of each command that has failed in `verdict`.
fn page(verdict: Option<&Verdict>, variables: Value) -> String {
    let commands = verdict.into_iter().flat_map(|it| &it.commands);
    let failed: Vec<_> = commands.filter(|it| !it.output.is_empty()).collect();
    let lengths: Vec<_> = failed.iter().map(|it| it.output.len()).collect();
    let outputs = failed.iter().zip(budget::share(&lengths, OUTPUT_CHARS)).map(|(it, share)| {
        let text = gist(&it.output, share);
        context! { command => &it.command, log => value(&it.log_path), text }
    });
    let untested = verdict.map_or(&[][..], |it| &it.untested);
    let context = context! { untested => value(&untested), outputs => Value::from_iter(outputs), ..variables };
    secret::redact(&render(template!("repair.md"), context)).into_owned()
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
