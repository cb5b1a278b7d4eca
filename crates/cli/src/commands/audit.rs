use clap::Args;
use pitcrew_crew::{Crew, HistoryQuery};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Only those of this kind or name, such as git, plan or deny
    #[arg(long)]
    kind: Option<String>,
    /// Only failures
    #[arg(long)]
    failed: bool,
    /// How many of the latest to list [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Show the figures for each ticket and conversation instead
    #[arg(long, conflicts_with = "limit")]
    metrics: bool,
}

// Which events count.
#[derive(Debug, Args)]
pub(super) struct Selection {
    /// Only this ticket's events
    #[arg(long, value_name = "KEY")]
    ticket: Option<String>,
    /// Only those of this conversation, or of those whose ids start like it
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// From this day (in UTC) or time on, such as 2026-03-01 or 2026-03-01T09:30:00Z
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Up to this time, or to the end of this day
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

impl From<Selection> for HistoryQuery {
    fn from(Selection { ticket, conversation, since, until }: Selection) -> Self {
        let mut query = Self::default();
        query.ticket = ticket;
        query.conversation = conversation;
        query.since = since;
        query.until = until;
        query
    }
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let project = crew.open(None)?;
    let mut query = HistoryQuery::from(arguments.selection);
    query.kind = arguments.kind;
    query.failed = arguments.failed;
    query.limit = arguments.limit;
    Ok(match arguments.metrics {
        true => output.result(&project.metrics(query).await?),
        false => output.result(&project.history(query).await?),
    }?)
}
