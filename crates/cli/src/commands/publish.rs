use clap::Args;
use pitcrew_crew::{Crew, PublishRequest};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// The ticket [default: that of the sandbox you are in]
    key: Option<String>,
    /// Where to: `pr` is a draft pull request, and `bundle` an archive of the patch, contract, reports and checksums
    #[arg(long)]
    target: Option<String>,
    /// An earlier commit, by the id that `commit --json` gave [default: the newest]
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
    /// Only say what would happen, as is the default
    #[arg(long)]
    dry_run: bool,
    /// Do it
    #[arg(long, conflicts_with = "dry_run")]
    no_dry_run: bool,
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let mut request = PublishRequest::default();
    request.commit = arguments.commit;
    request.target = arguments.target;
    request.for_real = arguments.no_dry_run;
    Ok(output.result(&crew.matrix(None, arguments.key.as_deref())?.publish(request).await?)?)
}
