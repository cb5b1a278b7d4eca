//! How far one project got, and the line that says so.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

/// The most that is printed of one cause. The kept replies have all of it.
const MAX_CAUSE_CHARS: usize = 300;

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) stop: Option<Stop>,
    /// The reply of the last check, or null if there was none.
    pub(crate) verdict: Value,
    pub(super) named_tests: usize,
    pub(super) widened_files: usize,
    /// How long all of pitcrew's steps took.
    pub(crate) time: Duration,
    /// How much of that was spent in `check`.
    pub(crate) check_time: Duration,
    /// The most memory that pitcrew's own process held, or 0 if the system does not tell.
    pub(crate) peak_mib: f64,
}

/// The step that did not succeed, and why.
pub(crate) struct Stop {
    pub(crate) step: &'static str,
    pub(crate) causes: Vec<String>,
}

impl Stop {
    /// Takes the causes from the findings of `reply`, or else from its error, or else from all of it.
    pub(super) fn at(step: &'static str, reply: &Value) -> Self {
        let describe =
            |issue: &Value| format!("{}: {}", text(&issue["rule"]), text(&issue["message"]));
        let mut causes: Vec<String> = items(&reply["issues"]).iter().map(describe).collect();
        if causes.is_empty() {
            causes.push(reply.get("error").unwrap_or(reply).to_string());
        }
        Self { step, causes }
    }
}

impl Outcome {
    /// Whether the fix was committed, and its tests were shown not to pass without it.
    pub(super) fn has_arrived(&self) -> bool {
        self.stop.is_none() && matches!(self.state(), "proven" | "new")
    }

    pub(crate) fn state(&self) -> &str {
        self.verdict["evidence"][0]["state"].as_str().unwrap_or("not judged")
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.stop {
            Some(stop) => write!(f, "STOPPED at {}", stop.step)?,
            None if self.has_arrived() => write!(f, "arrived")?,
            None => write!(f, "COMMITTED WITHOUT PROOF")?,
        }
        let commands = items(&self.verdict["commands"]).iter().map(|run| text(&run["command"]));
        write!(f, "; {}; ran {:?}", self.state(), Vec::from_iter(commands))?;
        if let Some(known) = self.verdict["known_failures"].as_array() {
            write!(f, "; known failures: {}", known.len())?;
        }
        write!(f, "; test names: {}; widened: {}", self.named_tests, self.widened_files)?;
        write!(f, "; {} s", self.time.as_secs())?;

        let causes = self.stop.iter().flat_map(|stop| &stop.causes).map(String::as_str);
        let note = self.verdict["evidence"][0]["note"].as_str().filter(|_| !self.has_arrived());
        for cause in causes.chain(note) {
            f.write_str(&indented(cause))?;
        }
        Ok(())
    }
}

/// `cause` as a further line of an outcome.
pub(crate) fn indented(cause: &str) -> String {
    format!("\n    {:.MAX_CAUSE_CHARS$}", cause.replace('\n', " "))
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
