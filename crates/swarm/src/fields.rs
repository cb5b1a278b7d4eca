//! Reads an agent's front matter as people write it, which is often not quite YAML.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::AgentFileError;

/// Each field that pitcrew knows, with its other spellings.
const KNOWN: &[(&str, &[&str])] = &[
    ("toolName", &[]),
    ("name", &[]),
    ("description", &[]),
    ("maxTurns", &[]),
    ("appendToSystemPrompt", &[]),
    ("permissionMode", &[]),
    ("cwd", &[]),
    ("tools", &["allowedtools"]),
    ("disallowedTools", &[]),
    ("model", &[]),
    ("runner", &[]),
    // The rest are Claude Code's. They are listed so that such a line ends a description above it.
    ("color", &[]),
    ("background", &[]),
    ("effort", &[]),
    ("hooks", &[]),
    ("isolation", &[]),
    ("mcpServers", &[]),
    ("memory", &[]),
    ("skills", &[]),
];

/// The fields of one file. Known ones are under their usual spelling, and others as written.
pub(crate) struct Fields(BTreeMap<String, Value>);

impl Fields {
    pub(crate) fn parse(text: &str) -> Result<Self, AgentFileError> {
        let strict = serde_saphyr::from_str::<BTreeMap<String, Value>>(text);
        let mut fields = BTreeMap::new();
        for (name, value) in
            strict.map_or_else(|_| parse_leniently(text), |it| Ok(Vec::from_iter(it)))?
        {
            let name = known(&name).map_or(name, str::to_owned);
            if fields.insert(name.clone(), value).is_some() {
                return Err(AgentFileError::new(&name, "is there twice. Keep one."));
            }
        }
        // A malformed `tools` line would be read as part of the field above it, and the agent would
        // then get every tool.
        match text.lines().filter_map(list_meant_by).find(|list| !fields.contains_key(*list)) {
            Some(list) => Err(AgentFileError::new(
                list,
                format!("cannot be read. Start its line with `{list}:`."),
            )),
            None => Ok(Self(fields)),
        }
    }

    /// Removes the field `name` and returns it. A field with no value is `Null`.
    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        self.0.remove(name)
    }

    pub(crate) fn text(&mut self, name: &str) -> Result<Option<String>, AgentFileError> {
        match self.take(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => {
                Ok(Some(text.trim().to_owned()).filter(|it| !it.is_empty()))
            }
            Some(plain @ (Value::Number(_) | Value::Bool(_))) => Ok(Some(plain.to_string())),
            Some(_) => Err(AgentFileError::new(name, "is not text. Put it in quotes.")),
        }
    }

    /// The names of the fields that nobody has taken.
    pub(crate) fn rest(self) -> impl Iterator<Item = String> {
        self.0.into_keys()
    }
}

fn known(name: &str) -> Option<&'static str> {
    let name = name.replace(['_', '-'], "").to_lowercase();
    KNOWN
        .iter()
        .find(|(own, others)| own.eq_ignore_ascii_case(&name) || others.contains(&name.as_str()))
        .map(|(own, _)| *own)
}

/// The name of the tool list that `line` seems to start, however badly it is written.
fn list_meant_by(line: &str) -> Option<&'static str> {
    let line = line.trim_start_matches([' ', '\t', '"', '\'']);
    let (name, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic() && !"_-".contains(c))?);
    let is_a_value = rest
        .trim_start_matches([' ', '"', '\''])
        .starts_with(|c: char| c.is_uppercase() || ":=[".contains(c));
    known(name).filter(|it| is_a_value && ["tools", "disallowedTools"].contains(it))
}

/// Parses each field on its own, so that a description which is not YAML spoils no other field.
/// Descriptions often have a colon in them, or examples below them.
fn parse_leniently(text: &str) -> Result<Vec<(String, Value)>, AgentFileError> {
    let mut sections: Vec<(&str, String)> = Vec::new();
    for line in text.lines() {
        let is_in_prose =
            sections.last().is_some_and(|(name, _)| known(name) == Some("description"));
        let opens = |name: &&str| {
            let is_word = !name.is_empty()
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            is_word
                && (!is_in_prose || known(name).is_some() || name.to_lowercase().contains("tool"))
        };
        match (
            line.split_once(':').map(|(name, rest)| (name.trim_end(), rest)),
            sections.last_mut(),
        ) {
            (Some((name, rest)), _) if opens(&name) => sections.push((name, rest.to_owned())),
            (_, Some((_, value))) => value.extend(["\n", line]),
            (_, None) => {}
        }
    }
    let read = |(name, raw): (&str, String)| {
        let alone = serde_saphyr::from_str::<BTreeMap<String, Value>>(&format!(
            "it: {}",
            raw.trim_start_matches([' ', '\t'])
        ));
        match (
            alone.ok().filter(|it| it.len() == 1).and_then(|mut it| it.remove("it")),
            known(name),
        ) {
            (Some(value), _) => Ok((name.to_owned(), value)),
            (None, Some(list @ ("tools" | "disallowedTools"))) => {
                Err(AgentFileError::new(list, "cannot be read. Write it like `Read, Grep`."))
            }
            (None, _) => Ok((name.to_owned(), raw.trim().into())),
        }
    };
    sections.into_iter().map(read).collect()
}
