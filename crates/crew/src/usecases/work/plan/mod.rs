//! `.mcp-plan-KEY.md`: all that the coder needs, within the budget.

mod existing;
pub(crate) mod focus;
pub(crate) mod ticket_text;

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

use self::existing::ExistingPlan;
use self::focus::Focus;
use self::ticket_text::TicketText;
use super::routing::RoutedTicket;
use crate::error::Error;
use crate::runtime::briefing::{Briefing, MAX_LISTED};

/// What a plan is made from.
pub(crate) struct PlanInput<'a> {
    pub(crate) routed: &'a RoutedTicket,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) changed: &'a [RepoPath],
    pub(crate) rules: &'a RuleSet,
    pub(crate) batch: &'a Planned,
    pub(crate) progress: &'a Progress,
    pub(crate) ticket_text: TicketText<'a>,
    pub(crate) focus: &'a Focus,
}

pub(crate) struct Plan {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// Its size without the coder's notes.
    pub(crate) tokens: usize,
    pub(crate) context: Context,
}

/// Writes the plan. The criteria are never cut; the description, the rules and the context that
/// `pack` gives for a number of tokens share what they leave.
pub(crate) fn write(input: &PlanInput<'_>, pack: impl Fn(usize) -> Context) -> Result<Plan, Error> {
    let PlanInput { routed, sandbox, rules, batch, ticket_text, focus, .. } = input;
    let path = file(sandbox, &routed.ticket.key);
    let existing = ExistingPlan::read(&sandbox.tree().root()?, &path)?;
    let description = ticket_text.whole();
    let origin = ticket_text.file(&routed.workspace)?;
    let budget = routed.settings.budget() * CHARS_PER_TOKEN;
    let focus = focus.page(batch, budget / 4);
    let page = |shown: &str, briefing: &str| {
        let context = context! { description => shown, description_cut => shown != description, origin => value(&origin), focus => &focus, briefing };
        page(input, context)
    };

    let room = budget.saturating_sub(page("", "").len());
    let (Briefing { text, context }, share) = Briefing::fit(rules, pack, room, description.len());
    let text = page(
        &if share < description.len() { ticket_text.within(share) } else { description.clone() },
        &text,
    );

    let text = secret::redact_certain(&text).into_owned();
    if !existing.text.is_empty() {
        write_atomic(
            &routed.workspace.ticket_dir(&routed.ticket.key).join("previous-plan.md"),
            &existing.text,
        )?;
    }
    write_atomic(&path, existing.with_notes(&text))?;
    Ok(Plan { path, tokens: estimate_tokens(&text), text, context })
}

/// Sets the ticks of the plan that is there, if one is, and changes nothing else in it.
pub(crate) fn tick(sandbox: &Sandbox, key: &TicketKey, evidence: &[Evidence]) -> Result<(), Error> {
    let path = file(sandbox, key);
    let existing = ExistingPlan::read(&sandbox.tree().root()?, &path)?;
    let ticked = existing
        .ticked(|id| evidence.iter().any(|it| it.is_met() && it.criterion.to_string() == id));
    if ticked != existing.text {
        write_atomic(&path, ticked)?;
    }
    Ok(())
}

/// The plan's file, if somebody may have written notes in it.
pub(crate) fn file_with_notes(sandbox: &Sandbox, key: &TicketKey) -> Option<RepoPath> {
    let path = file(sandbox, key);
    let existing = ExistingPlan::read(&sandbox.tree().root().ok()?, &path);
    RepoPath::new(path.file_name()?).filter(|_| !existing.is_ok_and(|it| it.is_as_written()))
}

fn file(sandbox: &Sandbox, key: &TicketKey) -> PathBuf {
    sandbox.path.join(format!(".mcp-plan-{key}.md"))
}

fn page(
    PlanInput { routed, sandbox, changed, batch, progress, .. }: &PlanInput<'_>,
    parts: Value,
) -> String {
    let criteria = routed.readiness.criteria.iter().map(|criterion| {
        let is_met = progress.evidence.iter().any(|it| it.criterion == criterion.id && it.is_met());
 context! { done => is_met && !progress.is_stale, line => format!("{}: {}", criterion.id, criterion.text) }
    });

    render(
        template!("plan.md"),
        context! {
            key => routed.ticket.key.as_str(),
            title => &routed.ticket.title,
            sandbox => value(sandbox),
            criteria => Value::from_iter(criteria),
            questions => value(&routed.readiness.questions),
            changed => Value::from_iter(changed.iter().take(MAX_LISTED).map(RepoPath::as_str)),
            changed_count => changed.len(),
            bounds => &batch.bounds,
            tagging => &batch.tagging,
            commands => value(&batch.commands()),
            ..parts
        },
    )
}
