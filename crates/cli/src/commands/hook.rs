use std::io::{self, Read, Write};
use std::process::ExitCode;

use clap::Args;

/// With words on stderr, every editor takes this for a denial.
const BLOCK: u8 = 2;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Whose payload is on stdin
    #[arg(value_parser = ["claude", "codex", "gemini"])]
    editor: String,
    /// Where the pitcrew listens that started this run
    #[arg(long, hide = true)]
    run: String,
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let mut payload = Vec::new();
    let answer = io::stdin()
        .read_to_end(&mut payload)
        .and_then(|_| pitcrew_crew::relay(&arguments.run, &payload));
    match answer.and_then(|answer| writeln!(io::stdout(), "{answer}")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "pitcrew could not judge this call: {error}");
            BLOCK.into()
        }
    }
}
