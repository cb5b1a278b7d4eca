//! `publish`: pushes a ticket's branch, and opens or updates its pull request.

use std::path::PathBuf;

use pitcrew_agent_core::{LineKind, Ticket, block, markdown, secret, text};
use pitcrew_downstream::ForgeFacts;
use pitcrew_downstream::forge::{Draft, Pull, Written};
use pitcrew_matrix_loop::{Proposal, Published};
use pitcrew_sandbox::{BaseMovement, Sandbox};
use pitcrew_storage::write_atomic;
use serde::Serialize;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::services::Services;
use crate::runtime::workspace::Workspace;
use crate::runtime::{hook_state, pulls, ticket_state};
use crate::usecases::sync;

const MAX_TITLE_CHARS: usize = 200;
const MAX_GOAL_CHARS: usize = 1000;
const MAX_TEMPLATE_BYTES: u64 = 16 << 10;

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

/// Pushes `proposal` and opens or updates the ticket's one draft, or only says what that would be.
pub(crate) async fn pull_request(
    workspace: &Workspace,
    backends: &Backends,
    ticket: &Ticket,
    proposal: Proposal,
    for_real: bool,
) -> Result<Published, Error> {
    let key = ticket.key.clone();
    let sandbox = workspace.sandbox(&key)?;
    let forge = Services::of(workspace, backends)?.forge()?;
    let _lock = pulls::posting_lock(workspace).await?;
    let mut pr = match &forge {
        Some(forge) => forge.pull_of(&sandbox.branch).await?,
        None if for_real => return Err(Error::NoForge),
        None => None,
    };
    let mut warnings = workspace.blocking(|workspace| Ok(workspace.worktrees().refresh()?)).await?;
    let base_moved = sync::base_movement(workspace, &key).await?;
    warnings.extend(base_moved.as_ref().map(ToString::to_string));
    match workspace.branches().require_published_base(&key, &sandbox) {
        Err(refusal) if for_real => return Err(refusal.into()),
        Err(pitcrew_sandbox::Error::NoRemote) | Ok(()) => {}
        Err(refusal) => warnings.push(refusal.to_string()),
    }

    // A dry run needs no account, and then goes by the first kind of forge.
    let facts = forge.as_ref().map(|it| &it.facts).or(backends.forges.first().map(|it| it.facts()));
    let draft = draft(
        workspace,
        facts.unwrap_or(&ForgeFacts::PLAIN),
        ticket,
        &sandbox,
        &proposal,
        pr.as_ref(),
    )?;
    let body_path = workspace.ticket_dir(&key).join("pull-request.md");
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
            let commit = proposal.git_commit.clone();
            let pushed = sandbox.clone();
            workspace
                .blocking(move |workspace| Ok(workspace.branches().push(&pushed, &commit)?))
                .await?;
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
            let done = match action {
                Written::Created if pull.is_draft => "opened the draft",
                Written::Created => {
                    "opened, since drafts are not offered there, the ordinary pull request"
                }
                _ => "brought up to date",
            };
            let message =
                format!("Pushed {} and {done} {}. `do {key}` reviews it.", draft.branch, pull.url);
            ticket_state::file(workspace, &key)
                .update(|state| state.pr_url = Some(pull.url.clone()))?;
            hook_state::release(&workspace.ticket_dir(&key))?;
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

/// The pull request as it should read. Of one that is `open`, only pitcrew's own block of the
/// description is replaced, and the title stays.
fn draft(
    workspace: &Workspace,
    facts: &ForgeFacts,
    ticket: &Ticket,
    sandbox: &Sandbox,
    proposal: &Proposal,
    open: Option<&Pull>,
) -> Result<Draft, Error> {
    let Ticket { key, title, url, .. } = ticket;
    let reference = match (facts.issue_number(key), url) {
        // Another tracker may have keys of the same form.
        (Some(number), Some(url)) if url.ends_with(&format!("/{number}")) => {
            format!("Closes #{number}")
        }
        (_, Some(url)) => format!("Ticket: [{key}](<{url}>)"),
        (_, None) => format!("Ticket: {key}"),
    };
    let goal = goal(ticket).map(|it| format!("{}\n\n", markdown::inert(&it))).unwrap_or_default();
    let ours = format!("{reference}, {}\n\n{goal}{proposal}", markdown::inert(title));
    let around = open.map_or_else(|| template(workspace, facts), |pull| Ok(pull.body.clone()))?;
    let title = format!("{key}: {}", markdown::unlinked(&text::clip(title, MAX_TITLE_CHARS)));

    let mut draft = Draft::default();
    draft.body = String::from_utf8_lossy(&block::put(around.as_bytes(), &secret::redact(&ours)))
        .into_owned();
    draft.title = open.map_or(title, |pull| pull.title.clone());
    // A base that a person has chosen on the forge stays.
    draft.base = match open {
        Some(pull) if !workspace.branches().was_base_of(sandbox, &pull.base)? => pull.base.clone(),
        _ => workspace.branches().on_remote(&sandbox.base)?,
    };
    draft.branch.clone_from(&sandbox.branch);
    Ok(draft)
}

/// The ticket's first paragraph, unless that only leads to a list.
fn goal(ticket: &Ticket) -> Option<String> {
    let mut lines =
        ticket.body.lines().iter().skip_while(|it| matches!(it.kind, LineKind::Heading(_)));
    let first = lines.next().filter(|it| it.kind == LineKind::Paragraph)?;
    let wrapped = lines.take_while(|it| it.kind == LineKind::Wrapped);
    let paragraph = Vec::from_iter([first].into_iter().chain(wrapped).map(|it| it.text.trim()));
    let paragraph = secret::redact(&paragraph.join(" ")).into_owned();
    (!paragraph.ends_with(':')).then(|| text::clip(&paragraph, MAX_GOAL_CHARS).into_owned())
}

/// The project's template for pull requests. It is read from the user's checkout, where no coder writes.
fn template(workspace: &Workspace, facts: &ForgeFacts) -> Result<String, Error> {
    let files = facts
        .template_folders
        .iter()
        .filter_map(|folder| workspace.path().join(folder).read_dir().ok())
        .flatten()
        .flatten();
    let is_template = |path: &PathBuf| {
        path.is_file()
            && path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(facts.template_name))
    };
    let Some(path) = files.map(|file| file.path()).find(is_template) else {
        return Ok(String::new());
    };
    let text = workspace.repo.checkout().root()?.read_text(path, MAX_TEMPLATE_BYTES)?;
    Ok(format!("{}\n", text.trim()).trim_start().to_owned())
}
