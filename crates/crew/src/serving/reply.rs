//! Cuts a reply to the size that every editor takes.

use std::cmp::Reverse;

use pitcrew_agent_core::{budget, secret, text};
use serde::Serialize;
use serde_json::{Value, json};

/// The smallest limit that an editor puts on a tool's reply.
const MAX_CHARS: usize = 8000;
const MAX_LAST_LINE_CHARS: usize = 1000;
/// No shorter text is cut, so that paths and ids stay whole.
const LEAST_CUT_BYTES: usize = 400;

/// `reply` with no credential, in at most 8,000 characters. A longer one keeps its start and its
/// last line, which names the next step, and says how to get the `rest`.
pub fn bounded(reply: &str, rest: &str) -> String {
    let reply = secret::redact(reply);
    let length = reply.chars().count();
    if length <= MAX_CHARS {
        return reply.into_owned();
    }
    let last = text::clip(reply.lines().next_back().unwrap_or_default(), MAX_LAST_LINE_CHARS);
    let end = format!("[Cut to fit, from {length} characters. {rest}]\n{last}");
    let start = budget::first_lines(&reply, MAX_CHARS.saturating_sub(end.chars().count()));
    format!("{start}{end}")
}

/// The same for a reply that must stay a JSON object. Its largest fields are shortened, and `cut`
/// gives the full number of items or characters of each.
pub fn bounded_json(reply: &impl Serialize) -> String {
    let mut reply = json!(reply);
    redact(&mut reply);
    let mut cut = json!({});
    while reply.to_string().chars().count() > MAX_CHARS {
        let fields = reply.as_object_mut().into_iter().flatten();
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_cached_key(|(_, field)| Reverse(field.to_string().len()));
        let shortened = fields.into_iter().find_map(|(name, field)| Some((name, shorten(field)?)));
        let Some((name, length)) = shortened else { break };
        if cut[name].is_null() {
            cut[name] = length.into();
        }
        reply["cut"] = cut.clone();
    }
    reply.to_string()
}

fn redact(value: &mut Value) {
    match value {
        Value::String(text) => *text = secret::redact_certain(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(redact),
        Value::Object(fields) => fields.values_mut().for_each(redact),
        _ => {}
    }
}

/// Takes a quarter out of `value` or of a part of it, and gives the length that this had.
fn shorten(value: &mut Value) -> Option<usize> {
    match value {
        Value::String(text) if text.len() > LEAST_CUT_BYTES => {
            let length = text.chars().count();
            let [from, to] =
                [2, 3].map(|quarters| text.floor_char_boundary(text.len() * quarters / 4));
            text.replace_range(from..to, "[…]");
            Some(length)
        }
        Value::Array(items) => {
            let length = items.len();
            let inside = items.iter_mut().filter_map(shorten).count();
            if inside == 0 {
                items.truncate((length * 3 / 4).max(1));
            }
            (inside > 0 || length > 1).then_some(length)
        }
        Value::Object(fields) => fields.values_mut().filter_map(shorten).max(),
        _ => None,
    }
}
