//! The rules and the context of a plan or a prompt, made to fit.

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::text::CHARS_PER_TOKEN;
use pitcrew_agent_core::{budget, template};
use pitcrew_rules::{Rule, RuleSet};
use pitcrew_scope::Context;

use crate::runtime::search;

/// How many files or rules a plan names in one list.
pub(crate) const MAX_LISTED: usize = 20;
/// The room that one source of rules takes for its heading, its fence and the note of a cut.
const RULE_FRAME_CHARS: usize = 100;
/// The room for the notes that say what was left out.
const RESERVE_CHARS: usize = 250;

pub(crate) struct Briefing {
    pub(crate) text: String,
    pub(crate) context: Context,
}

impl Briefing {
    /// Shares `room` characters between the rules, the context that `pack` gives for a number of
    /// tokens, and a text of the caller's that `wants` so many. That text's share is given too.
    pub(crate) fn fit(
        rules: &RuleSet,
        pack: impl Fn(usize) -> Context,
        room: usize,
        wants: usize,
    ) -> (Self, usize) {
        let frame = page(rules, &[], &Context::default()).len();
        let room = room.saturating_sub(frame + RESERVE_CHARS);
        let widest = pack(room / CHARS_PER_TOKEN);
        let wants = [
            wants,
            rules.applied.iter().map(|rule| rule_frame(rule) + rule.text.len()).sum(),
            page(rules, &[], &widest).len().saturating_sub(frame),
        ];
        let shares = budget::share(&wants, room);
        let context =
            if shares[2] == wants[2] { widest } else { pack(shares[2] / CHARS_PER_TOKEN) };
        (
            Self { text: page(rules, &fit_rules(&rules.applied, shares[1]), &context), context },
            shares[0],
        )
    }
}

fn page(rules: &RuleSet, shown: &[Value], context: &Context) -> String {
    let conditional = rules.others.iter().filter(|other| other.conditional);
    let context = context! {
        rules => Value::from_iter(shown.iter().cloned()),
        rules_omitted => rules.applied.len() - shown.len(),
        conditional => Value::from_iter(conditional.take(MAX_LISTED).map(value)),
        context => search::markdown(context),
    };
    render(template!("briefing.md"), context).trim_end().to_owned()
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
