//! Each line of `fixtures/released/` is a fact that a program may rest on. Lines are added, and never changed.

use std::collections::BTreeSet;
use std::{env, fs};

use pitcrew_distiller::{Language, public_api};
use pitcrew_testkit::{Client, Project, files_under, help_pages};
use serde_json::{Value, json};

use super::{json, workspace};
use crate::matrix::evidence::{TAGGED, counting};
use crate::matrix::{EDITED, IDEA};
use crate::{pitcrew, shop};

type Facts = BTreeSet<String>;

/// With this variable set, new facts are added to their file.
const RELEASE: &str = "PITCREW_RELEASE";

#[track_caller]
fn hold(name: &str, present: &Facts) {
    let path = workspace(&format!("fixtures/released/{name}.txt"));
    let released: Facts = fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let lost: Vec<_> = released.difference(present).collect();
    assert!(lost.is_empty(), "released, and no longer so: {lost:#?}");
    if env::var_os(RELEASE).is_some() {
        return fs::write(path, present.iter().flat_map(|fact| [fact, "\n"]).collect::<String>()).unwrap();
    }
    let new: Vec<_> = present.difference(&released).collect();
    assert!(new.is_empty(), "to promise these, run the test with {RELEASE}=1: {new:#?}");
}

#[test]
fn tools_keep_their_arguments() {
    let (project, mut facts) = (shop(), Facts::new());
    for set in ["core", "all"] {
        let mut client = Client::legacy(&mut pitcrew(&project, &["serve", "--tools", set]));
        for tool in client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
            let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
            facts.insert(format!("{name} is in {set}"));
            facts.insert(format!("{name} needs {}", schema.get("required").unwrap_or(&json!([]))));
            let arguments = schema["properties"].as_object().unwrap().iter();
            facts.extend(arguments.map(|(key, it)| format!("{name} takes {key}: {}", it["type"].as_str().unwrap())));
        }
    }
    hold("tools", &facts);
}

#[test]
fn commands_keep_their_flags() {
    let mut facts = Facts::new();
    for help in help_pages(&shop(), env!("CARGO_BIN_EXE_pitcrew").as_ref(), &[]) {
        let command = [&["pitcrew".to_owned()], &help.words[..]].concat().join(" ");
        let forms = help.section("Arguments:").chain(help.section("Options:")).filter_map(|line| line.split("  ").next());
        let forms = forms.flat_map(|form| form.split(", ")).filter(|form| form.starts_with(['-', '[', '<']));
        facts.extend(forms.filter(|form| !["-h", "--help"].contains(form)).map(|form| format!("{command} {form}")));
        facts.insert(command);
    }
    hold("commands", &facts);
}

#[test]
fn results_keep_their_fields() {
    let (project, mut facts) = (counting(&json!({})).with_origin(), Facts::new());
    let mut note = |name: &str, arguments: &[&str]| {
        let words: Vec<_> = name.split(' ').chain(arguments.iter().copied()).collect();
        fields(&format!("{name} $"), &json(&project, &words), &mut facts);
    };
    note("rules add", &["No floats", "--pattern", "f64"]);
    note("do", &["--text", "# SHOP-2: Search\n\nDone when:\n- Search is fast\n"]);
    note("do", &["SHOP-1"]);
    note("check-command", &["--ticket=SHOP-1", "--", "git push --force"]);
    project.write("../sandbox-SHOP-1/src/cart.rs", "// f64\n");
    project.write("../sandbox-SHOP-1/tests/list", TAGGED);
    project.write("../sandbox-SHOP-1/notes.txt", "To do.\n");
    note("exec", &["SHOP-1", "--", "make test"]);
    note("check", &["SHOP-1"]);
    note("repair", &["SHOP-1"]);
    note("review", &["SHOP-1"]);
    note("discard", &["SHOP-1", "notes.txt"]);
    note("allow", &["SHOP-1", "docs/", "--reason=They are outdated."]);
    project.write("../sandbox-SHOP-1/src/cart.rs", EDITED);
    note("check", &["SHOP-1"]);
    note("commit", &["SHOP-1"]);
    note("publish", &["SHOP-1", "--target=bundle"]);
    note("do", &["SHOP-1"]);
    note("matrix timeline", &["SHOP-1"]);
    note("scope", &["the total of a cart"]);
    note("distill", &["src"]);
    for name in ["status", "rules", "rules --learned", "audit", "audit --metrics", "report", "agents", "release", "clean"] {
        note(name, &[]);
    }
    note("rules remove", &["1"]);
    note("trust", &["--dry-run"]);
    note("setup", &["--editor=claude", "--dry-run"]);
    note("matrix init", &[IDEA]);
    note("matrix next", &["Add the page"]);
    note("matrix prompt", &[]);
    hold("results", &facts);
}

/// The path and type of all that `value` holds.
fn fields(path: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => return items.iter().for_each(|item| fields(&format!("{path}[]"), item, facts)),
        Value::Object(map) => return map.iter().for_each(|(key, item)| fields(&format!("{path}.{key}"), item, facts)),
    };
    facts.insert(format!("{path}: {kind}"));
}

#[test]
fn the_libraries_keep_their_items() {
    let mut facts = Facts::new();
    for name in ["policy", "distiller"] {
        let files = files_under(&workspace(&format!("crates/{name}/src")));
        let api = |file| public_api(Language::Rust, &fs::read_to_string(file).unwrap()).unwrap().items;
        let items: Vec<_> = files.iter().flat_map(api).collect();
        let public: BTreeSet<_> = items.iter().filter(|it| it.parents.is_empty() && it.signature.contains("pub ")).map(|it| &*it.name).collect();
        for item in &items {
            // An impl for a private type is nobody's business.
            let head = item.parents.first().unwrap_or(&item.signature);
            let owner = head.rsplit(' ').next().and_then(|it| it.split('<').next()).unwrap();
            if !item.signature.contains("pub use") && (!head.contains("impl") || public.contains(owner)) {
                facts.insert([&[name.to_owned()], &item.parents[..], std::slice::from_ref(&item.signature)].concat().join(" > "));
            }
        }
    }
    hold("libraries", &facts);
}
