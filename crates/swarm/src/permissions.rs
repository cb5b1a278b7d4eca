//! Decides which tool calls of a running agent are allowed, by its own fields and by the policy.

use std::path::Path;

use pitcrew_agent_core::{secret, text};
use pitcrew_editors::{Action, Answer};

use crate::{Agent, Environment, Mode};

const WEB_TOOLS: &[&str] = &["WebFetch", "WebSearch"];

/// The decisions of one run.
pub(crate) struct Permissions<'a> {
    agent: &'a Agent,
    environment: &'a dyn Environment,
    /// How many tool calls have been asked about.
    pub(crate) asked: u32,
    /// Every call after this many is denied.
    pub(crate) limit: u32,
    pub(crate) denied: Vec<String>,
}

/// A call that an agent wants to make.
#[derive(Clone, Copy)]
pub(crate) struct ToolUse<'a> {
    /// The tool, by Claude Code's name for it.
    pub(crate) tool: &'a str,
    pub(crate) action: &'a Action,
    /// Where it would take place, if not in the agent's own folder.
    pub(crate) folder: Option<&'a Path>,
}

impl<'a> Permissions<'a> {
    pub(crate) fn new(agent: &'a Agent, environment: &'a dyn Environment) -> Self {
        Self { agent, environment, asked: 0, limit: u32::MAX, denied: Vec::new() }
    }

    pub(crate) fn answer(&mut self, call: ToolUse<'_>) -> Answer {
        self.asked += 1;
        let answer = self.decide(call).unwrap_or_else(Answer::Deny);
        let is_denied = matches!(answer, Answer::Deny(_));
        self.denied.extend(is_denied.then(|| summary(call)));
        let opening = if is_denied { "Denied: " } else { "" };
        self.environment.progress(&format!("{opening}{}", summary(call)));
        answer
    }

    /// Denies a call of which it is not known what it would do.
    pub(crate) fn deny_unknown(&mut self, reason: String) -> Answer {
        self.asked += 1;
        self.denied.push(reason.clone());
        Answer::Deny(reason)
    }

    fn decide(&self, ToolUse { tool, action, folder }: ToolUse<'_>) -> Result<Answer, String> {
        let Agent { tools, mode, .. } = self.agent;
        if self.asked > self.limit {
            return Err("The agent has used all its turns.".to_owned());
        }
        if !tools.permits(tool) {
            return Err(format!(
                "The agent's `{}` leaves it no {tool}.",
                tools.field_that_bars(tool)
            ));
        }
        let needs_more = match action {
            Action::Write(_) => !mode.may_write(),
            _ => {
                WEB_TOOLS.contains(&tool)
                    && *mode != Mode::BypassPermissions
                    && tools.only.is_none()
            }
        };
        if needs_more {
            return Err(format!(
                "The agent's `permissionMode` does not allow {tool}, and nobody is here to ask."
            ));
        }
        let own = self.environment.folder();
        self.environment
            .judge(action, &folder.map_or_else(|| own.to_owned(), |it| own.join(it)))?;
        // In these cases the coding program decides, because its own rules know which commands only
        // read, and which fit a pattern.
        let is_up_to_program =
            tools.narrows(tool) || matches!(action, Action::Run(_)) && !mode.may_write();
        Ok(if is_up_to_program { Answer::NoOpinion } else { Answer::Allow })
    }
}

/// One redacted line about a tool call, for progress and for the list of denials.
fn summary(ToolUse { tool, action, .. }: ToolUse<'_>) -> String {
    let what = match action {
        Action::Run(lines) => lines.join("; "),
        Action::Write(paths) => {
            paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
        }
        _ => String::new(),
    };
    text::clip(&text::one_line(&secret::redact(&format!("{tool} {what}"))), 160).into_owned()
}
