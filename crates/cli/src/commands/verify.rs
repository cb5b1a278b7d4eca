use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::{Crew, ReportFormat, Shard, VerifyRequest};

use crate::exit::Failure;
use crate::input;
use crate::output::{Output, with_progress};

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// The branch or commit that the change goes into [default: the default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The ticket's key, or the path of its spec [default: the key in the branch's name, or the issue that the pull request closes]
    #[arg(long, value_name = "KEY")]
    ticket: Option<String>,
    /// The ticket's text, or - to read it from stdin
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Let no doubt pass
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    outputs: Outputs,
    /// Run only this share of the tests, such as 2/8, and give no verdict
    #[arg(long, value_name = "N/COUNT", conflicts_with_all = ["join", "Outputs"])]
    shard: Option<Shard>,
    /// Where the shard writes its results [default: pitcrew-part-N.json]
    #[arg(long, value_name = "FILE", requires = "shard")]
    part: Option<PathBuf>,
    /// Give the verdict from the parts of all shards, or from a folder of them
    #[arg(long, value_name = "FILE", num_args = 1..)]
    join: Vec<PathBuf>,
}

#[derive(Debug, Args)]
struct Outputs {
    /// Write the evidence page: each test with what it showed, and the diff
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the verdict as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write it as a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write it as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Write it as GitLab's Code Quality report
    #[arg(long, value_name = "FILE")]
    code_quality: Option<PathBuf>,
    /// Write it as an in-toto statement about the head commit
    #[arg(long, value_name = "FILE")]
    attestation: Option<PathBuf>,
    /// Keep it in one comment on the pull request
    #[arg(long)]
    comment: bool,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let Outputs { html, markdown, junit, sarif, code_quality, attestation, comment } =
        arguments.outputs;
    let files = [
        (ReportFormat::Markdown, markdown),
        (ReportFormat::Junit, junit),
        (ReportFormat::Sarif, sarif),
        (ReportFormat::CodeQuality, code_quality),
        (ReportFormat::Attestation, attestation),
    ];
    let mut request = VerifyRequest::default();
    request.base = arguments.base;
    request.ticket = arguments.ticket;
    request.text = input::or_stdin(arguments.text)?;
    request.strict = arguments.strict;
    request.follows_ci = true;
    request.comment = comment;
    request.html = html;
    request.parts = arguments.join;
    request.files = files.into_iter().filter_map(|(format, path)| Some((format, path?))).collect();

    let project = crew.open(None)?;
    if let Some(shard) = arguments.shard {
        let usual = || format!("pitcrew-part-{}.json", shard.number()).into();
        let part = arguments.part.unwrap_or_else(usual);
        output.result(&with_progress(project.verify_shard(request, shard, part)).await?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let verified = with_progress(project.verify(request)).await?;
    output.verdict_through(&verified, |text| verified.fit_for_log(text))?;
    // A CI system reads its commands from both streams, and JSON must have stdout to itself.
    match output.json {
        true => verified.announce(&mut io::stderr())?,
        false => verified.announce(&mut io::stdout())?,
    }
    Ok(verified.verification.exit_code.into())
}
