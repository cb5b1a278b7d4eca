use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use pitcrew_crew::Crew;

use super::audit::Selection;
use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Where to write it, or - for stdout [default: .git/pitcrew/report.html]
    #[arg(long, short, alias = "output", value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let project = crew.open(None)?;
    let page = project.report(arguments.selection.into()).await?;
    let path = match arguments.out {
        Some(path) if path.as_os_str() == "-" => {
            return Ok(io::stdout().write_all(page.as_bytes())?);
        }
        Some(path) => std::path::absolute(path)?,
        None => project.report_file(),
    };
    pitcrew_storage::write_atomic(&path, page)?;
    Ok(match output.json {
        true => output.json(&serde_json::json!({"path": path.to_string_lossy()})),
        false => output.remark(format!("Wrote {}. Open it in a browser.", path.display())),
    }?)
}
