//! What the readers of Markdown specs share: cutting lines into sections and into items.

use pitcrew_agent_core::text::{clip, one_line};
use pitcrew_agent_core::{Line, LineKind};

/// How many characters of a code block a criterion keeps. The plan shows the whole spec too.
const MAX_CODE: usize = 200;
/// These labels end a list of criteria. Any other label in it names a group of them.
const OTHER_LABELS: &[&str] =
    &["edge case", "note", "why", "independent", "out of scope", "technical", "dependencies"];

/// A heading, and the lines up to the next heading of any level.
pub(super) struct Section<'a> {
    /// It is 0 for the lines before the first heading.
    pub(super) level: u8,
    pub(super) heading: &'a str,
    pub(super) lines: &'a [Line],
}

pub(super) fn sections(lines: &[Line]) -> impl Iterator<Item = Section<'_>> {
    lines.chunk_by(|_, next| !matches!(next.kind, LineKind::Heading(_))).map(|run| {
        match run[0].kind {
            LineKind::Heading(level) => Section { level, heading: &run[0].text, lines: &run[1..] },
            _ => Section { level: 0, heading: "", lines: run },
        }
    })
}

/// The text of each top-level item, with all that is nested in it. A line that opens with a number
/// such as `2.1` or `1a.` is an item too, although Markdown sees no list there.
pub(super) fn items(lines: &[Line]) -> Vec<String> {
    let is_item = |line: &Line| match line.kind {
        LineKind::Item { .. } => line.depth == 0,
        LineKind::Paragraph | LineKind::Wrapped => line.depth == 0 && number_length(&line.text) > 0,
        _ => false,
    };
    let continues = |line: &Line| {
        !is_item(line)
            && (line.depth > 0 || matches!(line.kind, LineKind::Wrapped | LineKind::Code(_)))
    };
    let runs = lines.chunk_by(|_, next| continues(next)).filter(|run| is_item(&run[0]));
    runs.map(|run| {
        let text = join(run);
        let is_numbered = !matches!(run[0].kind, LineKind::Item { .. });
        text[if is_numbered { number_length(&text) } else { 0 }..].to_owned()
    })
    .collect()
}

/// The lines below a label such as `**Acceptance Criteria:**`. `name` is in lower case.
pub(super) fn after_label<'a>(lines: &'a [Line], name: &str) -> Option<&'a [Line]> {
    let is_named = |line: &Line| {
        let text = line.text.to_lowercase();
        text.starts_with(name) && (line.bold > 0 || text.trim_end_matches(':') == name)
    };
    let rest = &lines[lines.iter().position(is_named)? + 1..];
    let ends = |line: &Line| {
        let text = line.text.to_lowercase();
        let is_label = line.depth == 0 && line.bold > 0 && line.kind == LineKind::Paragraph;
        is_label && OTHER_LABELS.iter().any(|other| text.starts_with(other))
    };
    Some(&rest[..rest.iter().position(ends).unwrap_or(rest.len())])
}

/// `lines` as one line.
pub(super) fn join(lines: &[Line]) -> String {
    let mut joined = String::new();
    for line in lines.iter().filter(|line| !line.text.is_empty()) {
        match line.kind {
            LineKind::Code(_) => append(&mut joined, " ", &code(&line.text)),
            LineKind::Item { .. } | LineKind::Row { .. } => append(&mut joined, "; ", &line.text),
            _ => append(&mut joined, " ", &line.text),
        }
    }
    joined
}

/// Adds `more` to `text`. The `separator` is left out where `text` ends in punctuation of its own.
pub(super) fn append(text: &mut String, separator: &str, more: &str) {
    if !text.is_empty() {
        *text += if text.ends_with([':', '.', ',', ';']) { " " } else { separator };
    }
    *text += more;
}

/// A block of code as a short piece of inline code.
pub(super) fn code(block: &str) -> String {
    format!("`{}`", clip(&one_line(&block.replace('`', "'")), MAX_CODE))
}

/// The length of a leading `2.1 ` or `1a. `, or 0 if there is none.
fn number_length(text: &str) -> usize {
    let Some((number, _)) = text.split_once(' ') else { return 0 };
    let digits = number.trim_end_matches('.').trim_end_matches(|c: char| c.is_ascii_lowercase());
    let is_number = number.contains('.')
        && number.len() <= digits.len() + 2
        && digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_number { number.len() + 1 } else { 0 }
}
