//! What an action says about the ticket that it belongs to.

use std::path::PathBuf;

use pitcrew_agent_core::TicketKey;
use pitcrew_editors::Action;
use serde_json::Value;

use crate::usecases::work::request::WorkRequest;

/// The tools that may make a sandbox.
const STARTERS: &[&str] =
    &["do", "agent_developer", "agent_refactor", "run_squad", "matrix_plan_batch"];

/// The project's path and the request, if `action` starts work on a ticket.
pub(super) fn work_request(action: &Action) -> Option<(String, WorkRequest)> {
    let text = |value: &Value| match value {
        Value::Number(number) => Some(number.to_string()),
        other => other.as_str().map(str::to_owned),
    };
    match action {
        Action::Call(tool, arguments)
            if STARTERS.contains(&tool.as_str()) && arguments["dry_run"] != true =>
        {
            let request = WorkRequest {
                ticket: text(&arguments["ticket"]),
                text: text(&arguments["text"]),
                ..WorkRequest::default()
            };
            Some((text(&arguments["project_path"]).unwrap_or_default(), request))
        }
        Action::Run(lines) => commands(lines).find_map(|words| {
            let at =
                words.iter().position(|it| it == "do").filter(|_| words[0].ends_with("pitcrew"))?;
            let is_idle =
                words.iter().any(|it| ["--dry-run", "--help", "-h", "help"].contains(&it.as_str()));
            let ticket =
                words[at + 1..].iter().find(|it| it.parse::<TicketKey>().is_ok() && !is_idle)?;
            let project = words.iter().skip_while(|it| *it != "--project").nth(1).cloned();
            Some((
                project.unwrap_or_default(),
                WorkRequest { ticket: Some(ticket.clone()), ..WorkRequest::default() },
            ))
        }),
        _ => None,
    }
}

/// The files that `action` writes, or the folders that it moves into.
pub(super) fn places(action: &Action) -> Vec<PathBuf> {
    let entered = |words: Vec<String>| {
        let pair =
            words.windows(2).find(|it| ["cd", "pushd", "-C", "--prefix"].contains(&it[0].as_str()));
        pair.map(|it| PathBuf::from(&it[1]))
    };
    match action {
        Action::Write(paths) => paths.clone(),
        Action::Run(lines) => commands(lines).filter_map(entered).collect(),
        _ => Vec::new(),
    }
}

fn commands(lines: &[String]) -> impl Iterator<Item = Vec<String>> {
    lines.iter().flat_map(|line| pitcrew_policy::simple_commands(line))
}
