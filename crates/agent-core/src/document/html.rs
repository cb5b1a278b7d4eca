//! The HTML that people and editors put in Markdown.

use std::sync::LazyLock;

use regex::Regex;

use super::LineKind;
use super::builder::{Builder, Style};

pub(super) fn read(html: &str, out: &mut Builder, style: &mut Style) {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?s)<!--.*?(?:-->|\z)|<(?<close>/)?(?<name>[a-zA-Z][a-zA-Z0-9]*)[^<>]*>|\n|[^<\n]+|<";
        Regex::new(pattern).expect("the pattern is tested")
    });
    let depth = out.depth;
    let mut lists = 0_usize;
    let mut header = false;
    for token in TOKEN.captures_iter(html) {
        let source = &token[0];
        let opens = token.name("close").is_none();
        match token.name("name").map_or("", |name| name.as_str()) {
            "b" | "strong" => style.bold = opens,
            "i" | "em" => style.italic = opens,
            "s" | "del" | "strike" => style.struck = opens,
            "code" | "kbd" => out.text("`", *style),
            "br" => out.start(LineKind::Wrapped),
            "hr" => out.rule(),
            "img" => out.image(attribute(source, "alt"), attribute(source, "src")),
            "a" if opens => out.text(&format!("{} ", attribute(source, "href")), *style),
            "summary" if opens => out.start(LineKind::Heading(3)),
            level @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") if opens => {
                out.start(LineKind::Heading(level.as_bytes()[1] - b'0'));
            }
            "ul" | "ol" => lists = if opens { lists + 1 } else { lists.saturating_sub(1) },
            "li" if opens => {
                out.depth = depth + lists.saturating_sub(1);
                out.start(LineKind::Item { ordered: false, checked: None });
                out.depth = depth;
            }
            "tr" if opens => out.start_row(),
            "tr" => out.end_row(header),
            name @ ("th" | "td") if opens => header = name == "th",
            "th" | "td" => out.end_cell(),
            "p" if opens => out.start(LineKind::Paragraph),
            "p" | "li" | "summary" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => out.end(),
            "a" | "u" | "sub" | "sup" | "span" | "div" | "details" | "table" | "thead"
            | "tbody" | "pre" | "blockquote" => {}
            _ if source.starts_with("<!--") => {}
            _ if source == "\n" => out.start(LineKind::Paragraph),
            // Anything else in angle brackets is the writer's: `Vec<T>`, `<branch>`.
            _ => out.text(&html_escape::decode_html_entities(source), *style),
        }
    }
}

pub(super) fn attribute<'a>(tag: &'a str, name: &str) -> &'a str {
    let value = tag.split_once(&format!("{name}=\"")).and_then(|(_, rest)| rest.split_once('"'));
    value.map_or("", |(value, _)| value)
}
