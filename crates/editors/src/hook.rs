//! The terms that every editor's hooks are put into.

use std::path::PathBuf;

use serde_json::Value;

/// One editor's way of talking to a hook.
pub trait Dialect: Send + Sync {
    /// What `payload` asks about.
    fn read(&self, payload: &Value) -> Result<Event, Unreadable>;

    /// What to print for `answer`, with the exit code 0.
    fn answer(&self, answer: &Answer) -> Value;

    /// The same as [`read`](Self::read), from a hook's input.
    fn event(&self, input: &str) -> Result<Event, Unreadable> {
        let payload = serde_json::from_str(input.trim_start_matches('\u{FEFF}'));
        self.read(&payload.map_err(|cause| Unreadable(cause.to_string()))?)
    }
}

/// Something that a model is about to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// The id of its conversation.
    pub conversation: Option<String>,
    /// Where a command or a relative path starts.
    pub folder: Option<PathBuf>,
    /// The tool, by Claude Code's name for it if it has one.
    pub tool: String,
    /// What that comes to.
    pub action: Action,
}

/// What an [`Event`] comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Shell command lines.
    Run(Vec<String>),
    /// Files that are written, moved or deleted.
    Write(Vec<PathBuf>),
    /// An MCP server's tool, by its own name, with its arguments.
    Call(String, Value),
    /// The model means to end its turn. True if a hook has sent it back already.
    Stop(bool),
    /// Reading, searching and all else.
    Other,
}

/// What a hook thinks of an [`Event`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// The editor does as it would with no hook.
    NoOpinion,
    /// It need not ask the user.
    Allow,
    /// It must. One that cannot, refuses.
    Ask(String),
    /// It must refuse.
    Deny(String),
    /// The model is not to stop yet.
    GoOn(String),
}

/// A payload that is not what its editor sends.
#[derive(Debug, thiserror::Error)]
#[error("the hook's input cannot be read: {0}")]
pub struct Unreadable(String);

impl Event {
    /// With the envelope that Claude Code, Codex and Gemini CLI share.
    pub(crate) fn new(payload: &Value, tool: &str, action: Action) -> Self {
        let text = |name: &str| payload[name].as_str();
        Self {
            conversation: text("session_id").map(str::to_owned),
            folder: text("cwd").map(PathBuf::from),
            tool: tool.to_owned(),
            action,
        }
    }

    pub(crate) fn stop(payload: &Value) -> Self {
        Self::new(payload, "", Action::Stop(payload["stop_hook_active"] == true))
    }
}

impl Action {
    pub(crate) fn run(input: &Value, name: &str) -> Result<Self, Unreadable> {
        Ok(Self::Run(vec![required(input, &[name])?.to_owned()]))
    }

    pub(crate) fn write(input: &Value, names: &[&str]) -> Result<Self, Unreadable> {
        Ok(Self::Write(vec![required(input, names)?.into()]))
    }

    /// The files of a patch in the format of `apply_patch`.
    pub(crate) fn patch(text: &str) -> Result<Self, Unreadable> {
        let path = |line: &str| {
            let line = line.trim().strip_prefix("*** ")?;
            ["Add File:", "Update File:", "Delete File:", "Move to:"]
                .iter()
                .find_map(|it| line.strip_prefix(it))
                .map(|it| it.trim().into())
        };
        match Vec::from_iter(text.lines().filter_map(path)) {
            paths if paths.is_empty() => Err(Unreadable("its patch names no file".to_owned())),
            paths => Ok(Self::Write(paths)),
        }
    }

    /// The call of a tool that is named `mcp__SERVER__TOOL`, if it is.
    pub(crate) fn of_other(tool: &str, input: &Value) -> Self {
        match tool.strip_prefix("mcp__").and_then(|it| it.split_once("__")) {
            Some((_, tool)) => Self::Call(tool.to_owned(), input.clone()),
            None => Self::Other,
        }
    }
}

/// The text in the first of `names` that `object` has.
pub(crate) fn required<'a>(object: &'a Value, names: &[&str]) -> Result<&'a str, Unreadable> {
    names
        .iter()
        .find_map(|name| object[name].as_str())
        .ok_or_else(|| Unreadable(format!("it has no `{}`", names[0])))
}

/// An "ask" in an editor that has no way to.
pub(crate) fn cannot_ask(reason: &str) -> String {
    format!("{reason} This needs a person, and a hook cannot ask one here: have the user run it.")
}
