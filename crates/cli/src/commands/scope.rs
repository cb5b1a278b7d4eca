use std::io::{self, Write};

use clap::Args;
use pitcrew_crew::Crew;

use crate::exit::Failure;
use crate::input;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// What the work is about [default: stdin]
    text: Vec<String>,
    /// How many files to list, up to 200
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: usize,
    /// Give each file's reason too
    #[arg(long)]
    why: bool,
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let text = if arguments.text.is_empty() { input::text()? } else { arguments.text.join(" ") };
    let ranked = crew.open_any()?.rank(text, arguments.limit).await?;
    if output.json {
        return Ok(output.json(&ranked)?);
    }
    for (path, why) in ranked.files() {
        output.remark(if arguments.why { format!("{path}\t{why}") } else { path.to_string() })?;
    }
    Ok(ranked.remarks().try_for_each(|remark| writeln!(io::stderr(), "{remark}"))?)
}
