//! Finding a ticket's pull request, and opening it.

use std::path::PathBuf;

use pitcrew_agent_core::{Ticket, TicketKey, block, markdown, secret, text};
use pitcrew_downstream::Forge;
use pitcrew_downstream::forge::{Draft, Pull, Written};
use pitcrew_matrix_loop::{Proposal, Published};
use pitcrew_sandbox::{BaseMovement, Sandbox};
use pitcrew_storage::{Lock, write_atomic};
use serde::Serialize;

use crate::settings::Settings;
use crate::{Error, Project};

const MAX_TITLE_CHARS: usize = 200;
const MAX_TEMPLATE_BYTES: u64 = 16 << 10;
/// Where GitHub looks, in its order.
const TEMPLATE_FOLDERS: &[&str] = &[".github", "", "docs"];

/// What a publish adds to its reply.
#[derive(Serialize)]
struct Publication {
    #[serde(flatten)]
    draft: Draft,
    /// The whole text, which a reply may have cut.
    body_path: PathBuf,
    action: Written,
    pr: Option<Pull>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_moved: Option<BaseMovement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Project {
    /// The open pull request for `key`. A look-up that fails is an error, and never "none".
    pub(crate) async fn pull_for(
        &self,
        key: &TicketKey,
        settings: &Settings,
    ) -> Result<Option<Pull>, Error> {
        let Some(forge) = self.services()?.forge()? else { return Ok(None) };
        let branch = self.branches().of(key, &settings.layout())?;
        // A teammate's branch may have another name, and not have been fetched yet.
        let by_key =
            async { if branch.tip.is_none() { forge.pull_naming(key).await } else { Ok(None) } };
        let (own, other) = tokio::try_join!(forge.pull_of(&branch.name), by_key)
            .map_err(|it| Error::PullUnknown(it.into()))?;
        Ok(own.or(other))
    }

    /// Pushes `proposal` and opens or updates the ticket's one draft, or only says what that would be.
    pub(crate) async fn propose(
        &self,
        ticket: &Ticket,
        proposal: Proposal,
        for_real: bool,
    ) -> Result<Published, Error> {
        let (_, key, sandbox) = self.in_sandbox(Some(ticket.key.as_str()))?;
        let forge = self.services()?.forge()?;
        let _lock = self.posting_lock().await?;
        let mut pr = match &forge {
            Some(forge) => forge.pull_of(&sandbox.branch).await?,
            None if for_real => return Err(Error::NoForge),
            None => None,
        };
        let mut warnings = self.blocking(|project| Ok(project.worktrees().refresh()?)).await?;
        let base_moved = self.base_movement(&key).await?;
        warnings.extend(base_moved.as_ref().map(ToString::to_string));
        match self.branches().require_published_base(&key, &sandbox) {
            Err(refusal) if for_real => return Err(refusal.into()),
            Err(pitcrew_sandbox::Error::NoRemote) | Ok(()) => {}
            Err(refusal) => warnings.push(refusal.to_string()),
        }

        let draft = self.draft(ticket, &sandbox, &proposal, pr.as_ref())?;
        let body_path = self.ticket_dir(&key).join("pull-request.md");
        write_atomic(&body_path, &draft.body)?;
        let action = match &pr {
            None => Written::Created,
            Some(pull)
                if (&pull.body, &pull.base, &pull.head)
                    == (&draft.body, &draft.base, &proposal.git_commit) =>
            {
                Written::Unchanged
            }
            Some(_) => Written::Updated,
        };

        let message = match forge {
            Some(forge) if for_real => {
                let (commit, place) = (proposal.git_commit.clone(), sandbox.clone());
                self.blocking(move |project| Ok(project.branches().push(&place, &commit)?)).await?;
                if let Some(pull) = pr.as_mut().filter(|pull| pull.base != draft.base) {
                    forge.retarget(pull, &draft.base).await?;
                    pull.base.clone_from(&draft.base);
                }
                let pull = match pr.take() {
                    Some(pull) if pull.body == draft.body => Ok(pull),
                    Some(pull) => forge.describe(&pull, &draft.body).await.map(|()| pull),
                    None => forge.open(&draft).await,
                };
                let pull = pull.map_err(|cause| Error::OnlyPushed {
                    text: body_path.clone(),
                    cause: cause.into(),
                })?;
                let done = if action == Written::Created {
                    "opened the draft"
                } else {
                    "brought up to date"
                };
                let message = format!(
                    "Pushed {} and {done} {}. `do {key}` reviews it.",
                    draft.branch, pull.url
                );
                self.state(&key).update(|state| state.pr_url = Some(pull.url.clone()))?;
                self.let_go(&key)?;
                pr = Some(pull);
                message
            }
            Some(_) => {
                let then = pr.as_ref().map_or_else(
                    || format!("a draft opened into {}", draft.base),
                    |it| format!("#{} updated", it.number),
                );
                format!(
                    "Dry run: {} would be pushed, and {then} with this text. Turn `dry_run` off (`--no-dry-run`) to do it.",
                    draft.branch
                )
            }
            None => format!("Dry run: this would be the text, but {}", Error::NoForge),
        };
        let publication = Publication { draft, body_path, action, pr, base_moved, warnings };
        Ok(proposal.published(!for_real, message, &publication))
    }

    /// Held from looking at what has been posted until adding to it, so that two servers take turns.
    pub(crate) async fn posting_lock(&self) -> Result<Lock, Error> {
        self.blocking(|project| Ok(Lock::acquire(&project.repo.state_dir().join("posting.lock"))?))
            .await
    }

    /// Only our own block of a description is ever replaced, and no title is.
    fn draft(
        &self,
        ticket: &Ticket,
        sandbox: &Sandbox,
        proposal: &Proposal,
        open: Option<&Pull>,
    ) -> Result<Draft, Error> {
        let Ticket { key, title, url, .. } = ticket;
        let reference = match (key.issue_number(), url) {
            (Some(number), Some(_)) => format!("Closes #{number}"),
            (_, Some(url)) => format!("Ticket: [{key}](<{url}>)"),
            (_, None) => format!("Ticket: {key}"),
        };
        let ours = format!("{reference}, {}\n\n{proposal}", markdown::inert(title));
        let around = open.map_or_else(|| self.template(), |pull| Ok(pull.body.clone()))?;
        let title = format!("{key}: {}", markdown::unlinked(&text::clip(title, MAX_TITLE_CHARS)));

        let mut draft = Draft::default();
        draft.body =
            String::from_utf8_lossy(&block::put(around.as_bytes(), &secret::redact(&ours)))
                .into_owned();
        draft.title = open.map_or(title, |pull| pull.title.clone());
        // A base that a person has chosen on the forge stays.
        draft.base = match open {
            Some(pull) if !self.branches().was_base_of(sandbox, &pull.base)? => pull.base.clone(),
            _ => self.branches().on_remote(&sandbox.base)?,
        };
        draft.branch.clone_from(&sandbox.branch);
        Ok(draft)
    }

    /// From the user's checkout, where no coder has written.
    fn template(&self) -> Result<String, Error> {
        let files = TEMPLATE_FOLDERS
            .iter()
            .filter_map(|folder| self.path().join(folder).read_dir().ok())
            .flatten()
            .flatten();
        let is_template = |path: &PathBuf| {
            path.is_file()
                && path
                    .file_stem()
                    .is_some_and(|it| it.eq_ignore_ascii_case("pull_request_template"))
        };
        let Some(path) = files.map(|file| file.path()).find(is_template) else {
            return Ok(String::new());
        };
        let text = self.repo.checkout().root()?.read_text(path, MAX_TEMPLATE_BYTES)?;
        Ok(format!("{}\n", text.trim()).trim_start().to_owned())
    }
}
