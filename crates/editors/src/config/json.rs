//! Edits config files in JSON, with or without comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::{Format, NAME, with_options};
use crate::install::our_hook;

const HOOKS: &str = "hooks";

/// Our entries in one file.
#[derive(Default)]
pub(crate) struct Json {
    /// The object that holds the servers, and ours.
    server: Option<(&'static str, Value)>,
    /// Our hook for each event.
    hooks: Vec<(&'static str, Value)>,
    /// The path to a list, and a word that it must hold.
    listed: Option<(&'static [&'static str], &'static str)>,
    version: Option<u32>,
}

impl Json {
    pub(crate) fn with_server(self, under: &'static str, server: Value) -> Self {
        Self { server: Some((under, server)), ..self }
    }

    pub(crate) fn with_hook(mut self, event: &'static str, hook: Value) -> Self {
        self.hooks.push((event, hook));
        self
    }

    pub(crate) fn with_listed(self, path: &'static [&'static str], word: &'static str) -> Self {
        Self { listed: Some((path, word)), ..self }
    }

    /// Adds a `version`, for a file that the editor ignores without one.
    pub(crate) fn with_version(self, version: u32) -> Self {
        Self { version: Some(version), ..self }
    }
}

impl Format for Json {
    fn put(&self, text: &str) -> Result<String, String> {
        let (root, top) = parse(text)?;
        if let Some(version) = self.version.filter(|_| top.get("version").is_none()) {
            top.append("version", input(&version.into()));
        }
        if let Some((under, server)) = &self.server {
            merge(&object(&object(&top, under)?, NAME)?, server)?;
        }
        for (event, hook) in &self.hooks {
            let list = object(&top, HOOKS)?.array_value_or_create(event);
            let list = list.ok_or_else(|| format!("`{HOOKS}.{event}` is no list"))?;
            match ours(&list).pop() {
                Some((entry, group)) => {
                    merge(&entry, hook.pointer("/hooks/0").unwrap_or(hook))?;
                    if let Some(matcher) = hook.get("matcher").filter(|_| !is_shared(&group)) {
                        merge(&group, &json!({"matcher": matcher}))?;
                    }
                }
                None => drop(list.append(input(hook))),
            }
        }
        if let Some(([above @ .., name], word)) = self.listed {
            let list = above
                .iter()
                .try_fold(top, |parent, name| object(&parent, name))?
                .array_value_or_create(name);
            let list = list.ok_or_else(|| format!("`{name}` is no list"))?;
            if find(&list, word).is_none() {
                list.append(word.into());
            }
        }
        Ok(root.to_string())
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        let (root, top) = parse(text)?;
        let untouched = root.to_string();
        if let Some((under, _)) = &self.server
            && let Some(server) = top.object_value(under).and_then(|it| it.get(NAME))
        {
            server.remove();
            prune(&top, under);
        }
        for (event, _) in &self.hooks {
            let Some(hooks) = top.object_value(HOOKS) else { break };
            for (entry, group) in hooks.array_value(event).iter().flat_map(ours) {
                if is_shared(&group) {
                    entry.remove()
                } else {
                    group.remove()
                }
                prune(&hooks, event);
                prune(&top, HOOKS);
            }
        }
        if let Some((path, word)) = self.listed {
            unlist(&top, path, word);
        }
        let version = top.get("version").filter(|_| self.version.is_some());
        Ok(match root.to_string() {
            rest if rest == untouched => text.to_owned(),
            rest if top.properties().len() == usize::from(version.is_some())
                && !rest.contains('/') =>
            {
                String::new()
            }
            rest => rest,
        })
    }

    fn server(&self, text: &str) -> Result<Option<Value>, String> {
        let (_root, top) = parse(text)?;
        Ok(self
            .server
            .as_ref()
            .and_then(|(under, _)| top.object_value(under)?.get(NAME)?.to_serde_value()))
    }

    fn hooks(&self, text: &str) -> Result<Vec<Option<Vec<String>>>, String> {
        let (_root, top) = parse(text)?;
        let found = |event| words(&ours(&top.object_value(HOOKS)?.array_value(event)?).pop()?.0);
        Ok(self.hooks.iter().map(|(event, _)| found(event)).collect())
    }
}

/// Parses `text`. The root is returned too, because it must outlive the nodes below it.
fn parse(text: &str) -> Result<(CstRootNode, CstObject), String> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| error.to_string())?;
    let top = root.object_value_or_create().ok_or("it holds no object")?;
    Ok((root, top))
}

fn object(parent: &CstObject, name: &str) -> Result<CstObject, String> {
    parent.object_value_or_create(name).ok_or_else(|| format!("`{name}` is no object"))
}

/// What the user has added to an entry stays, and so do their own arguments after `serve`.
fn merge(entry: &CstObject, wanted: &Value) -> Result<(), String> {
    for (name, value) in wanted.as_object().into_iter().flatten() {
        match entry.get(name).map(|member| (member.to_serde_value().unwrap_or_default(), member)) {
            None => drop(entry.append(name, input(value))),
            Some((old, _)) if old == *value || value.is_array() && old[0] == value[0] => {}
            Some(_) if value.is_object() => merge(&object(entry, name)?, value)?,
            Some((Value::Array(old), member)) if name == "args" => {
                member.set_value(input(
                    &with_options(value, old.iter().filter_map(Value::as_str)).into(),
                ));
            }
            Some((_, member)) => member.set_value(input(value)),
        }
    }
    Ok(())
}

fn is_shared(group: &CstObject) -> bool {
    group.array_value(HOOKS).is_some_and(|it| it.elements().len() > 1)
}

/// Each object with a command of ours, and the element of `list` that is it or holds it.
fn ours(list: &CstArray) -> Vec<(CstObject, CstObject)> {
    let objects =
        |list: &CstArray| Vec::from_iter(list.elements().iter().filter_map(CstNode::as_object));
    let entries = objects(list).into_iter().flat_map(|group| {
        let entries =
            group.array_value(HOOKS).map_or_else(|| vec![group.clone()], |it| objects(&it));
        entries.into_iter().map(move |entry| (entry, group.clone()))
    });
    entries.filter(|(entry, _)| words(entry).is_some()).collect()
}

fn words(entry: &CstObject) -> Option<Vec<String>> {
    our_hook(entry.get("command")?.to_serde_value()?.as_str()?)
}

fn find(list: &CstArray, word: &str) -> Option<CstNode> {
    list.elements().into_iter().find(|it| it.to_serde_value().is_some_and(|it| it == word))
}

fn unlist(parent: &CstObject, path: &[&str], word: &str) -> Option<()> {
    match path {
        [name] => find(&parent.array_value(name)?, word)?.remove(),
        _ => unlist(&parent.object_value(path[0])?, &path[1..], word)?,
    }
    prune(parent, path[0]);
    Some(())
}

/// Takes out a list or an object that holds nothing any more, not even a comment.
fn prune(parent: &CstObject, name: &str) {
    let is_bare =
        |value: CstNode| value.to_string().trim_matches(['{', '}', '[', ']']).trim().is_empty();
    if let Some(member) = parent.get(name).filter(|it| it.value().is_some_and(is_bare)) {
        member.remove();
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            // `command` reads best before its `args`, and `matcher` before its `hooks`.
            let mut members =
                Vec::from_iter(members.iter().map(|(name, it)| (name.clone(), input(it))));
            members.sort_by_key(|(_, it)| !matches!(it, CstInputValue::String(_)));
            CstInputValue::Object(members)
        }
    }
}
