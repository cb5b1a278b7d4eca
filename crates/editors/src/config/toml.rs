//! Codex's `config.toml`.

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Format, NAME, with_options};

const SERVERS: &str = "mcp_servers";

/// Our server's entry.
pub(crate) struct Toml(pub(crate) Value);

impl Format for Toml {
    fn put(&self, text: &str) -> Result<String, String> {
        let mut document = parse(text)?;
        let untouched = document.to_string();
        merge(document.as_table_mut(), &json!({SERVERS: {NAME: self.0}}))?;
        Ok(Some(document.to_string())
            .filter(|it| *it != untouched)
            .unwrap_or_else(|| text.to_owned()))
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        let mut document = parse(text)?;
        let removed = document.get_mut(SERVERS).and_then(|it| it.as_table_like_mut()?.remove(NAME));
        // The parser attaches the comments above a table to that table. They are the user's, and
        // must stay.
        let above = removed.as_ref().and_then(|it| it.as_table()?.decor().prefix()?.as_str());
        if let Some(comments) = above.filter(|it| it.contains('#')) {
            document.set_trailing(
                comments.to_owned() + document.trailing().as_str().unwrap_or_default(),
            );
        }
        Ok(removed.map_or_else(|| text.to_owned(), |_| document.to_string()))
    }

    fn server(&self, text: &str) -> Result<Option<Value>, String> {
        let config: Value =
            toml_edit::de::from_document(parse(text)?).map_err(|it| it.to_string())?;
        Ok(config[SERVERS].get(NAME).cloned())
    }
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        // The parser's own message quotes the line, which may hold a key. So only the place is
        // given.
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{} on line {}", error.message().trim(), before.matches('\n').count() + 1)
    })
}

/// What the user has added stays, and so do the lists that they have lengthened.
fn merge(table: &mut dyn TableLike, wanted: &Value) -> Result<(), String> {
    for (name, value) in wanted.as_object().into_iter().flatten() {
        let old = table.get(name);
        match value {
            Value::Object(_) => {
                let mut new = Table::new();
                new.set_implicit(true);
                let inner = table.entry(name).or_insert(Item::Table(new)).as_table_like_mut();
                merge(inner.ok_or_else(|| format!("`{name}` is no table"))?, value)?;
            }
            Value::Array(words) if old.and_then(|it| it.get(0)?.as_str()) != words[0].as_str() => {
                let old =
                    old.and_then(Item::as_array).into_iter().flatten().filter_map(|it| it.as_str());
                let words = toml_edit::Array::from_iter(with_options(value, old));
                table.insert(name, toml_edit::value(words));
            }
            Value::String(text) if old.and_then(Item::as_str) != Some(text) => {
                table.insert(name, toml_edit::value(text));
            }
            _ => {}
        }
    }
    Ok(())
}
