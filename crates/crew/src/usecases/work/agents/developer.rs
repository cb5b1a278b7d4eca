//! The agent that prepares a sandbox and writes the plan.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{Agent, RepoPath};
use pitcrew_downstream::Background;
use pitcrew_rules::RuleSet;
use pitcrew_sandbox::{Git, Opened, Origin, Sandbox, Sandboxes, Snapshots};
use pitcrew_scope::{Context, Scope};

use crate::error::Error;
use crate::runtime::audit::TimedStep;
use crate::runtime::confined::Cancelled;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::rule_sources::RuleSources;
use crate::runtime::workspace::Workspace;
use crate::runtime::{hook_state, install, rule_sources, search, test_commands, tickets};
use crate::usecases::work::plan;
use crate::usecases::work::plan::PlanInput;
use crate::usecases::work::plan::focus::Focus;
use crate::usecases::work::plan::ticket_text::TicketText;
use crate::usecases::work::routing::RoutedTicket;

/// Makes the ticket's sandbox, plans it as a batch, and writes the plan there.
pub(crate) struct Developer;

pub(crate) struct WrittenPlan {
    pub(crate) batch: pitcrew_matrix_loop::Planned,
    pub(crate) progress: pitcrew_matrix_loop::Progress,
    pub(crate) opened: Opened,
    /// The set-up commands that have been started.
    pub(crate) setup: Vec<String>,
    pub(crate) changed: Vec<RepoPath>,
    pub(crate) rules: RuleSet,
    pub(crate) context: Context,
    pub(crate) path: PathBuf,
    pub(crate) tokens: usize,
}

#[async_trait]
impl Agent<Arc<RoutedTicket>> for Developer {
    type Report = WrittenPlan;
    type Error = Error;

    async fn work(&self, routed: &Arc<RoutedTicket>) -> Result<WrittenPlan, Error> {
        Self::plan(routed, async { Focus::Ticket }).await
    }
}

/// A sandbox that waits for its plan.
struct PreparedSandbox {
    opened: Opened,
    changed: Vec<RepoPath>,
    sources: RuleSources,
}

impl Developer {
    /// Makes the sandbox and writes the plan. The services are asked while the sandbox is being made.
    pub(super) async fn plan(
        routed: &Arc<RoutedTicket>,
        focus: impl Future<Output = Focus>,
    ) -> Result<WrittenPlan, Error> {
        let for_sandbox = Arc::clone(routed);
        let for_plan = Arc::clone(routed);
        let prepared = routed.workspace.blocking(move |_| prepare(&for_sandbox));
        let (prepared, background, focus) = tokio::join!(
            prepared,
            tickets::background(&routed.workspace, &routed.backends, &routed.ticket),
            focus
        );
        let prepared = prepared?;
        let background = background?;
        let plan = move |workspace: &Workspace| {
            search::with_scope(workspace, &prepared.opened.sandbox.tree(), |scope| {
                plan_in(&for_plan, scope, prepared, &background, &focus)
            })
        };
        routed.workspace.blocking(plan).await
    }
}

fn prepare(routed: &RoutedTicket) -> Result<PreparedSandbox, Error> {
    let RoutedTicket { workspace, ticket, settings, .. } = routed;
    let audit = &workspace.audit;
    let git = workspace.git();
    // The rules are found first, so that a wrong file name leaves no sandbox behind.
    let sources = RuleSources::find(workspace, &routed.request.rules_files, settings)?;

    let mut layout = settings.layout();
    layout.dir = layout.dir.or(workspace.defaults()?.sandbox_dir);
    layout.parent.clone_from(&routed.request.base);
    let open = || workspace.worktrees().open(&ticket.key, &layout);
    let mut opened = audit.step("sandbox", open, |it| {
        (format!("{} on {}", it.sandbox.path.display(), it.sandbox.branch), 0)
    })?;
    let changed = match opened.origin {
        Origin::Created => Vec::new(),
        _ => changed_files(&opened.sandbox, git).unwrap_or_else(|error| {
            opened.notes.push(format!("the work so far is not listed: {error}"));
            Vec::new()
        }),
    };
    if opened.origin == Origin::Resumed {
        // A base that cannot be compared has had its note above, and must not keep `do` from planning.
        let moved = workspace.unrecorded().worktrees().base_movement(&ticket.key, &opened.sandbox);
        opened.notes.extend(moved.ok().flatten().map(|it| it.to_string()));
    }
    Ok(PreparedSandbox { opened, changed, sources })
}

fn changed_files(sandbox: &Sandbox, git: Git) -> Result<Vec<RepoPath>, Error> {
    let fork = Snapshots::new(git.clone(), sandbox.tree())?.fork_commit(sandbox)?;
    Ok(sandbox.tree().changes_since(&fork, &git)?)
}

fn plan_in(
    routed: &RoutedTicket,
    scope: &Scope<'_>,
    PreparedSandbox { mut opened, changed, sources }: PreparedSandbox,
    background: &Background,
    focus: &Focus,
) -> Result<WrittenPlan, Error> {
    let RoutedTicket { workspace, backends, ticket, settings, .. } = routed;
    let audit = &workspace.audit;
    let find = || Ok::<_, Error>(scope.find_labelled(&ticket.words(), &ticket.labels));
    let found = audit.step("context", find, |found| (list(found.paths()), 0))?;

    let paths: Vec<_> =
        found.paths().chain(&changed).cloned().chain(workspace.repo.subfolder()).collect();
    let rules = audit.step(
        "rules",
        || sources.gather(&paths),
        |rules| {
            let tokens = rules.applied.iter().map(|rule| estimate_tokens(&rule.text)).sum();
            (list(rules.applied.iter().map(|rule| &rule.source)), tokens)
        },
    )?;

    let host = LoopHost::new(workspace, backends, Some(&ticket.key), Cancelled::default())?;
    let mut build_loop = host.open()?;
    let mut contract = settings.contract(&found);
    contract.is_refactoring = matches!(focus, Focus::Refactoring(_));
    let batch =
        build_loop.plan_ticket(&ticket.words(), routed.readiness.criteria.clone(), contract)?;

    let progress = build_loop.progress()?;

    let input = PlanInput {
        routed,
        sandbox: &opened.sandbox,
        changed: &changed,
        rules: &rules,
        batch: &batch,
        progress: &progress,
        ticket_text: TicketText { ticket, background },
        focus,
    };
    let step = TimedStep::begin("plan");
    let plan = plan::write(&input, |tokens| scope.pack(&found, tokens));
    let step = step.saving(plan.as_ref().ok().map(|plan| plan.context.tokens_saved));
    let plan = audit.end(step, plan, |plan| (plan.path.display().to_string(), plan.tokens))?;
    hook_state::guard_again(&workspace.ticket_dir(&ticket.key))?;
    rule_sources::learned(&workspace.repo).count_uses(&plan.text)?;
    opened.notes.extend(found.notes.iter().chain(&background.gaps).cloned());
    opened.notes.extend(test_commands::with_files(workspace, &opened.sandbox.tree(), |files| {
        test_commands::warning(settings, files, batch.commands())
    })?);
    let setup = install::start(workspace, backends, &ticket.key, &mut opened, settings)?;
    Ok(WrittenPlan {
        batch,
        progress,
        opened,
        setup,
        changed,
        rules,
        context: plan.context,
        path: plan.path,
        tokens: plan.tokens,
    })
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
