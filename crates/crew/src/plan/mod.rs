//! `.mcp-plan-KEY.md`: all that the coder needs, within the budget.

mod previous;

use std::path::PathBuf;

use minijinja::{Value, context};
use pitcrew_agent_core::text::{CHARS_PER_TOKEN, clip, estimate_tokens};
use pitcrew_agent_core::{RepoPath, budget, secret};
use pitcrew_rules::{Rule, RuleSet};
use pitcrew_sandbox::Sandbox;
use pitcrew_scope::Context;
use pitcrew_storage::write_atomic;

use self::previous::Previous;
use crate::Error;
use crate::agents::Job;
use crate::render::{render, value};

/// The heading, fence and note of a cut around one source of rules, its name and reason aside.
const RULE_FRAME_CHARS: usize = 100;
/// The notes that say what was left out.
const RESERVE_CHARS: usize = 250;
const MAX_LISTED: usize = 20;

/// What a plan is made from.
pub(crate) struct Material<'a> {
    pub(crate) job: &'a Job,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) changed: &'a [RepoPath],
    pub(crate) rules: &'a RuleSet,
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
    let Material { job, sandbox, rules, .. } = material;
    let path = sandbox.path.join(format!(".mcp-plan-{}.md", job.ticket.key));
    let previous = Previous::read(&sandbox.tree().root()?, &path)?;
    let description = job.ticket.body.to_string();
    let page = |description: &str, rules: &[Value], context: &Context| {
        page(material, &previous, description, rules, context)
    };

    let frame = page("", &[], &Context::default()).len();
    let room = (job.settings.budget() * CHARS_PER_TOKEN).saturating_sub(frame + RESERVE_CHARS);
    let widest = pack(room / CHARS_PER_TOKEN);
    let wants = [
        description.len(),
        rules.applied.iter().map(|rule| rule_frame(rule) + rule.text.len()).sum(),
        page("", &[], &widest).len().saturating_sub(frame),
    ];
    let shares = budget::share(&wants, room);
    let context = if shares[2] == wants[2] { widest } else { pack(shares[2] / CHARS_PER_TOKEN) };
    let text =
        page(&clip(&description, shares[0]), &fit_rules(&rules.applied, shares[1]), &context);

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

fn page(
    Material { job, sandbox, changed, rules }: &Material<'_>,
    previous: &Previous,
    description: &str,
    shown_rules: &[Value],
    context: &Context,
) -> String {
    let criteria = job.readiness.criteria.iter().map(|criterion| {
        let line = format!("{}: {}", criterion.id, criterion.text);
        context! { done => previous.is_ticked(&line), line }
    });
    let pieces = context.pieces.iter().map(|it| context! { text => &it.text, ..value(it) });
    let conditional = rules.others.iter().filter(|other| other.conditional);
    render(
        "plan.md",
        context! {
            key => job.ticket.key.as_str(),
            title => &job.ticket.title,
            origin => job.project.whole_ticket(&job.ticket).display().to_string(),
            description,
            description_cut => description.ends_with('…'),
            sandbox => value(sandbox),
            criteria => Value::from_iter(criteria),
            questions => value(&job.readiness.questions),
            changed => Value::from_iter(changed.iter().take(MAX_LISTED).map(RepoPath::as_str)),
            changed_count => changed.len(),
            rules => Value::from_iter(shown_rules.iter().cloned()),
            rules_omitted => rules.applied.len() - shown_rules.len(),
            conditional => Value::from_iter(conditional.take(MAX_LISTED).map(value)),
            pieces => Value::from_iter(pieces),
            pieces_omitted => context.omitted,
        },
    )
}

fn rule_frame(rule: &Rule) -> usize {
    RULE_FRAME_CHARS + 2 * rule.source.len() + rule.why.len()
}

fn fit_rules(rules: &[Rule], mut room: usize) -> Vec<Value> {
    let fits = |rule: &&Rule| room.checked_sub(rule_frame(rule)).map(|left| room = left).is_some();
    let rules: Vec<&Rule> = rules.iter().take_while(fits).collect();
    let wants: Vec<usize> = rules.iter().map(|rule| rule.text.len()).collect();
    let fit = |(rule, share): (&&Rule, usize)| {
        let text = budget::first_lines(&rule.text, share);
        context! { source => &rule.source, why => &rule.why, cut => text != rule.text, text }
    };
    rules.iter().zip(budget::share(&wants, room)).map(fit).collect()
}
