//! Which tools an agent may use, in Claude Code's names.

use serde::Serialize;
use serde_json::Value;

use crate::AgentFileError;

/// Pairs of names that Claude Code takes for the same tool.
const RENAMED: &[(&str, &str)] = &[("Agent", "Task")];
/// Tools that Claude Code has retired, each with its successor. Allowing a retired tool allows the
/// successor. Denying one denies nothing.
const RETIRED: &[(&str, &str)] = &[("MultiEdit", "Edit"), ("LS", "Glob")];
/// The built-in tools, spelt exactly, because Claude Code's names are case-sensitive.
const USUAL: &[&str] = &[
    "Agent",
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "LS",
    "MultiEdit",
    "NotebookEdit",
    "Read",
    "Skill",
    "Task",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
    "Write",
];

/// The lists `tools` and `disallowedTools` of an agent.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Tools {
    /// The tools that are allowed. With no list, all are.
    #[serde(rename = "tools")]
    pub(crate) only: Option<Vec<String>>,
    #[serde(rename = "disallowed_tools")]
    pub(crate) never: Vec<String>,
}

impl Tools {
    pub(crate) fn read(only: Option<Value>, never: Option<Value>) -> Result<Self, AgentFileError> {
        let mut only = only
            .map(|it| list("tools", &it))
            .transpose()?
            .filter(|names| !names.iter().any(|it| it == "*"));
        for (old, new) in RETIRED {
            if let Some(names) = only
                .as_mut()
                .filter(|it| it.contains(&old.to_string()) && !it.contains(&new.to_string()))
            {
                names.push((*new).to_owned());
            }
        }
        let never = never.map_or(Ok(Vec::new()), |it| list("disallowedTools", &it))?;
        let meant = |name: &str| {
            USUAL
                .iter()
                .find(|it| strsim::osa_distance(it, name) == 1)
                .filter(|_| !USUAL.contains(&name))
        };
        match never.iter().find_map(|entry| Some((entry, meant(without_pattern(entry))?))) {
            Some((entry, tool)) => Err(AgentFileError::new(
                "disallowedTools",
                format!("has {entry}, which denies nothing. Write {tool}."),
            )),
            None => Ok(Self { only, never }),
        }
    }

    /// Whether `tool` may be used at all. An entry with a pattern, such as `Bash(git:*)`, covers only a part of it.
    pub(crate) fn permits(&self, tool: &str) -> bool {
        let is_listed =
            |names: &Vec<String>| names.iter().any(|it| is_same(without_pattern(it), tool));
        self.only.as_ref().is_none_or(is_listed) && !self.never.iter().any(|it| is_same(it, tool))
    }

    /// Whether `tool` is allowed only for the calls that fit a pattern.
    pub(crate) fn narrows(&self, tool: &str) -> bool {
        self.only.as_ref().is_some_and(|names| !names.iter().any(|it| is_same(it, tool)))
    }

    /// The name of the first list that has an entry with a pattern.
    pub(crate) fn with_pattern(&self) -> Option<&'static str> {
        let has_one = |names: &[String]| names.iter().any(|it| it.contains('('));
        let only = has_one(self.only.as_deref().unwrap_or_default()).then_some("tools");
        only.or(has_one(&self.never).then_some("disallowedTools"))
    }

    /// The name of the list that keeps `tool` from being used.
    pub(crate) fn field_that_bars(&self, tool: &str) -> &'static str {
        if self.never.iter().any(|it| is_same(it, tool)) { "disallowedTools" } else { "tools" }
    }
}

pub(crate) fn without_pattern(entry: &str) -> &str {
    entry.split('(').next().unwrap_or(entry)
}

fn is_same<'a>(one: &'a str, other: &'a str) -> bool {
    let usual =
        |name: &'a str| RENAMED.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new);
    usual(one).eq_ignore_ascii_case(usual(other))
}

fn in_usual_case(entry: &str) -> String {
    let usual = USUAL.iter().find(|it| it.eq_ignore_ascii_case(without_pattern(entry)));
    usual.map_or(entry.to_owned(), |name| entry.replacen(without_pattern(entry), name, 1))
}

/// Reads tools' names from a YAML list, or from one text with commas or blanks between them.
fn list(field: &str, value: &Value) -> Result<Vec<String>, AgentFileError> {
    let unreadable = || AgentFileError::new(field, "cannot be read. Write it like `Read, Grep`.");
    let text = match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items
            .iter()
            .map(Value::as_str)
            .collect::<Option<Vec<_>>>()
            .ok_or_else(unreadable)?
            .join(","),
        _ => return Err(unreadable()),
    };
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    let names: Vec<String> =
        text.split(is_between).filter(|it| !it.is_empty()).map(in_usual_case).collect();
    let is_name = |entry: &String| {
        without_pattern(entry).chars().all(|c| c.is_alphanumeric() || "_-.*/:".contains(c))
            && entry.contains('(') == entry.ends_with(')')
    };
    if names.iter().all(is_name) { Ok(names) } else { Err(unreadable()) }
}
