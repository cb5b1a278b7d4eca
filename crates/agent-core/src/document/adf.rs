//! The Atlassian Document Format. An unknown node is read for its content.

use serde_json::Value;

use super::builder::{Builder, Style};
use super::{Document, LineKind};

pub(super) fn read(document: &Value) -> Document {
    let mut out = Builder::default();
    node(document, &mut out);
    out.finish()
}

fn node(this: &Value, out: &mut Builder) {
    let attr = |name: &str| this["attrs"][name].as_str().unwrap_or_default();
    let plain = Style::default();
    match kind(this) {
        "text" => text(this, out),
        "hardBreak" => out.start(LineKind::Wrapped),
        "paragraph" => line(LineKind::Paragraph, this, out),
        "heading" => {
            let level = this["attrs"]["level"].as_u64().unwrap_or(1).clamp(1, 6);
            line(LineKind::Heading(level as u8), this, out);
        }
        list @ ("bulletList" | "orderedList" | "taskList" | "decisionList") => {
            children(this).iter().for_each(|child| item(child, list == "orderedList", out));
        }
        "codeBlock" => {
            let code: String =
                children(this).iter().filter_map(|part| part["text"].as_str()).collect();
            out.code_block(attr("language"), &code);
        }
        "tableRow" => {
            out.start_row();
            for cell in children(this) {
                content(cell, out);
                out.end_cell();
            }
            out.end_row(
                children(this).iter().all(|cell| kind(cell) == "tableHeader" || is_bold(cell)),
            );
        }
        "panel" | "expand" | "nestedExpand" => out.panel(attr("title"), |out| content(this, out)),
        "rule" => out.rule(),
        "inlineCard" => out.text(attr("url"), plain),
        "blockCard" | "embedCard" => {
            out.start(LineKind::Paragraph);
            out.text(attr("url"), plain);
            out.end();
        }
        "media" | "mediaInline" => out.image(attr("alt"), attr("url")),
        "mention" if attr("text").is_empty() => out.text(&format!("@{}", attr("id")), plain),
        "emoji" if attr("text").is_empty() => out.text(attr("shortName"), plain),
        "mention" | "emoji" | "status" => out.text(attr("text"), plain),
        "date" => out.text(&date(attr("timestamp")).unwrap_or_default(), plain),
        // The editor's grey hint, which nobody wrote.
        "placeholder" => {}
        _ => content(this, out),
    }
}

fn item(this: &Value, ordered: bool, out: &mut Builder) {
    // A nested task list stands beside the item it belongs to, not inside it.
    if kind(this) != "taskList" {
        let checked = kind(this).ends_with("askItem").then(|| this["attrs"]["state"] == "DONE");
        out.start(LineKind::Item { ordered, checked });
    }
    out.depth += 1;
    node(this, out);
    out.end();
    out.depth -= 1;
}

fn text(this: &Value, out: &mut Builder) {
    let style = Style {
        bold: mark(this, "strong").is_some(),
        italic: mark(this, "em").is_some(),
        struck: mark(this, "strike").is_some(),
    };
    let url = mark(this, "link").and_then(|link| link["attrs"]["href"].as_str());
    for (index, text) in this["text"].as_str().unwrap_or_default().split('\n').enumerate() {
        if index > 0 {
            out.start(LineKind::Wrapped);
        }
        match url {
            Some(url) => out.link(text, url, style),
            None if mark(this, "code").is_some() => out.code(text, style),
            None => out.text(text, style),
        }
    }
}

fn line(kind: LineKind, this: &Value, out: &mut Builder) {
    out.start(kind);
    content(this, out);
    out.end();
}

fn content(this: &Value, out: &mut Builder) {
    children(this).iter().for_each(|child| node(child, out));
}

fn date(milliseconds: &str) -> Option<String> {
    let moment = jiff::Timestamp::from_millisecond(milliseconds.parse().ok()?).ok()?;
    Some(moment.strftime("%F").to_string())
}

fn is_bold(this: &Value) -> bool {
    mark(this, "strong").is_some() || matches!(children(this), [only] if is_bold(only))
}

fn kind(this: &Value) -> &str {
    this["type"].as_str().unwrap_or_default()
}

fn children(this: &Value) -> &[Value] {
    this["content"].as_array().map_or(&[], Vec::as_slice)
}

fn mark<'a>(this: &'a Value, name: &str) -> Option<&'a Value> {
    this["marks"].as_array()?.iter().find(|mark| kind(mark) == name)
}
