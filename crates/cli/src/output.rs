use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::pin::pin;
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use crate::paint::paint;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

/// Stdout, in the form that was asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

impl Output {
    /// Whether a person is there to answer a question.
    pub(crate) fn can_ask(self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    pub(crate) fn result(self, result: &(impl Display + Serialize)) -> io::Result<()> {
        if self.json { print_json(result) } else { print(result) }
    }

    /// For a result that is printed in parts as text.
    pub(crate) fn json(self, result: &impl Serialize) -> io::Result<()> {
        print_json(result)
    }

    /// A result whose exit code must reach the caller even if nobody reads it.
    pub(crate) fn verdict(self, result: &(impl Display + Serialize)) -> io::Result<()> {
        self.verdict_through(result, |text| text)
    }

    /// The same, with all that is printed passed through `filter`.
    pub(crate) fn verdict_through(
        self,
        result: &(impl Display + Serialize),
        filter: impl Fn(String) -> String,
    ) -> io::Result<()> {
        let printed = match self.json {
            true => writeln!(io::stdout(), "{}", filter(serde_json::to_string_pretty(result)?)),
            false => print(filter(result.to_string())),
        };
        printed.or_else(
            |error| {
                if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
            },
        )
    }

    /// Text comes as each result is ready; JSON is one array.
    pub(crate) fn results(
        self,
        mut results: impl Iterator<Item = impl Display + Serialize>,
    ) -> io::Result<()> {
        if self.json {
            print_json(&results.collect::<Vec<_>>())
        } else {
            results.try_for_each(print)
        }
    }

    /// Words around the results, which JSON goes without.
    pub(crate) fn remark(self, text: impl Display) -> io::Result<()> {
        if self.json { Ok(()) } else { print(text) }
    }
}

/// Awaits `work`, saying now and then on stderr that it goes on.
pub(crate) async fn with_progress<T>(work: impl Future<Output = T>) -> T {
    let started = Instant::now();
    let mut work = pin!(work);
    loop {
        match tokio::time::timeout(PROGRESS_INTERVAL, &mut work).await {
            Ok(result) => return result,
            Err(_) => {
                let activity = pitcrew_crew::activity().map(|it| format!(": {it}"));
                let seconds = started.elapsed().as_secs();
                _ = writeln!(
                    io::stderr(),
                    "Running for {seconds} s{}",
                    activity.unwrap_or_default()
                );
            }
        }
    }
}

fn print(text: impl Display) -> io::Result<()> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => writeln!(io::stdout(), "{text}"),
        _ => writeln!(anstream::stdout(), "{}", paint(&text.to_string())),
    }
}

fn print_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}
