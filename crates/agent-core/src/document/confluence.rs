//! Confluence's storage format: XHTML, with macros and tasks in namespaces of its own.

use std::sync::LazyLock;

use regex::Regex;

use super::builder::{Builder, Style};
use super::{Document, LineKind, html};

/// Elements whose content is no part of the page's text.
const SETTINGS: &[&str] = &["ac:parameter", "ac:placeholder", "ac:task-id", "ac:task-uuid"];

pub(super) fn read(storage: &str) -> Document {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?s)<!\[CDATA\[(?<data>.*?)\]\]>|<(?<close>/)?(?<name>(?:ac|ri):[\w-]+|colgroup|col|time)(?<rest>[^<>]*)>";
        Regex::new(pattern).expect("the pattern is tested")
    });
    let mut out = Builder::default();
    let mut style = Style::default();
    let mut end = 0;
    let mut inside = "";
    for token in OWN.captures_iter(storage) {
        let between = storage[end..token.get_match().start()].replace('\n', " ");
        end = token.get_match().end();
        match inside {
            "ac:task-status" => out.check(between.trim() == "complete"),
            _ if SETTINGS.contains(&inside) || between.trim().is_empty() => {}
            _ => html::read(&between, &mut out, &mut style),
        }
        match (token.name("data"), token.name("name")) {
            (Some(code), _) if inside == "ac:plain-text-body" => out.code_block("", code.as_str()),
            (Some(label), _) => out.text(label.as_str(), style),
            (None, name) => {
                let name = name.map_or("", |it| it.as_str());
                let rest = &token["rest"];
                let opens = token.name("close").is_none();
                inside = if opens && !rest.ends_with('/') { name } else { "" };
                match name {
                    "ac:task" if opens => {
                        out.start(LineKind::Item { ordered: false, checked: None })
                    }
                    "ri:page" => out.text(html::attribute(rest, "ri:content-title"), style),
                    "time" => out.text(html::attribute(rest, "datetime"), style),
                    _ => {}
                }
            }
        }
    }
    html::read(&storage[end..].replace('\n', " "), &mut out, &mut style);
    out.finish()
}
