use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::{CheckRequest, Crew};

use serde_json::json;

use super::batch::Batch;
use crate::exit::Failure;
use crate::output::{Output, with_progress};

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    batch: Batch,
    /// A file that the coder says it changed, to compare with what git sees (repeatable)
    #[arg(long, value_name = "PATH")]
    changed: Vec<String>,
    /// Take this file into scope (repeatable)
    #[arg(long, value_name = "PATH", requires = "reason")]
    widen: Vec<String>,
    /// Why the goal needs it
    #[arg(long)]
    reason: Option<String>,
    /// Link a test to a criterion, and remember it (repeatable)
    #[arg(long, value_name = "AC=TEST", value_parser = link)]
    evidence: Vec<(String, String)>,
    /// Say why a doubt is no fault, for the reviewer to see (repeatable)
    #[arg(long, value_name = "ID=REASON", value_parser = link)]
    answer: Vec<(String, String)>,
    /// Say why no test can show a criterion (repeatable)
    #[arg(long, value_name = "AC=REASON", value_parser = link, requires = "steps")]
    manual: Vec<(String, String)>,
    /// How a person can verify it, once for each --manual
    #[arg(long, requires = "manual")]
    steps: Vec<String>,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let matrix = arguments.batch.matrix(crew)?;
    let mut request = CheckRequest::default();
    request.batch = arguments.batch.id;
    request.changed_files = arguments.changed;
    request.widen = arguments.widen;
    request.reason = arguments.reason;
    request.answers = arguments.answer.into_iter().collect();
    for (criterion, _) in &arguments.evidence {
        let tests =
            arguments.evidence.iter().filter(|(it, test)| it == criterion && !test.is_empty());
        request.evidence.insert(criterion.clone(), tests.map(|(_, test)| test.as_str()).collect());
    }
    for (at, (criterion, reason)) in arguments.manual.into_iter().enumerate() {
        request
            .evidence
            .insert(criterion, json!({"reason": reason, "steps": arguments.steps.get(at)}));
    }
    let verdict = with_progress(matrix.check(request)).await?;
    output.verdict(&verdict)?;
    Ok(verdict.exit_code.into())
}

fn link(argument: &str) -> Result<(String, String), &'static str> {
    let (criterion, text) =
        argument.split_once('=').ok_or("start it with a name and =, as in AC1=adds_up")?;
    Ok((criterion.to_owned(), text.to_owned()))
}
