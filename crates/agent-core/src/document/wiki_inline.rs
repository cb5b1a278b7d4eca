//! What stands inside a line of Jira's wiki markup.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::LineKind;
use super::builder::{Builder, Style};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
          \{\{(?<code>(?:[^{}]|\{[^{}]*\})*?)\}\}
        | \[(?<label>[^\[\]|]*)\|(?<url>[^\[\]|\s]+)(?:\|[^\[\]]*)?\]
        | \[(?<bare>(?:https?://|\^)[^\[\]|]+)\]
        | \[~(?:accountid:)?(?<user>[^\[\]]+)\]
        | !(?<image>[^\s!|][^!|]*\.(?i:png|jpe?g|gif|svg|webp))(?:\|[^!]*)?!
        | (?<dropped>\{(?:color|anchor)(?::[^{}]*)?\})
        | (?<newline>\\\\)
        | \\(?<escaped>[[:punct:]])
        | https?://[^\s|\]]*[^\s|\]*_.,]
        | \{(?<braced>[*_+-])\}
        | (?<mark>[*_+-])
        | (?<bar>\|\|?)";
    Regex::new(pattern).expect("the pattern is tested")
});

pub(super) fn read(line: &str, out: &mut Builder) {
    let mut style = Style::default();
    let mut underlined = false;
    // Where each mark can last close: a mark that nothing closes is plain text.
    let last_close = ['*', '_', '-', '+']
        .map(|mark| line.rmatch_indices(mark).find(|&(at, _)| closes(line, at)));
    let mut done = 0;
    for token in TOKEN.captures_iter(line) {
        let whole = token.get_match();
        out.text(&line[done..whole.start()], style);
        done = whole.end();
        let part = |name: &str| token.name(name).as_ref().map(Match::as_str);
        if let Some(mark) = part("mark").or(part("braced")) {
            let (active, last) = match mark {
                "*" => (&mut style.bold, last_close[0]),
                "_" => (&mut style.italic, last_close[1]),
                "-" => (&mut style.struck, last_close[2]),
                _ => (&mut underlined, last_close[3]),
            };
            let at = whole.start();
            let closed_later = last.is_some_and(|(last, _)| last > at + 1);
            if whole.len() > 1
                || if *active { closes(line, at) } else { closed_later && opens(line, at) }
            {
                *active = !*active;
            } else {
                out.text(mark, style);
            }
        } else if let Some(code) = part("code") {
            out.code(&code.replace("{}", "").replace('\\', ""), style);
        } else if let Some(url) = part("url").or(part("bare")) {
            out.link(part("label").unwrap_or_default(), url.trim_start_matches('^'), style);
        } else if let Some(user) = part("user") {
            out.text(&format!("@{user}"), style);
        } else if let Some(image) = part("image") {
            out.image("", image);
        } else if part("newline").is_some() {
            out.start(LineKind::Wrapped);
        } else if part("dropped").is_none() {
            out.text(part("escaped").unwrap_or(whole.as_str()), style);
        }
    }
    out.text(&line[done..], style);
}

/// A table row. Bars inside links, images and code do not divide cells.
pub(super) fn row(row: &str, out: &mut Builder) {
    let bars: Vec<Match<'_>> =
        TOKEN.captures_iter(row).filter_map(|token| token.name("bar")).collect();
    let ends = bars.iter().skip(1).map(Match::start).chain([row.len()]);
    out.start_row();
    for (bar, end) in bars.iter().zip(ends).filter(|(bar, _)| bar.end() < row.len()) {
        read(&row[bar.end()..end], out);
        out.end_cell();
    }
    out.end_row(bars.iter().all(|bar| bar.len() == 2 || bar.end() == row.len()));
}

fn opens(line: &str, at: usize) -> bool {
    let (before, mark, after) = around(line, at);
    before.is_none_or(|c| c.is_whitespace() || "(*_+}\"".contains(c) && c != mark)
        && after.is_some_and(|c| !c.is_whitespace() && !"./>".contains(c) && c != mark)
}

fn closes(line: &str, at: usize) -> bool {
    let (before, mark, after) = around(line, at);
    before.is_some_and(|c| !c.is_whitespace() && c != '/' && c != mark)
        && after.is_none_or(|c| !c.is_alphanumeric() && c != '>' && c != mark)
}

/// The one-byte mark at `at`, between its neighbours.
fn around(line: &str, at: usize) -> (Option<char>, char, Option<char>) {
    (line[..at].chars().next_back(), char::from(line.as_bytes()[at]), line[at + 1..].chars().next())
}
