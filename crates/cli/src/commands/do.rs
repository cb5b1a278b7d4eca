use clap::Args;
use pitcrew_crew::{AgentKind, Crew, WorkRequest};

use crate::exit::Failure;
use crate::input;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// The ticket, such as PROJ-142, or the path of a spec [default: that of the sandbox you are in]
    key: Option<String>,
    /// The ticket's text, or - to read it from stdin
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Stack the ticket on this ticket, branch or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Give the route and readiness, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Follow this rules file, folder or glob instead of the project's choice (repeatable)
    #[arg(long = "rules-file", value_name = "PATH")]
    rules_files: Vec<String>,
    /// Put the BA's questions on the ticket, or the review on the pull request
    #[arg(long, conflicts_with = "dry_run")]
    post: bool,
    #[command(flatten)]
    forced: Forced,
}

#[derive(Debug, Args)]
#[group(multiple = false)]
struct Forced {
    /// Force the business analyst
    #[arg(long)]
    ba: bool,
    /// Force the developer
    #[arg(long)]
    developer: bool,
    /// Force the refactor agent
    #[arg(long)]
    refactor: bool,
    /// Force developer and reviewer together
    #[arg(long)]
    squad: bool,
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let Forced { ba, developer, refactor, squad } = arguments.forced;
    let mut request = WorkRequest::default();
    request.force(ba, AgentKind::Ba).force(developer, AgentKind::Developer);
    request.force(refactor, AgentKind::Refactor).force(squad, AgentKind::Squad);
    request.ticket = arguments.key;
    request.text = input::or_stdin(arguments.text)?;
    request.base = arguments.base;
    request.rules_files = arguments.rules_files;
    request.dry_run = arguments.dry_run;
    request.post = arguments.post;
    Ok(output.result(&crew.open(None)?.work(request).await?)?)
}
