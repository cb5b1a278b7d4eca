//! The `prompt` step, which writes what a coder is told about a batch.

use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{displayed_by, secret, template, text};
use serde::Serialize;

use crate::coder::Coder;
use crate::error::Error;
use crate::helper_file::{self, HelperFile};
use crate::host::Host;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::store::BatchStatus;
use crate::{instructions, resume};

/// Which prompt to write, and for whom.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PromptRequest {
    /// The batch's id or number, if not the newest.
    pub batch: Option<String>,
    /// The coding program.
    pub coder: Option<String>,
    /// Whether to write no file.
    pub dry_run: bool,
    /// How many characters the returned prompt may have. The file holds all of it.
    pub room: Option<usize>,
}

/// A batch's prompt.
#[derive(Debug, Serialize)]
pub struct Prompt {
    status: &'static str,
    batch_id: String,
    coder: String,
    prompt: String,
    #[serde(skip)]
    goal: String,
    prompt_path: Option<PathBuf>,
    helper_files: Vec<HelperFile>,
    rules_path: Option<PathBuf>,
    note: &'static str,
    next_tool: &'static str,
}

displayed_by!(Prompt, "prompted.txt");

impl Prompt {
    /// What the coder is told.
    pub fn text(&self) -> &str {
        &self.prompt
    }

    /// The batch's goal alone.
    pub fn goal(&self) -> &str {
        &self.goal
    }
}

pub(crate) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    request: &PromptRequest,
) -> Result<Prompt, Error> {
    let store = &location.store;
    let (mut batch, contract) = resume::batch(location, ledger, host, request.batch.as_deref())?;
    let coder = Coder::named(request.coder.as_deref());
    let variables = instructions::variables(location, ledger, &batch, &contract);
    let page = |goal: &str, briefing: &str, whole: Option<&PathBuf>| {
        let context = context! { goal, briefing, whole => value(&whole), ..variables.clone() };
        secret::redact_certain(&render(template!("prompt.md"), context)).into_owned()
    };
    let mut prompt = page(&batch.goal_md, &host.briefing(&batch.goal_md, None)?, None);
    let prompt_path = (!request.dry_run)
        .then(|| store.write_file(&batch.file(&coder.prompt_file()), prompt.clone() + "\n"))
        .transpose()?;
    if let Some(room) = request.room.filter(|room| prompt.len() > *room) {
        let goal = text::clip(&batch.goal_md, room / 3);
        let left = room.saturating_sub(page(&goal, "", prompt_path.as_ref()).len());
        prompt = page(&goal, &host.briefing(&batch.goal_md, Some(left))?, prompt_path.as_ref());
    }

    let mut helper_files = Vec::new();
    if let Some(path) = &prompt_path {
        helper_files.push(helper_file::write(location, ledger, &coder, &batch, &contract, path)?);
        if batch.status == BatchStatus::Draft {
            batch.status = BatchStatus::Ready;
            store.write(&batch.file("batch.json"), &batch)?;
        }
    }
    ledger.save(location)?;
    let rules_path =
        helper_files.first().filter(|_| coder.is_gitpilot()).map(|helper| helper.path.clone());
    let note = "GitPilot adds .gitpilotrules to its prompt only while its flag agent_system_payload is on.";
    Ok(Prompt {
        status: "ok",
        batch_id: batch.batch_id,
        note: if coder.is_gitpilot() { note } else { "" },
        coder: coder.id,
        prompt,
        goal: secret::redact_certain(&batch.goal_md).into_owned(),
        prompt_path,
        helper_files,
        rules_path,
        next_tool: "matrix_check",
    })
}
