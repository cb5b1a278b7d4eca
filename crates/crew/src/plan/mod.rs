//! `.mcp-plan-KEY.md`: all that the coder needs, within the budget.

mod briefing;
mod dossier;
mod focus;
mod previous;

use std::path::PathBuf;

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::text::{CHARS_PER_TOKEN, estimate_tokens};
use pitcrew_agent_core::{RepoPath, TicketKey, secret, template};
use pitcrew_matrix_loop::{Evidence, Planned, Progress};
use pitcrew_rules::RuleSet;
use pitcrew_sandbox::Sandbox;
use pitcrew_scope::Context;
use pitcrew_storage::write_atomic;

pub(crate) use self::briefing::Briefing;
pub(crate) use self::dossier::Dossier;
pub(crate) use self::focus::Focus;
use self::previous::Previous;
use crate::Error;
use crate::agents::Job;

const MAX_LISTED: usize = 20;

/// What a plan is made from.
pub(crate) struct Material<'a> {
    pub(crate) job: &'a Job,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) changed: &'a [RepoPath],
    pub(crate) rules: &'a RuleSet,
    pub(crate) batch: &'a Planned,
    pub(crate) progress: &'a Progress,
    pub(crate) dossier: Dossier<'a>,
    pub(crate) focus: &'a Focus,
}

pub(crate) struct Plan {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// Without the coder's notes.
    pub(crate) tokens: usize,
    pub(crate) context: Context,
}

/// Writes the plan. The criteria are never cut; the description, the rules and the context that
/// `pack` gives for a number of tokens share what they leave.
pub(crate) fn write(
    material: &Material<'_>,
    pack: impl Fn(usize) -> Context,
) -> Result<Plan, Error> {
    let Material { job, sandbox, rules, batch, dossier, focus, .. } = material;
    let path = file(sandbox, &job.ticket.key);
    let previous = Previous::read(&sandbox.tree().root()?, &path)?;
    let (description, origin) = (dossier.whole(), job.project.whole_ticket(dossier)?);
    let budget = job.settings.budget() * CHARS_PER_TOKEN;
    let focus = focus.page(batch, budget / 4);
    let page = |shown: &str, briefing: &str| {
        let context = context! { description => shown, description_cut => shown != description, origin => value(&origin), focus => &focus, briefing };
        page(material, context)
    };

    let room = budget.saturating_sub(page("", "").len());
    let (Briefing { text, context }, share) = Briefing::fit(rules, pack, room, description.len());
    let text = page(
        &if share < description.len() { dossier.within(share) } else { description.clone() },
        &text,
    );

    let text = secret::redact_certain(&text).into_owned();
    if !previous.text.is_empty() {
        write_atomic(
            &job.project.ticket_dir(&job.ticket.key).join("previous-plan.md"),
            &previous.text,
        )?;
    }
    write_atomic(&path, previous.with_notes(&text))?;
    Ok(Plan { path, tokens: estimate_tokens(&text), text, context })
}

/// Sets the ticks of the plan that is there, if one is, and changes nothing else in it.
pub(crate) fn tick(sandbox: &Sandbox, key: &TicketKey, evidence: &[Evidence]) -> Result<(), Error> {
    let path = file(sandbox, key);
    let previous = Previous::read(&sandbox.tree().root()?, &path)?;
    let ticked = previous
        .ticked(|id| evidence.iter().any(|it| it.is_met() && it.criterion.to_string() == id));
    if ticked != previous.text {
        write_atomic(&path, ticked)?;
    }
    Ok(())
}

/// The plan's file, if somebody may have written notes in it.
pub(crate) fn with_notes(sandbox: &Sandbox, key: &TicketKey) -> Option<RepoPath> {
    let path = file(sandbox, key);
    let previous = Previous::read(&sandbox.tree().root().ok()?, &path);
    RepoPath::new(path.file_name()?).filter(|_| !previous.is_ok_and(|it| it.is_as_written()))
}

fn file(sandbox: &Sandbox, key: &TicketKey) -> PathBuf {
    sandbox.path.join(format!(".mcp-plan-{key}.md"))
}

fn page(
    Material { job, sandbox, changed, batch, progress, .. }: &Material<'_>,
    parts: Value,
) -> String {
    let criteria = job.readiness.criteria.iter().map(|criterion| {
        let is_met = progress.evidence.iter().any(|it| it.criterion == criterion.id && it.is_met());
 context! { done => is_met && !progress.is_stale, line => format!("{}: {}", criterion.id, criterion.text) }
    });

    render(
        template!("plan.md"),
        context! {
            key => job.ticket.key.as_str(),
            title => &job.ticket.title,
            sandbox => value(sandbox),
            criteria => Value::from_iter(criteria),
            questions => value(&job.readiness.questions),
            changed => Value::from_iter(changed.iter().take(MAX_LISTED).map(RepoPath::as_str)),
            changed_count => changed.len(),
            bounds => &batch.bounds,
            tagging => &batch.tagging,
            commands => value(&batch.commands()),
            ..parts
        },
    )
}
