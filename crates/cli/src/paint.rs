//! Colour for the words that say how things stand.

use anstyle::{AnsiColor, Style};

const GOOD: Style = AnsiColor::Green.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();

const WORDS: &[(Style, &[&str])] = &[
    (
        GOOD,
        &[
            "ok",
            "allow",
            "passed",
            "committed",
            "published",
            "done",
            "proven",
            "covered",
            "created",
            "changed",
            "removed",
            "finished",
        ],
    ),
    (
        DOUBTFUL,
        &["warning", "ask", "needs repair", "unchecked", "manual", "doubtful", "kept", "lost"],
    ),
    (
        BAD,
        &[
            "error",
            "fault",
            "deny",
            "rejected",
            "failed",
            "failing",
            "flaky",
            "hollow",
            "missing",
            "broken",
            "left alone",
        ],
    ),
    (Style::new().dimmed(), &["absent", "unchanged"]),
    (Style::new().bold(), &["next"]),
];

/// `text` with each such word painted where it is a line's label or a table's cell. Fenced text stays as it is.
pub(crate) fn paint(text: &str) -> String {
    let mut is_fenced = false;
    let line = |line: &str| {
        is_fenced ^= line.starts_with("```");
        if is_fenced || line.starts_with([' ', '\t']) {
            return line.to_owned();
        }
        let (label, rest) = line.split_at(line.find([':', '(']).unwrap_or(0));
        [label, rest].into_iter().flat_map(|it| it.split_inclusive("  ")).map(cell).collect()
    };
    text.split_inclusive('\n').map(line).collect()
}

fn cell(text: &str) -> String {
    let word = text.trim();
    match WORDS.iter().find(|(_, words)| words.iter().any(|it| it.eq_ignore_ascii_case(word))) {
        Some((style, _)) => text.replacen(word, &format!("{style}{word}{style:#}"), 1),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::paint;

    #[test]
    fn labels_and_cells_are_painted_and_prose_and_code_are_not() {
        assert_eq!(paint("Passed: all is ok"), "\x1b[32mPassed\x1b[0m: all is ok");
        assert_eq!(paint("A-1   kept  why\n"), "A-1   \x1b[33mkept\x1b[0m  why\n");
        assert_eq!(paint("```\nerror: x\n```\n"), "```\nerror: x\n```\n");
    }
}
