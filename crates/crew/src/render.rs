//! The templates under `templates/`: all the longer text that a model or a person reads.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use pitcrew_agent_core::text;
use serde::Serialize;

macro_rules! templates {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../templates/", $name)))),*]
    };
}

const TEMPLATES: &[(&str, &str)] = templates![
    "discarded.txt",
    "history.txt",
    "learned.txt",
    "outcome.txt",
    "plan.md",
    "removed.txt",
    "rules.txt",
    "run.txt",
    "taught.txt",
    "trusted.txt",
];

/// Makes a result display as its template, filled with its JSON and with no credential in it.
macro_rules! displayed_by {
    ($result:ty, $template:literal) => {
        impl std::fmt::Display for $result {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let text = $crate::render::render($template, $crate::render::value(self));
                f.write_str(pitcrew_agent_core::secret::redact(&text).trim())
            }
        }
    };
}
pub(crate) use displayed_by;

pub(crate) fn render(template: &str, context: Value) -> String {
    static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.expect("the delimiters are the default ones"));
        environment.add_filter("fence", |body: &str, language: &str| text::fence(language, body));
        environment.add_filter("line", |body: &str| text::one_line(body));
        environment.add_filter("count", count);
        environment.add_filter("exact", |body: &str| format!("{body:?}"));
        environment.add_filter("seconds", |ms: u64| format!("{:.1} s", ms as f64 / 1000.0));
        environment
    });
    let (_, source) = TEMPLATES.iter().find(|(name, _)| *name == template).expect("it is listed");
    ENVIRONMENT.render_named_str(template, source, context).expect("the templates are tested")
}

pub(crate) fn value(data: &impl Serialize) -> Value {
    Value::from(Serde(data))
}

/// `1 file`, `2 files`, `2 criteria`.
fn count(number: usize, one: &str, many: Option<&str>) -> String {
    match (number, many) {
        (1, _) => format!("1 {one}"),
        (_, Some(many)) => format!("{number} {many}"),
        (_, None) => format!("{number} {one}s"),
    }
}
