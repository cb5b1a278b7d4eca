use pitcrew_agent_core::{budget, secret, text};

/// The smallest limit that an editor puts on a tool's reply.
const MAX_CHARS: usize = 8000;
const MAX_LAST_LINE_CHARS: usize = 1000;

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
