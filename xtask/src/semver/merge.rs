//! Joins the rustdoc JSON of several crates into that of one crate, which has each of them as a module.
//!
//! A crate's JSON numbers its items from zero. It has the items that the crate defines in `index`, and
//! of another crate's item only the kind and the path, in `paths`. So the steps are:
//!
//! 1. Give each crate a range of numbers of its own.
//! 2. Give an item that another of our crates defines the number that it has there, found by kind and path.
//! 3. Put all items in one index, below a new root module.
//!
//! A re-export then leads to the whole item, so its fields, variants and methods are checked at its old path.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

/// How many numbers each crate gets. The first range is left for the new root.
const RANGE: u64 = 1 << 24;
const ROOT: u64 = 0;
/// The `crate_id` by which a crate's JSON means the crate itself.
const LOCAL: u64 = 0;
/// The `crate_id` that the merged JSON gives to all crates that are not ours.
const FOREIGN: u64 = 1;

/// The merged number of each item that one of our crates defines, by its [`identity`].
type Definitions = HashMap<String, u64>;

pub(super) fn merge(crates: Vec<Value>) -> Result<Value> {
    let mut merged = crates.first().context("rustdoc described no library")?.clone();
    let offsets = (1..).map(|position| position * RANGE);
    let definitions = definitions(offsets.clone().zip(&crates))?;

    let mut index = Map::new();
    let mut paths = Map::new();
    let mut modules = Vec::new();
    for (offset, mut library) in offsets.zip(crates) {
        let numbers = Numbers::new(&library, offset, &definitions)?;
        let root = numbers.merged(library["root"].as_u64().context("a crate has no root")?);
        for (_, mut item) in take_table(&mut library, "index")? {
            numbers.rewrite_item(&mut item);
            index.insert(item["id"].to_string(), item);
        }
        for (id, mut summary) in take_table(&mut library, "paths")? {
            let is_ours = definitions.contains_key(&identity(&summary));
            summary["crate_id"] = json!(if is_ours { LOCAL } else { FOREIGN });
            paths.insert(numbers.merged(id.parse()?).to_string(), summary);
        }
        index[&root.to_string()]["inner"]["module"]["is_crate"] = json!(false);
        modules.push(root);
    }

    // Starting from a real root keeps whatever else this version of the format asks of an item.
    let mut root = index[&modules[0].to_string()].clone();
    root["id"] = json!(ROOT);
    root["name"] = json!("workspace");
    root["attrs"] = json!([]);
    root["inner"]["module"]["is_crate"] = json!(true);
    root["inner"]["module"]["items"] = json!(modules);
    index.insert(ROOT.to_string(), root);

    merged["root"] = json!(ROOT);
    merged["index"] = index.into();
    merged["paths"] = paths.into();
    Ok(merged)
}

fn definitions<'a>(crates: impl Iterator<Item = (u64, &'a Value)>) -> Result<Definitions> {
    let mut definitions = Definitions::new();
    for (offset, library) in crates {
        for (id, summary) in paths(library)? {
            if summary["crate_id"] == LOCAL {
                definitions.insert(identity(summary), offset + id.parse::<u64>()?);
            }
        }
    }
    Ok(definitions)
}

/// What is the same in every crate's summary of one item. The path starts with the defining crate.
fn identity(summary: &Value) -> String {
    format!("{} {}", summary["kind"], summary["path"])
}

fn paths(library: &Value) -> Result<&Map<String, Value>> {
    library["paths"].as_object().context("rustdoc's JSON has no paths")
}

fn take_table(library: &mut Value, name: &str) -> Result<Map<String, Value>> {
    let table = library[name].as_object_mut();
    table.map(std::mem::take).with_context(|| format!("rustdoc's JSON has no {name}"))
}

/// Turns one crate's numbers into those of the merged JSON.
struct Numbers {
    offset: u64,
    /// The merged numbers of the items that this crate uses from our other crates.
    imported: HashMap<u64, u64>,
}

impl Numbers {
    fn new(library: &Value, offset: u64, definitions: &Definitions) -> Result<Self> {
        let mut imported = HashMap::new();
        for (id, summary) in paths(library)? {
            if summary["crate_id"] != LOCAL
                && let Some(&defined) = definitions.get(&identity(summary))
            {
                imported.insert(id.parse()?, defined);
            }
        }
        Ok(Self { offset, imported })
    }

    fn merged(&self, id: u64) -> u64 {
        self.imported.get(&id).copied().unwrap_or(self.offset + id)
    }

    fn rewrite_item(&self, item: &mut Value) {
        // In these fields every number is an id. Rustdoc writes constants and lengths as text.
        for field in ["id", "inner", "links", "visibility"] {
            self.rewrite(&mut item[field]);
        }
        if item["crate_id"] != LOCAL {
            item["crate_id"] = json!(FOREIGN);
        }
    }

    fn rewrite(&self, value: &mut Value) {
        match value {
            Value::Array(values) => values.iter_mut().for_each(|value| self.rewrite(value)),
            Value::Object(fields) => fields.values_mut().for_each(|value| self.rewrite(value)),
            _ => {
                if let Some(id) = value.as_u64() {
                    *value = json!(self.merged(id));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(id: u64, name: &str, inner: Value) -> Value {
        json!({"id": id, "crate_id": LOCAL, "name": name, "inner": inner})
    }

    #[test]
    fn a_re_export_leads_to_the_item_in_the_crate_that_defines_it() {
        let old_home = json!({
            "root": 0,
            "index": {
                "0": item(0, "old", json!({"module": {"items": [1]}})),
                "1": item(1, "Cart", json!({"use": {"id": 2}})),
            },
            "paths": {"2": {"crate_id": 7, "kind": "struct", "path": ["new", "Cart"]}},
        });
        let new_home = json!({
            "root": 0,
            "index": {
                "0": item(0, "new", json!({"module": {"items": [1]}})),
                "1": item(1, "Cart", json!({"struct": {"fields": [2]}})),
                "2": item(2, "total", json!({"struct_field": {}})),
            },
            "paths": {"1": {"crate_id": LOCAL, "kind": "struct", "path": ["new", "Cart"]}},
        });

        let merged = merge(vec![old_home, new_home]).unwrap();

        let follow = |id: &Value| &merged["index"][id.to_string()];
        let old = follow(&follow(&merged["root"])["inner"]["module"]["items"][0]);
        let export = follow(&old["inner"]["module"]["items"][0]);
        let cart = follow(&export["inner"]["use"]["id"]);
        assert_eq!(old["name"], "old");
        assert_eq!(follow(&cart["inner"]["struct"]["fields"][0])["name"], "total");
    }
}
