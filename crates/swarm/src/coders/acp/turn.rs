//! Follows an agent's work on one prompt: answers its requests for permission, and fills the report.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, PermissionOptionKind, RequestPermissionOutcome,
    RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate,
    StopReason, ToolCall, ToolCallContent, ToolCallId, ToolCallUpdate, ToolKind,
};
use pitcrew_agent_core::{secret, text};
use pitcrew_editors::{Action, Answer};
use serde_json::{Map, Value};

use super::connection::Message;
use crate::permissions::{Permissions, ToolUse};
use crate::{Ending, Environment, Report, Task};

pub(super) struct Turn<'a> {
    task: &'a Task<'a>,
    permissions: Permissions<'a>,
    /// All that is known of each call. A request for permission may tell only what is new.
    calls: HashMap<ToolCallId, ToolCall>,
    report: Report,
}

impl<'a> Turn<'a> {
    pub(super) fn new(task: &'a Task<'a>, environment: &'a dyn Environment) -> Self {
        let mut permissions = Permissions::new(task.agent, environment);
        permissions.limit = task.agent.max_turns;
        Self { task, permissions, calls: HashMap::new(), report: Report::default() }
    }

    pub(super) fn take(&mut self, message: Message) {
        match message {
            Message::Update(update) => self.note(*update),
            // An agent that has gone needs no answer.
            Message::Permission(request, responder) => {
                drop(responder.respond(self.answer(*request)))
            }
        }
    }

    /// The protocol has no limit on turns, so each tool call counts as one.
    pub(super) fn is_over_limit(&self) -> bool {
        self.calls.len() > self.task.agent.max_turns as usize
    }

    /// The report of a turn that the agent has ended for `reason`, or else that we have ended.
    pub(super) fn end(self, reason: Option<StopReason>) -> Report {
        let (task, is_over_limit) = (self.task, self.is_over_limit());
        let mut report = self.into_report();
        match reason {
            Some(StopReason::EndTurn) => report.ending = Ending::Answered,
            Some(StopReason::MaxTurnRequests) => {
                report.end(Ending::TurnLimit, "It reached its own limit on turns. Ask for less.")
            }
            Some(StopReason::MaxTokens) => report.end(
                Ending::Failed,
                "Its answer was cut off at its limit on tokens. Ask for less.",
            ),
            Some(StopReason::Refusal) => report.end(Ending::Failed, "The model refused the task."),
            Some(_) => report.end(Ending::Failed, "It gave the task up before it was done."),
            None if is_over_limit => report.run_out_of_turns(task),
            None => report.run_out_of_time(task),
        }
        report
    }

    pub(super) fn fail(self, explanation: String) -> Report {
        Report { ending: Ending::Failed, answer: explanation, ..self.into_report() }
    }

    fn into_report(self) -> Report {
        Report {
            turns: self.calls.len() as u32 + 1,
            denied: self.permissions.denied,
            ..self.report
        }
    }

    fn note(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(ContentChunk {
                content: ContentBlock::Text(said),
                ..
            }) => {
                self.report.answer += &said.text;
            }
            SessionUpdate::ToolCall(call) => drop(self.learn(call.into())),
            SessionUpdate::ToolCallUpdate(update) => drop(self.learn(update)),
            SessionUpdate::UsageUpdate(usage) => {
                let dollars =
                    usage.cost.filter(|cost| cost.currency == "USD").map(|cost| cost.amount);
                self.report.cost_usd = dollars.or(self.report.cost_usd);
            }
            _ => {}
        }
    }

    fn learn(&mut self, ToolCallUpdate { tool_call_id, fields, .. }: ToolCallUpdate) -> ToolCall {
        let call = self.calls.entry(tool_call_id.clone()).or_insert_with(|| {
            // What the model says before a tool call is not part of its answer.
            self.report.answer.clear();
            ToolCall::new(tool_call_id, "")
        });
        call.update(fields);
        call.clone()
    }

    /// Only this one call is ever allowed, so that the agent has to ask about the next.
    fn answer(&mut self, request: RequestPermissionRequest) -> RequestPermissionResponse {
        let call = self.learn(request.tool_call);
        let input = call.raw_input.as_ref().unwrap_or(&Value::Null);
        let folder = ["cwd", "workdir", "directory", "dir_path"]
            .iter()
            .find_map(|name| input[name].as_str());
        let folder = folder.map(Path::new);
        let answer = match meaning(&call, input) {
            Some((tool, action)) => {
                self.permissions.answer(ToolUse { tool, action: &action, folder })
            }
            None => {
                let title =
                    text::clip(&text::one_line(&secret::redact(&call.title)), 160).into_owned();
                self.permissions.deny_unknown(format!("{title}, whose effect is not known"))
            }
        };
        let wanted = match answer {
            Answer::Allow => PermissionOptionKind::AllowOnce,
            _ => PermissionOptionKind::RejectOnce,
        };
        let chosen = request.options.into_iter().find(|option| option.kind == wanted);
        RequestPermissionResponse::new(chosen.map_or(
            RequestPermissionOutcome::Cancelled,
            |option| {
                RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
            },
        ))
    }
}

/// Claude Code's name for the tool of `call`, and what it would do, if that can be told.
fn meaning(call: &ToolCall, input: &Value) -> Option<(&'static str, Action)> {
    Some(match call.kind {
        ToolKind::Execute => ("Bash", Action::Run(vec![command(call, input)?])),
        ToolKind::Edit | ToolKind::Delete | ToolKind::Move => {
            let paths = Some(written_paths(call, input)).filter(|paths| !paths.is_empty())?;
            ("Edit", Action::Write(paths))
        }
        ToolKind::Read | ToolKind::Search | ToolKind::Think => ("Read", Action::Other),
        ToolKind::Fetch => ("WebFetch", Action::Other),
        _ => return None,
    })
}

/// An agent that does not give its input has the command as its title, which a person would judge.
fn command(call: &ToolCall, input: &Value) -> Option<String> {
    if input.as_object().is_none_or(Map::is_empty) {
        return Some(call.title.clone()).filter(|title| !title.trim().is_empty());
    }
    let quoted = |words: &Value| {
        let words: Vec<&str> =
            words.as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
        shlex::try_join(words).ok()
    };
    let given = input.get("command").or(input.get("cmd"))?;
    let line = given.as_str().map(str::to_owned).or_else(|| quoted(given))?;
    match &input["args"] {
        Value::Null => Some(line),
        arguments => Some(format!("{line} {}", quoted(arguments)?)),
    }
}

fn written_paths(call: &ToolCall, input: &Value) -> Vec<PathBuf> {
    let diffs = call.content.iter().filter_map(|content| match content {
        ToolCallContent::Diff(diff) => Some(diff.path.clone()),
        _ => None,
    });
    let named =
        ["file_path", "path"].iter().filter_map(|name| input[name].as_str().map(PathBuf::from));
    let located = call.locations.iter().map(|it| it.path.clone());
    let mut paths = Vec::from_iter(located.chain(diffs).chain(named));
    paths.sort();
    paths.dedup();
    paths
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_whole_command_is_judged_and_a_title_only_where_there_is_no_input() {
        let call = ToolCall::new("1", "ls");
        for (input, wanted) in [
            (json!({"command": "git", "args": ["push", "a b"]}), Some("git push 'a b'")),
            (json!({"command": ["git", "push"]}), Some("git push")),
            (json!({"script": "git push"}), None),
            (Value::Null, Some("ls")),
        ] {
            assert_eq!(command(&call, &input).as_deref(), wanted);
        }
    }
}
