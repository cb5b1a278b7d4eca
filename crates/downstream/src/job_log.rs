//! The part of a CI job's log that says why it failed.

use pitcrew_agent_core::secret;

use crate::rest::Api;

/// A fix plan has no room for more.
pub(crate) const MAX_LOGS: usize = 5;
const MAX_LINES: usize = 60;
const MAX_LINE_CHARS: usize = 300;

/// The end of the log at `path`. There is none if it has expired or is too large.
pub(crate) async fn read(api: &Api, path: &str) -> Option<String> {
    let log = api.text(path, "text/plain").await.ok()?;
    // A terminal shows only what follows a line's last carriage return. That hides GitLab's marks for
    // sections too.
    let shown = |line: &str| {
        let line = line.trim_end().rsplit('\r').next().unwrap_or_default();
        anstream::adapter::strip_str(line)
            .to_string()
            .chars()
            .take(MAX_LINE_CHARS)
            .collect::<String>()
    };
    let lines = log.lines().rev().map(shown).filter(|line| !line.trim().is_empty());
    let mut lines = Vec::from_iter(lines.take(MAX_LINES));
    lines.reverse();
    Some(secret::redact(&lines.join("\n")).into_owned())
}
