//! A stand-in for text that has no skeleton.

use std::path::Path;

use crate::text::{clip, normalize};

const MAX_LINES: usize = 40;
const MAX_LINE_CHARS: usize = 200;
const MAX_BYTES: usize = 2_000;

const MARKDOWN_EXTENSIONS: &[&str] = &["md", "markdown", "mdx"];

/// Shows what a text file is about: the headings of a Markdown file with their line numbers, or
/// the first lines of any other. `path` is only looked at for its extension.
///
/// The result holds at most 40 lines and 2,000 bytes of `text`, then one line that says what was
/// left out, if anything was. It is empty only if `text` is.
///
/// ```
/// let outline = pitcrew_distiller::excerpt("README.md", "# Kiln\n\nFires pots.\n\n## Install\n");
/// assert_eq!(outline, "# Kiln (L1)\n## Install (L5)\n[… headings only: 2 of 5 lines shown]\n");
/// ```
pub fn excerpt(path: impl AsRef<Path>, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = normalize(text);
    if text.trim().is_empty() {
        return "[only white space]\n".to_owned();
    }
    let is_markdown = path.as_ref().extension().is_some_and(|extension| {
        MARKDOWN_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    });
    is_markdown.then(|| outline(&text)).flatten().unwrap_or_else(|| head(&text))
}

fn head(text: &str) -> String {
    let (shown, count) = fill(text.lines().map(|line| clip(line, MAX_LINE_CHARS)));
    let total = text.lines().count();
    let clipped = text.lines().take(count).any(|line| clip(line, MAX_LINE_CHARS) != line);
    match (count < total, clipped) {
        (false, false) => shown,
        (true, false) => format!("{shown}[… first {count} of {total} lines shown]\n"),
        (_, true) => format!(
            "{shown}[… first {count} of {total} lines shown, cut at {MAX_LINE_CHARS} characters]\n"
        ),
    }
}

fn outline(text: &str) -> Option<String> {
    let headings = headings(text);
    let (shown, count) = fill(headings.iter().map(|Heading { level, title, line }| {
        format!("{} {} (L{line})", "#".repeat(*level), clip(title, MAX_LINE_CHARS))
    }));
    let all = headings.len();
    let lines = text.lines().count();
    match count {
        0 => None,
        _ if count < all => {
            Some(format!("{shown}[… first {count} of {all} headings shown, from {lines} lines]\n"))
        }
        _ => Some(format!("{shown}[… headings only: {count} of {lines} lines shown]\n")),
    }
}

/// As many lines as fit, and their number.
fn fill(lines: impl Iterator<Item = impl AsRef<str>>) -> (String, usize) {
    let mut shown = String::new();
    let mut count = 0;
    for line in lines.take(MAX_LINES) {
        if shown.len() + line.as_ref().len() >= MAX_BYTES {
            break;
        }
        shown.extend([line.as_ref(), "\n"]);
        count += 1;
    }
    (shown, count)
}

struct Heading<'t> {
    level: usize,
    title: &'t str,
    line: usize,
}

/// The `#` and underlined headings outside front matter and code.
fn headings(text: &str) -> Vec<Heading<'_>> {
    let mut headings = Vec::new();
    let mut open_fence: Option<&str> = None;
    let mut previous_prose = None;
    for (line, raw) in (1..).zip(text.lines()).skip(front_matter_lines(text)) {
        let content = raw.trim();
        let (run, rest) = split_leading_run(content);
        let above = previous_prose.take();
        if let Some(fence) = open_fence {
            if run.starts_with(fence) && rest.is_empty() {
                open_fence = None;
            }
        } else if run.starts_with("```") && !rest.contains('`') || run.starts_with("~~~") {
            open_fence = Some(run);
        } else if content.is_empty() || raw.starts_with("    ") || raw.starts_with('\t') {
            continue;
        } else if run.starts_with('#') && run.len() <= 6 && rest.starts_with([' ', '\t']) {
            headings.push(Heading { level: run.len(), title: rest.trim_start(), line });
        } else if run.starts_with(['=', '-']) && rest.is_empty() {
            let level = if run.starts_with('=') { 1 } else { 2 };
            headings.extend(above.map(|title| Heading { level, title, line: line - 1 }));
        } else if !content.starts_with(['-', '*', '>', '|', '<']) {
            previous_prose = Some(content);
        }
    }
    headings
}

/// Splits `line` after the repeats of its first character.
fn split_leading_run(line: &str) -> (&str, &str) {
    let rest = line.chars().next().map_or(line, |first| line.trim_start_matches(first));
    line.split_at(line.len() - rest.len())
}

fn front_matter_lines(text: &str) -> usize {
    let end = text.strip_prefix("---\n").and_then(|rest| rest.lines().position(|l| l == "---"));
    end.map_or(0, |index| index + 2)
}
