use std::io::{self, Read, Write};
use std::process::ExitCode;

use clap::Args;
use clap::builder::PossibleValuesParser;
use pitcrew_crew::Crew;

/// Every editor takes this exit code for a denial, if a reason is printed on stderr.
const BLOCK: u8 = 2;
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Whose payload is on stdin
    #[arg(value_parser = PossibleValuesParser::new(pitcrew_crew::hook_names()))]
    editor: String,
    /// Inside a ticket, skip the editor's own prompt for what the policy allows
    #[arg(long)]
    approve: bool,
    /// Where the pitcrew listens that started this run
    #[arg(long, hide = true)]
    run: Option<String>,
}

pub(super) fn run(arguments: &Arguments, crew: &Crew) -> ExitCode {
    let denial = match print_reply(arguments, crew) {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(denial)) => denial,
        Err(error) => format!("pitcrew could not judge this call: {error}"),
    };
    let _ = writeln!(io::stderr(), "{denial}");
    BLOCK.into()
}

/// Gives the reply in place of printing it, if it is a denial that belongs on stderr.
fn print_reply(
    Arguments { editor, approve, run }: &Arguments,
    crew: &Crew,
) -> io::Result<Option<String>> {
    let mut payload = Vec::new();
    io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut payload)?;
    let reply = match run {
        Some(address) => Ok(pitcrew_crew::relay(address, &payload)?),
        None => crew
            .hook(editor, *approve)
            .map_err(io::Error::other)?
            .reply(&String::from_utf8_lossy(&payload)),
    };
    if let Ok(answer) = &reply {
        writeln!(io::stdout(), "{answer}")?;
    }
    Ok(reply.err())
}
