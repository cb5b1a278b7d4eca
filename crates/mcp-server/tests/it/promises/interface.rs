//! Each line of `fixtures/released/` is a fact that a program may rest on. Lines are added, and never changed.

use std::collections::BTreeSet;
use std::{env, fs};

use pitcrew_testkit::{Client, help_pages};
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
        return fs::write(path, present.iter().flat_map(|fact| [fact, "\n"]).collect::<String>())
            .unwrap();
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
            for (key, argument) in arguments {
                let mut take = |what: String| facts.insert(format!("{name} takes {key}{what}"));
                take(format!(": {}", argument["type"].as_str().unwrap()));
                argument["items"]["type"].as_str().map(|kind| take(format!("[]: {kind}")));
                for choice in argument["enum"].as_array().into_iter().flatten() {
                    take(format!(" = {choice}"));
                }
            }
        }
    }
    hold("tools", &facts);
}

#[test]
fn commands_keep_their_flags() {
    let mut facts = Facts::new();
    for help in help_pages(&shop(), env!("CARGO_BIN_EXE_pitcrew").as_ref(), &[]) {
        let command = [&["pitcrew".to_owned()], &help.words[..]].concat().join(" ");
        let own = ["Arguments:", "Options:", "Serving:"]
            .into_iter()
            .flat_map(|heading| help.section(heading));
        let global = help.section("Global options:").filter(|_| help.words.is_empty());
        let forms = own.chain(global).filter_map(|line| line.split("  ").next());
        let forms = forms
            .flat_map(|form| form.split(", "))
            .filter(|form| form.starts_with(['-', '[', '<']));
        facts.extend(
            forms
                .filter(|form| !["-h", "--help"].contains(form))
                .map(|form| format!("{command} {form}")),
        );
        facts.insert(command);
    }
    hold("commands", &facts);
}

#[test]
fn results_keep_their_fields() {
    let (project, mut facts) = (counting(&json!({})).with_origin(), Facts::new());
    // An upload can fail and the ticket does not say how, so it gets a flag and a question.
    project.write(
        ".tickets/SHOP-1.md",
        &project.read(".tickets/SHOP-1.md").replace("Count", "Upload"),
    );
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
    note("exec", &["SHOP-1", "--", "make test"]);
    note("check", &["SHOP-1"]);
    note("repair", &["SHOP-1"]);
    note("review", &["SHOP-1"]);
    note("discard", &["SHOP-1", "all.xml"]);
    note("allow", &["SHOP-1", "Makefile", "--reason=It needs a target."]);
    project.write("../sandbox-SHOP-1/src/cart.rs", EDITED);
    note("check", &["SHOP-1"]);
    note("commit", &["SHOP-1"]);
    note("publish", &["SHOP-1", "--target=bundle"]);
    note("do", &["SHOP-1"]);
    note("matrix timeline", &["SHOP-1"]);
    note("scope", &["the total of a cart"]);
    note("distill", &["src"]);
    for name in [
        "status",
        "rules",
        "rules --learned",
        "audit",
        "audit --metrics",
        "report",
        "agents",
        "release",
        "clean",
    ] {
        note(name, &[]);
    }
    note("rules remove", &["1"]);
    note("trust", &["--dry-run"]);
    note("setup", &["--editor=claude", "--dry-run"]);
    note("matrix init", &[IDEA]);
    note("matrix next", &["Add the page"]);
    note("matrix prompt", &[]);
    project.write("frontend/index.html", "<h1>Hello</h1>\n");
    note("run", &["--runner=ollama", "--model=small"]);
    note("doctor", &[]);
    hold("results", &facts);
}

/// The path and type of all that `value` holds. The keys of a table are data, and no promise.
fn fields(path: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            return items.iter().for_each(|item| fields(&format!("{path}[]"), item, facts));
        }
        Value::Object(map) => {
            let is_table = [".totals", ".stage_ms", ".tickets"].iter().any(|it| path.ends_with(it));
            return map.iter().for_each(|(key, item)| {
                fields(&format!("{path}.{}", if is_table { "*" } else { key }), item, facts)
            });
        }
    };
    facts.insert(format!("{path}: {kind}"));
}
