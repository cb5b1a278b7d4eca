//! Several tool calls at once, of which one may use another's result.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ToolCall, ToolPool, ToolReply};
use crate::Error;

const MAX_STEPS: usize = 50;
const MAX_AT_ONCE: usize = 16;
const REFERENCE: &str = "${steps.";

/// One call of a pipeline. In its arguments, `${steps.ID}` or `${steps.ID.a.0}` is another's result.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Its position from 1, if it has none.
    id: Option<String>,
    server: String,
    tool: String,
    #[serde(default)]
    arguments: Value,
    /// Steps to wait for, besides those whose results it uses.
    #[serde(default, alias = "depends_on", alias = "dependsOn")]
    after: Vec<String>,
}

/// What came of one [`Step`].
#[derive(Debug, Serialize)]
pub struct StepReport {
    id: String,
    status: Status,
    duration_ms: u128,
    /// The tool's reply, or why there is none.
    text: String,
    #[serde(skip)]
    data: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Failed,
    Skipped,
}

type Reports = BTreeMap<String, StepReport>;

/// Runs each step once those that it needs have worked, at most `at_once` at a time. The reports are
/// in the order of the steps.
pub async fn pipeline(
    pool: &dyn ToolPool,
    steps: Vec<Step>,
    at_once: usize,
    may_write: bool,
) -> Result<Vec<StepReport>, Error> {
    let mut waiting = ordered(steps).map_err(Error::Pipeline)?;
    let ids: Vec<String> = waiting.iter().map(|(id, _)| id.clone()).collect();
    let mut reports = Reports::new();
    let mut running = FuturesUnordered::new();
    loop {
        let is_due =
            |(_, step): &(String, Step)| step.after.iter().all(|id| reports.contains_key(id));
        match waiting
            .iter()
            .position(is_due)
            .filter(|_| running.len() < at_once.clamp(1, MAX_AT_ONCE))
        {
            Some(due) => {
                let (id, step) = waiting.remove(due);
                running.push(run(
                    pool,
                    id,
                    step.call(&reports).map(|call| call.may_write(may_write)),
                ));
            }
            None => match running.next().await {
                Some(report) => drop(reports.insert(report.id.clone(), report)),
                None => return Ok(ids.iter().filter_map(|id| reports.remove(id)).collect()),
            },
        }
    }
}

impl StepReport {
    /// Whether the tool was called, and told of no failure.
    pub fn is_ok(&self) -> bool {
        self.status == Status::Ok
    }
}

async fn run(
    pool: &dyn ToolPool,
    id: String,
    call: Result<ToolCall, (Status, String)>,
) -> StepReport {
    let started = Instant::now();
    let (status, text, data) = match call {
        Err((status, why)) => (status, why, None),
        Ok(call) => match pool.call(&call).await {
            Ok(ToolReply { is_error, text, data, .. }) => {
                (if is_error { Status::Failed } else { Status::Ok }, text, data)
            }
            Err(error) => (Status::Failed, error.to_string(), None),
        },
    };
    StepReport { id, status, duration_ms: started.elapsed().as_millis(), text, data }
}

/// Each step with its id and with all that it waits for, if they can all be run.
fn ordered(steps: Vec<Step>) -> Result<Vec<(String, Step)>, String> {
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(format!("it takes from 1 to {MAX_STEPS} steps"));
    }
    let mut named: Vec<(String, Step)> = Vec::new();
    for (mut step, position) in steps.into_iter().zip(1..) {
        let id = step.id.take().unwrap_or_else(|| position.to_string());
        if named.iter().any(|(other, _)| *other == id) {
            return Err(format!("two steps have the id {id:?}"));
        }
        let arguments = step.arguments.to_string();
        let used =
            arguments.split(REFERENCE).skip(1).filter_map(|rest| rest.split(['.', '}']).next());
        step.after.extend(used.map(str::to_owned));
        named.push((id, step));
    }
    let mut possible = BTreeSet::new();
    while let Some((id, _)) = named.iter().find(|(id, step)| {
        !possible.contains(id) && step.after.iter().all(|it| possible.contains(it))
    }) {
        possible.insert(id);
    }
    match named.iter().find(|(id, _)| !possible.contains(id)) {
        Some((id, step)) => Err(format!(
            "the step {id:?} waits for {:?}, of which one is no step or waits for it in turn",
            step.after
        )),
        None => Ok(named),
    }
}

impl Step {
    fn call(mut self, reports: &Reports) -> Result<ToolCall, (Status, String)> {
        if let Some(id) = self.after.iter().find(|id| !reports[*id].is_ok()) {
            return Err((
                Status::Skipped,
                format!("It needs the step {id:?}, which did not work."),
            ));
        }
        fill(&mut self.arguments, reports)
            .map_err(|path| (Status::Failed, format!("There is no result at {path:?}.")))?;
        Ok(ToolCall::new(&self.server, &self.tool, self.arguments))
    }
}

/// A string that is one reference becomes the value itself. What is filled in is not read for references.
fn fill(value: &mut Value, reports: &Reports) -> Result<(), String> {
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill(item, reports)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| fill(field, reports)),
        Value::String(text) => {
            let mut parts = text.split(REFERENCE);
            let mut pieces = vec![Value::from(parts.next().unwrap_or_default())];
            for part in parts {
                let (path, after) = part.split_once('}').ok_or(part)?;
                pieces.extend([result_at(path, reports).ok_or(path)?, after.into()]);
            }
            *value = match &mut pieces[..] {
                [before, only, after] if *before == "" && *after == "" => only.take(),
                pieces => pieces
                    .iter()
                    .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
                    .collect::<String>()
                    .into(),
            };
            Ok(())
        }
        _ => Ok(()),
    }
}

fn result_at(path: &str, reports: &Reports) -> Option<Value> {
    match path.split_once('.') {
        Some((id, rest)) => reports
            .get(id)?
            .data
            .as_ref()?
            .pointer(&format!("/{}", rest.replace('.', "/")))
            .cloned(),
        None => Some(reports.get(path)?.text.as_str().into()),
    }
}
