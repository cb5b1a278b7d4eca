//! Filling the templates that hold all the longer text which a model or a person reads.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, HtmlEscape, Value};
use serde::Serialize;

use crate::{markdown, secret, text};

const MAX_COLUMN_CHARS: usize = 200;

/// One of pitcrew's own templates, filled with `context`.
///
/// The filters `fence`, `line`, `public`, `md`, `exact` and `code_spans` keep outside text as text; `clip`, `pad` and `columns` fit it; `count`, `grouped`, `dollars` and `seconds` word a number.
pub fn render(template: &str, context: Value) -> String {
    static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.expect("the delimiters are the default ones"));
        environment.add_filter("fence", |body: &str, language: &str| text::fence(language, body));
        environment.add_filter("line", |body: &str| text::one_line(body));
        environment.add_filter("public", public);
        environment.add_filter("md", |body: &str| markdown::inert(body));
        environment
            .add_filter("clip", |body: &str, limit: usize| text::clip(body, limit).into_owned());
        environment.add_filter("pad", |cell: Value, width: usize| {
            format!("{:<1$} ", cell.to_string(), width - 1)
        });
        environment.add_filter("dollars", |usd: f64| {
            format!("${usd:.*}", if usd > 0.0 && usd < 0.1 { 4 } else { 2 })
        });
        environment.add_filter("code_spans", code_spans);
        environment.add_filter("count", count);
        environment.add_filter("columns", columns);
        environment.add_filter("grouped", grouped);
        environment.add_filter("exact", |body: &str| format!("{body:?}"));
        environment.add_filter("seconds", |ms: u64| format!("{:.1} s", ms as f64 / 1000.0));
        environment
    });
    ENVIRONMENT.render_str(template, context).expect("the templates are tested")
}

/// `data` as a template sees it.
pub fn value(data: &impl Serialize) -> Value {
    Value::from(Serde(data))
}

/// `outside` as one line with no credential. Once it is escaped for HTML, a credential can no longer be found.
fn public(outside: &str) -> String {
    text::one_line(&secret::redact(outside))
}

/// `sentence` as one line of HTML, in which what stands between backticks is set as code.
fn code_spans(sentence: &str) -> Value {
    let escaped = HtmlEscape(&public(sentence)).to_string();
    if escaped.matches('`').count() % 2 == 1 {
        return Value::from_safe_string(escaped);
    }
    let tags = ["", "<code>"].into_iter().chain(["</code>", "<code>"].into_iter().cycle());
    Value::from_safe_string(tags.zip(escaped.split('`')).flat_map(<[&str; 2]>::from).collect())
}

/// `1 file`, `2 files`, `2 criteria`.
fn count(number: usize, one: &str, many: Option<&str>) -> String {
    match (number, many) {
        (1, _) => format!("1 {one}"),
        (_, Some(many)) => format!("{number} {many}"),
        (_, None) => format!("{number} {one}s"),
    }
}

/// `12,345`.
fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// Lines of cells between tabs, each column as wide as its widest cell.
fn columns(table: &str) -> String {
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split('\t'))));
    let width = |at: usize| {
        rows.iter().filter_map(|row| Some(row.get(at)?.chars().count())).max().unwrap_or(0)
    };
    let widths = Vec::from_iter((0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width));
    let line = |row: &Vec<&str>| {
        let cells = Vec::from_iter(
            row.iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell:0$}", (*width).min(MAX_COLUMN_CHARS))),
        );
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// The text of a file in the calling crate's `templates/`.
#[macro_export]
macro_rules! template {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $name))
    };
}

/// Makes a result display as its template, filled with its JSON and with no credential in it.
#[macro_export]
macro_rules! displayed_by {
    ($result:ty, $name:literal) => {
        impl std::fmt::Display for $result {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                use $crate::template::{render, value};
                let text = render($crate::template!($name), value(self));
                f.write_str($crate::secret::redact(&text).trim())
            }
        }
    };
}
