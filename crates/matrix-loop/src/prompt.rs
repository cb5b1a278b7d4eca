//! What a coder is told, and the helper file that repeats it.

use std::fs;
use std::path::{Path, PathBuf};

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{RepoPath, block, displayed_by, secret, template, text};
use pitcrew_storage::write_atomic;
use serde::Serialize;

use crate::change::block_digest;
use crate::coder::Coder;
use crate::store::{Batch, BatchStatus};
use crate::{BuildLoop, Contract, Error};

/// GitPilot keeps only the last 8,000 characters of a rules file, and the user's own text comes first.
const HELPER_GOAL_CHARS: usize = 1000;

/// What [`BuildLoop::prompt`] is asked for.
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

#[derive(Debug, Serialize)]
pub(crate) struct HelperFile {
    path: PathBuf,
    purpose: String,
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

impl BuildLoop<'_> {
    /// Writes a batch's prompt, and puts its gist in the coder's helper file.
    pub fn prompt(&mut self, request: &PromptRequest) -> Result<Prompt, Error> {
        let (mut batch, contract) = self.resume(request.batch.as_deref())?;
        let coder = Coder::named(request.coder.as_deref());
        let page = |goal: &str, briefing: &str, whole: Option<&PathBuf>| {
            let context = context! { goal, briefing, whole => value(&whole), ..self.batch_context(&batch, &contract) };
            secret::redact_certain(&render(template!("prompt.md"), context)).into_owned()
        };
        let mut prompt = page(&batch.goal_md, &self.host.briefing(&batch.goal_md, None)?, None);
        let prompt_path = (!request.dry_run)
            .then(|| {
                self.store.write_file(&batch.file(&coder.prompt_file()), prompt.clone() + "\n")
            })
            .transpose()?;
        if let Some(room) = request.room.filter(|room| prompt.len() > *room) {
            let goal = text::clip(&batch.goal_md, room / 3);
            let left = room.saturating_sub(page(&goal, "", prompt_path.as_ref()).len());
            prompt =
                page(&goal, &self.host.briefing(&batch.goal_md, Some(left))?, prompt_path.as_ref());
        }

        let mut helper_files = Vec::new();
        if let Some(path) = &prompt_path {
            helper_files.push(self.write_helper(&coder, &batch, &contract, path)?);
            if batch.status == BatchStatus::Draft {
                batch.status = BatchStatus::Ready;
                self.store.write(&batch.file("batch.json"), &batch)?;
            }
        }
        self.save()?;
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

    pub(crate) fn bounds(&self, contract: &Contract) -> String {
        let context = context! { exceptions => value(&self.ledger.exceptions), ..value(contract) };
        render(template!("bounds.md"), context).trim_end().to_owned()
    }

    /// How to link a test to a criterion, if there are any.
    pub(crate) fn tagging(&self, contract: &Contract) -> String {
        let key = self.key().filter(|_| !self.ledger.criteria.is_empty());
        let page = key.map(|key| {
            render(template!("tagging.md"), context! { key, language => &contract.language, is_refactoring => contract.refactored.is_some() })
        });
        page.unwrap_or_default().trim().to_owned()
    }

    pub(crate) fn batch_context(&self, batch: &Batch, contract: &Contract) -> Value {
        context! {
            number => format!("{:02}", batch.ordinal),
            batch_id => &batch.batch_id,
            ticket => self.key(),
            path => value(&self.path()),
            criteria => value(&self.criteria(batch)),
            commands => value(&contract.commands),
            tagging => self.tagging(contract), bounds => self.bounds(contract),
        }
    }

    /// Puts our block in the coder's helper file, or in the file that it is a link to.
    pub(crate) fn write_helper(
        &mut self,
        coder: &Coder,
        batch: &Batch,
        contract: &Contract,
        prompt: &Path,
    ) -> Result<HelperFile, Error> {
        let (root, named) = (self.snapshots.tree().root()?, self.path().join(coder.helper_file));
        let (inside, old) = match named.symlink_metadata() {
            Ok(_) => {
                let inside = root.resolve(&named)?;
                (
                    inside,
                    fs::read(&named).map_err(|cause| pitcrew_storage::Error::Read {
                        path: named.clone(),
                        cause,
                    })?,
                )
            }
            Err(_) => (coder.helper_file.into(), Vec::new()),
        };
        let prompt = prompt.strip_prefix(self.path()).unwrap_or(prompt);
        let goal = text::clip(&batch.goal_md, HELPER_GOAL_CHARS);
        let context = context! { goal => &*goal, prompt => value(&prompt), ..self.batch_context(batch, contract) };
        let new = block::put(&old, &render(template!("helper.md"), context));

        let name = RepoPath::new(&inside)
            .map_or_else(|| coder.helper_file.to_owned(), |name| name.to_string());
        self.ledger.blocks.entry(name).or_default().extend(block::split(&new).0.map(block_digest));
        self.save()?;
        write_atomic(&root.path().join(inside), new)?;
        Ok(HelperFile {
            path: named,
            purpose: format!("The instructions that {} reads by itself", coder.id),
        })
    }

    /// Takes our blocks out again, and with them the files that held nothing else.
    pub(crate) fn remove_helpers(&self, base: &str) -> Result<(), Error> {
        let root = self.snapshots.tree().root()?;
        for name in self.ledger.blocks.keys() {
            let Ok(path) = root.resolve(name).map(|inside| root.path().join(inside)) else {
                continue;
            };
            let before = self.snapshots.bytes(base, name);
            match fs::read(&path).ok().and_then(|file| self.without_block(name, &file)) {
                // One that stays is no part of a change either.
                Some(rest) if rest.is_empty() && before.is_none() => _ = fs::remove_file(path),
                Some(rest) => write_atomic(
                    &path,
                    before.filter(|before| block::split(before).1 == rest).unwrap_or(rest),
                )?,
                None => {}
            }
        }
        Ok(())
    }
}
