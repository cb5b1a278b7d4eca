use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{Agent, RepoPath};
use pitcrew_downstream::Background;
use pitcrew_rules::RuleSet;
use pitcrew_sandbox::{Git, Opened, Origin, Sandbox, Sandboxes, Snapshots};
use pitcrew_scope::{Context, Scope};

use super::Job;
use crate::matrix::Foreman;
use crate::plan::{self, Dossier, Focus, Material};
use crate::rules::RuleSources;
use crate::runner::Cancelled;
use crate::trail::Step;
use crate::{Error, Project, test_commands};

/// Makes the ticket's sandbox, plans it as a batch, and writes the plan there.
pub(crate) struct Developer;

pub(crate) struct Planned {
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
impl Agent<Arc<Job>> for Developer {
    type Report = Planned;
    type Error = Error;

    async fn work(&self, job: &Arc<Job>) -> Result<Planned, Error> {
        Self::plan(job, async { Focus::Ticket }).await
    }
}

/// A sandbox that waits for its plan.
struct Ground {
    opened: Opened,
    changed: Vec<RepoPath>,
    sources: RuleSources,
}

impl Developer {
    /// The services are asked while the sandbox is made.
    pub(super) async fn plan(
        job: &Arc<Job>,
        focus: impl Future<Output = Focus>,
    ) -> Result<Planned, Error> {
        let (first, second) = (Arc::clone(job), Arc::clone(job));
        let ground = job.project.blocking(move |_| prepare(&first));
        let (ground, background, focus) =
            tokio::join!(ground, job.project.background(&job.ticket), focus);
        let (ground, background) = (ground?, background?);
        let plan = move |project: &Project| {
            project.search(&ground.opened.sandbox.tree(), |scope| {
                plan_in(&second, scope, ground, &background, &focus)
            })
        };
        job.project.blocking(plan).await
    }
}

fn prepare(job: &Job) -> Result<Ground, Error> {
    let Job { project, ticket, settings, .. } = job;
    let (trail, git) = (&project.trail, project.git());
    // Before the sandbox, so that a wrong name leaves nothing behind.
    let sources = project.rule_sources(&job.order.rules_files, settings)?;

    let mut layout = settings.layout();
    layout.dir = layout.dir.or(project.home.defaults(project.path())?.sandbox_dir);
    layout.parent.clone_from(&job.order.base);
    let open = || project.sandboxes().open(&ticket.key, &layout);
    let mut opened = trail.step("sandbox", open, |it| {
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
        let moved = project.unrecorded().worktrees().base_movement(&ticket.key, &opened.sandbox);
        opened.notes.extend(moved.ok().flatten().map(|it| it.to_string()));
    }
    Ok(Ground { opened, changed, sources })
}

fn changed_files(sandbox: &Sandbox, git: Git) -> Result<Vec<RepoPath>, Error> {
    let fork = Snapshots::new(git.clone(), sandbox.tree())?.fork_commit(sandbox)?;
    Ok(sandbox.tree().changes_since(&fork, &git)?)
}

fn plan_in(
    job: &Job,
    scope: &Scope<'_>,
    Ground { mut opened, changed, sources }: Ground,
    background: &Background,
    focus: &Focus,
) -> Result<Planned, Error> {
    let (Job { project, ticket, settings, .. }, trail) = (job, &job.project.trail);
    let find = || Ok::<_, Error>(scope.find(&ticket.words()));
    let found = trail.step("context", find, |found| (list(found.paths()), 0))?;

    let paths: Vec<_> =
        found.paths().chain(&changed).cloned().chain(project.repo.subfolder()).collect();
    let rules = trail.step(
        "rules",
        || sources.gather(&paths),
        |rules| {
            let tokens = rules.applied.iter().map(|rule| estimate_tokens(&rule.text)).sum();
            (list(rules.applied.iter().map(|rule| &rule.source)), tokens)
        },
    )?;

    let foreman = Foreman::new(project, Some(&ticket.key), Cancelled::default())?;
    let mut build_loop = foreman.open()?;
    let mut terms = settings.terms(&found);
    terms.is_refactoring = matches!(focus, Focus::Refactoring(_));
    let batch = build_loop.plan_ticket(&ticket.words(), job.readiness.criteria.clone(), terms)?;

    let progress = build_loop.progress()?;

    let material = Material {
        job,
        sandbox: &opened.sandbox,
        changed: &changed,
        rules: &rules,
        batch: &batch,
        progress: &progress,
        dossier: Dossier { ticket, background },
        focus,
    };
    let (step, plan) =
        (Step::begin("plan"), plan::write(&material, |tokens| scope.pack(&found, tokens)));
    let step = step.saving(plan.as_ref().ok().map(|plan| plan.context.tokens_saved));
    let plan = trail.end(step, plan, |plan| (plan.path.display().to_string(), plan.tokens))?;
    project.take_back(&ticket.key)?;
    project.learned().count_uses(&plan.text)?;
    opened.notes.extend(found.notes.iter().chain(&background.gaps).cloned());
    opened.notes.extend(project.with_files(&opened.sandbox.tree(), |files| {
        test_commands::warning(settings, files, batch.commands())
    })?);
    let setup = project.begin_setup(&ticket.key, &mut opened, settings)?;
    Ok(Planned {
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
