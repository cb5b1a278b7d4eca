//! The blocks of Jira's wiki markup.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::builder::Builder;
use super::{Document, LineKind, wiki_inline};

/// The macros that open and close a block. They may stand anywhere in a line.
static MACRO: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\{\{[^\n{}]*\}\}|\{(?<name>code|noformat|panel|quote|expand|info|note|tip|warning)(?::(?<options>[^{}\n]*))?\}";
    Regex::new(pattern).expect("the pattern is tested")
});

pub(super) fn read(mut text: &str) -> Document {
    let mut out = Builder::default();
    let mut titled: Option<String> = None;
    while let Some(found) = MACRO.captures_iter(text).find(|found| found.name("name").is_some()) {
        let name = found["name"].to_lowercase();
        prose(&text[..found.get_match().start()], &mut out);
        text = &text[found.get_match().end()..];
        if name == "code" || name == "noformat" {
            let (code, rest) =
                text.split_once(&format!("{{{}}}", &found["name"])).unwrap_or((text, ""));
            out.code_block(option(&found, "language").unwrap_or_default(), &code.replace('\r', ""));
            text = rest;
        } else if titled.take_if(|open| *open == name).is_some() {
            out.rule();
        } else if let Some(title) = option(&found, "title") {
            out.title(title);
            titled = Some(name);
        }
    }
    prose(text, &mut out);
    out.finish()
}

/// A macro's option by its name. A first option may go without one, as in `{code:rust}`.
fn option<'a>(found: &Captures<'a>, name: &str) -> Option<&'a str> {
    found.name("options")?.as_str().split('|').find_map(|option| match option.split_once('=') {
        Some((key, value)) => (key.trim() == name).then_some(value),
        None => Some(option),
    })
}

fn prose(text: &str, out: &mut Builder) {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"^(?:[hH](?<level>[1-6])\.\s*|(?<bullets>[*#]+|-{1,3})(?:\s+|$)|(?<rule>-{4,}$)|bq\.\s*)?";
        Regex::new(pattern).expect("the pattern is tested")
    });
    let mut lines = text.lines().map(str::trim).peekable();
    let mut continues = false;
    while let Some(line) = lines.next() {
        let Some(block) = BLOCK.captures(line) else { continue };
        let follows_text = std::mem::replace(&mut continues, false);
        out.depth = 0;
        if line.starts_with('|') {
            // A cell may hold line breaks, so a row runs until a line closes it.
            let mut row = line.to_owned();
            while let Some(more) = lines
                .next_if(|next| !row.ends_with('|') && !next.is_empty() && !next.starts_with('|'))
            {
                row = row + r"\\" + more.trim_start_matches(['*', '#']);
            }
            wiki_inline::row(&row, out);
            continue;
        } else if line.is_empty() {
            out.end();
            continue;
        } else if block.name("rule").is_some() {
            out.rule();
            continue;
        } else if let Some(level) = block.name("level") {
            out.start(LineKind::Heading(level.as_str().as_bytes()[0] - b'0'));
        } else if let Some(bullets) = block.name("bullets") {
            out.depth = bullets.len() - 1;
            out.start(LineKind::Item { ordered: bullets.as_str().ends_with('#'), checked: None });
            out.depth += 1;
        } else {
            out.start(if follows_text { LineKind::Wrapped } else { LineKind::Paragraph });
        }
        continues = block.name("level").is_none();
        wiki_inline::read(&line[block.get_match().end()..], out);
        out.end();
    }
}
