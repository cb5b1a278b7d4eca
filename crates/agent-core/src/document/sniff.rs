//! Telling Markdown from wiki markup, since people paste each where the other is expected.

use std::sync::LazyLock;

use regex::Regex;

use super::{Document, LineKind};

static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
    // `## Title` is also a nested wiki item, but that one has its parent on the line above.
    let pattern = r"(?mR)(?:\A|\n\s*\n)\s*#{2,6} \S|^\s*```|\*\*[^\s*][^*\n]*\*\*|\]\([^\s)]+\)|^\s*\|? *:?-{3,}:? *\||^\s*- \[[ xX]\]|<!--";
    Regex::new(pattern).expect("the pattern is tested")
});

static WIKI: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?mR)^\s*h[1-6]\. |^\s*\|\|.*\|\|\s*$|^\s*\{(?:code|noformat|panel|quote)[:}]|\[[^\[\]|\n]+\|https?://|^# .*\r?\n#[#*]? .*\r?\n#|:\*\r?\n[#*] |^# .*\r?\n# ";
    Regex::new(pattern).expect("the pattern is tested")
});

/// How many more signs of Markdown than of wiki markup `text` has.
pub(super) fn markdown_lead(text: &str) -> isize {
    MARKDOWN.find_iter(text).count() as isize - WIKI.find_iter(text).count() as isize
}

/// Whether the prose of `document` still shows Markdown's fences, bold marks, tables or comments.
pub(super) fn holds_typed_markdown(document: &Document) -> bool {
    let is_typed = |text: &str| {
        text.starts_with("```")
            || text.starts_with('|')
            || text.contains("<!--")
            || text.contains("**")
    };
    document
        .lines
        .iter()
        .any(|line| !matches!(line.kind, LineKind::Code(_)) && is_typed(&line.text))
}
