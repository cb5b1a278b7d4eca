//! Reads the INI files of Python's tools.

use std::collections::BTreeMap;

/// Each section's keys. A value keeps one line for each line that it had, without comments.
pub(super) type Ini = BTreeMap<String, BTreeMap<String, String>>;

pub(super) fn parse(text: &str) -> Ini {
    let mut ini = Ini::new();
    let mut section = String::new();
    let mut key = String::new();
    for line in text.replace("\\\n", " ").lines() {
        let content = line.split(" #").next().unwrap_or_default().trim();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        let value = if line.starts_with([' ', '\t']) && !key.is_empty() {
            content
        } else if let Some(name) = content.strip_prefix('[') {
            name.trim_end_matches(']').clone_into(&mut section);
            key.clear();
            ini.entry(section.clone()).or_default();
            continue;
        } else if let Some((name, value)) = content.split_once(['=', ':']) {
            name.trim().clone_into(&mut key);
            value.trim()
        } else {
            continue;
        };
        let lines = ini.entry(section.clone()).or_default().entry(key.clone()).or_default();
        if !value.is_empty() {
            lines.push_str(value);
            lines.push('\n');
        }
    }
    ini
}
