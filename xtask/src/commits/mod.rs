//! Works real merged commits as tickets, as far as `check`.
//!
//! Each was accepted by its maintainers, so a block or a doubt is likely to be a false alarm.

mod history;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::projects::attempt::{Attempt, Setup, Ticket, Work};
use crate::projects::outcome::{Outcome, indented, items, text};
use crate::projects::{self, chosen_lines, short_name};
use crate::repositories;

const LIST: &str = "fixtures/commits.jsonl";
const TICKET: Ticket =
    Ticket { key: "TASK-1", kind: "Task", criterion: "The change does what its title says" };
const COMMITS: usize = 60;
const MAX_COMMITS_PER_PROJECT: usize = 8;
/// Of the whole list, these are 3 and 15 commits.
const MAX_BLOCKED_PERCENT: usize = 5;
const MAX_DOUBTED_PERCENT: usize = 25;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    shared: projects::Options,
    /// Work nothing, and print the list as its rule chooses it from the pinned tips
    #[arg(long)]
    choose: bool,
}

/// One line of the list.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct History {
    /// Its owner and name on GitHub.
    repository: String,
    /// The commit up to which the history is fetched.
    tip: String,
    commits: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Judgement {
    Blocked,
    Doubted,
    Clean,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let histories = chosen_lines(LIST, &options.shared.names, |it: &History| &it.repository)?;
    if options.choose {
        return print_chosen(histories);
    }
    // Everything is fetched first, so that a fault of the network never counts against pitcrew.
    let mut works = Vec::new();
    for history in &histories {
        works.extend(history.fetch()?);
    }
    let setup = Setup::new(options.shared.keep.clone())?;

    let judgements = options.shared.work_all(&works, |work| {
        let attempt = Attempt::checked(work, &setup).context(work.name.clone())?;
        println!("{} {:?}: {}", work.name, attempt.title(), describe(&attempt.outcome));
        Ok(Judgement::of(&attempt.outcome))
    })?;
    let [blocked, doubted, clean] = [Judgement::Blocked, Judgement::Doubted, Judgement::Clean]
        .map(|wanted| judgements.iter().filter(|it| **it == wanted).count());
    println!("Of {} commits: {blocked} blocked, {doubted} doubted, {clean} clean", works.len());

    let [max_blocked, max_doubted] = [MAX_BLOCKED_PERCENT, MAX_DOUBTED_PERCENT]
        .map(|percent| (works.len() * percent).div_ceil(100));
    ensure!(blocked <= max_blocked, "at most {max_blocked} may be blocked");
    ensure!(doubted <= max_doubted, "at most {max_doubted} may be doubted");
    Ok(())
}

/// Each project gives its newest commits. Those that give most then give fewer, if the list is too long.
fn print_chosen(mut histories: Vec<History>) -> Result<()> {
    for it in &mut histories {
        let source = repositories::fetch(&it.repository, &it.tip)?;
        it.commits = history::choose(&source, &it.tip, MAX_COMMITS_PER_PROJECT)?;
    }
    let chosen: usize = histories.iter().map(|it| it.commits.len()).sum();
    for _ in COMMITS..chosen {
        if let Some(longest) = histories.iter_mut().max_by_key(|it| it.commits.len()) {
            longest.commits.pop();
        }
    }
    for it in &histories {
        println!("{}", serde_json::to_string(it)?);
    }
    Ok(())
}

impl History {
    fn fetch(&self) -> Result<Vec<Work>> {
        let source = repositories::fetch(&self.repository, &self.tip)?;
        let work = |commit: &String| {
            Ok(Work {
                name: format!("{}-{commit:.8}", short_name(&self.repository)),
                source: source.clone(),
                commit: commit.clone(),
                ticket: TICKET,
                tests: history::tests(&source, commit)?,
            })
        };
        self.commits.iter().map(work).collect()
    }
}

impl Judgement {
    fn of(outcome: &Outcome) -> Self {
        match outcome.stop {
            Some(_) => Self::Blocked,
            None if items(&outcome.verdict["doubts"]).is_empty() => Self::Clean,
            None => Self::Doubted,
        }
    }
}

/// The judgement and the criterion's state, then a line for each finding and each doubt.
fn describe(outcome: &Outcome) -> String {
    let judgement = match (&outcome.stop, Judgement::of(outcome)) {
        (Some(stop), _) => format!("BLOCKED at {}", stop.step),
        (None, Judgement::Clean) => "clean".to_owned(),
        (None, _) => "DOUBTED".to_owned(),
    };
    let causes = outcome.stop.iter().flat_map(|stop| stop.causes.clone());
    let doubts = items(&outcome.verdict["doubts"]).iter().map(|doubt| {
        let place = doubt["path"].as_str().map(|path| format!(" in {path}")).unwrap_or_default();
        format!("doubt {}{place}: {}", text(&doubt["rule"]), text(&doubt["message"]))
    });
    let details: String = causes.chain(doubts).map(|line| indented(&line)).collect();
    format!("{judgement}; {}; {} s{details}", outcome.state(), outcome.time.as_secs())
}
