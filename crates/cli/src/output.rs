use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

/// Stdout, in the form that was asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

impl Output {
    pub(crate) fn result(self, result: &(impl Display + Serialize)) -> io::Result<()> {
        if self.json { print_json(result) } else { print(result) }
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

fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(serde_json::to_string_pretty(value)?)
}
