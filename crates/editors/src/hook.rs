//! The events and answers that all editors' hooks are translated to and from.

use std::path::PathBuf;

use serde_json::Value;

/// The editors' envelopes differ only in where they keep these two.
const CONVERSATION: &[&str] =
    &["/conversation_id", "/session_id", "/sessionId", "/taskId", "/trajectory_id"];
const FOLDER: &[&str] = &["/cwd", "/workspace_roots/0", "/workspaceRoots/0", "/tool_info/cwd"];

/// One editor's way of talking to a hook.
pub trait Dialect: Send + Sync {
    /// What `payload` asks about.
    fn read(&self, payload: &Value) -> Result<Event, Unreadable>;

    /// What to print for `answer`, with the exit code 0.
    fn answer(&self, answer: &Answer) -> Value;

    /// How the hook gives `answer` to `event`. An error is a denial that the editor takes only from
    /// stderr, with the exit code 2.
    fn reply(&self, _event: &Event, answer: &Answer) -> Result<Value, String> {
        Ok(self.answer(answer))
    }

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
    /// What the tool would do.
    pub action: Action,
    can_ask: bool,
    /// Whether its envelope has the time, as VS Code's has and Claude Code's has not.
    pub(crate) has_timestamp: bool,
}

/// What the tool of an [`Event`] would do.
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
    /// The editor need not ask the user.
    Allow,
    /// The editor must ask the user. One that cannot ask refuses.
    Ask(String),
    /// The editor must refuse.
    Deny(String),
    /// The model is not to stop yet.
    GoOn(String),
}

/// A payload that is not what its editor sends.
#[derive(Debug, thiserror::Error)]
#[error("the hook's input cannot be read: {0}")]
pub struct Unreadable(pub(crate) String);

impl Event {
    /// What can still be made out of an `input` that no dialect reads: whose it is, and where.
    pub fn of_unreadable(input: &str) -> Self {
        let member = |name: &str| {
            let rest =
                input.split_once(&format!("\"{name}\""))?.1.trim_start().strip_prefix(':')?;
            Some((
                name.to_owned(),
                serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?,
            ))
        };
        let names = CONVERSATION.iter().chain(FOLDER).filter_map(|it| it.split('/').nth(1));
        Self::new(&Value::Object(names.filter_map(member).collect()), "", Action::Other)
    }

    /// The answer that leaves it to a person, or refuses it where nobody would be asked.
    pub fn ask(&self, reason: String) -> Answer {
        if self.can_ask { Answer::Ask(reason) } else { Answer::Deny(cannot_ask(&reason)) }
    }

    pub(crate) fn new(payload: &Value, tool: &str, action: Action) -> Self {
        let first = |places: &[&str]| {
            places.iter().find_map(|it| payload.pointer(it)?.as_str().filter(|it| !it.is_empty()))
        };
        Self {
            conversation: first(CONVERSATION).map(str::to_owned),
            folder: first(FOLDER).map(PathBuf::from),
            tool: tool.to_owned(),
            action,
            can_ask: true,
            has_timestamp: payload["timestamp"].is_string(),
        }
    }

    /// With the `folder` that the tool itself names.
    pub(crate) fn below(mut self, folder: Option<&str>) -> Self {
        if let Some(folder) = folder {
            self.folder.get_or_insert_default().push(folder);
        }
        self
    }

    pub(crate) fn unable_to_ask(self) -> Self {
        Self { can_ask: false, ..self }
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

    /// The call of a tool that is named `mcp__SERVER__TOOL` or `mcp_pitcrew_TOOL`, if it is.
    pub(crate) fn of_other(tool: &str, input: &Value) -> Self {
        let named = tool.strip_prefix("mcp__").and_then(|it| Some(it.split_once("__")?.1));
        match named.or(tool.strip_prefix("mcp_pitcrew_")) {
            Some(tool) => Self::Call(tool.to_owned(), input.clone()),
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

/// The reason for a denial that replaces an "ask", in an editor that cannot ask.
pub(crate) fn cannot_ask(reason: &str) -> String {
    format!("{reason} This needs a person, and a hook cannot ask one here: have the user run it.")
}

/// Some editors send an object or a list as the text of its JSON.
pub(crate) fn decoded(value: &Value) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    parsed.filter(|it| it.is_object() || it.is_array()).unwrap_or_else(|| value.clone())
}
