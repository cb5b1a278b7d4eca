//! The rules of `docs/architecture.md` that a compiler does not check.

mod cycles;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use syn::{ImplItem, Item, ItemImpl, Type};

use crate::workspace;

/// From the ground up. A crate depends only on lower floors.
const FLOORS: &[&[&str]] = &[
    &["agent-core", "storage", "policy", "distiller"],
    &["ecosystems"],
    &[
        "router",
        "rules",
        "sandbox",
        "scope",
        "downstream",
        "audit",
        "checks",
        "editors",
        "http",
        "ci",
    ],
    &["evidence"],
    &["matrix-loop", "swarm"],
    &["crew"],
    &["cli"],
    &["pitcrew"],
];

/// Libraries that only these crates may know.
const CONFINED: &[(&str, &[&str])] = &[
    ("axum", &["http"]),
    ("rmcp", &["downstream", "http", "pitcrew"]),
    ("clap", &["cli"]),
    ("gix", &["sandbox"]),
    ("reqwest", &["downstream", "swarm"]),
    ("tokio", &["downstream", "http", "swarm", "crew", "cli", "pitcrew"]),
];

/// The crates in which no file may import one that imports it.
const WITHOUT_CYCLES: &[&str] = &["crew", "matrix-loop"];

/// Types that only hand on to modules of functions, each with the file of its one `impl`.
const FACADES: &[(&str, &str)] = &[
    ("Crew", "crates/crew/src/crew.rs"),
    ("Project", "crates/crew/src/project.rs"),
    ("BuildLoop", "crates/matrix-loop/src/build_loop.rs"),
];
/// A method of a facade with more statements than this does more than hand on.
const MAX_FACADE_STATEMENTS: usize = 3;

/// The crates that know a forge only by its trait.
const WITHOUT_FORGE_NAMES: &[&str] = &["crew", "cli", "mcp-server"];

const MAX_LINES: usize = 400;

pub(crate) fn run() -> Result<()> {
    let mut faults: Vec<String> =
        items(&workspace::metadata()?["packages"]).flat_map(dependencies).collect();
    for name in WITHOUT_CYCLES {
        faults.extend(cycles::find(&workspace::root().join("crates").join(name).join("src"))?);
    }
    let list = ["ls-files", "--cached", "--others", "--exclude-standard", "*.rs", "*.md"];
    for name in
        workspace::read(Command::new("git").current_dir(workspace::root()).args(list))?.lines()
    {
        let path = workspace::root().join(name);
        if path.exists() {
            let found = file(name, &path, &fs::read_to_string(&path)?);
            faults.extend(found.into_iter().map(|fault| format!("{name} {fault}")));
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn dependencies(package: &Value) -> Vec<String> {
    let floor = |name: &str| FLOORS.iter().position(|floor| floor.contains(&name));
    let name = short_name(package);
    if matches!(name, "xtask" | "testkit") {
        return Vec::new();
    }
    let Some(own) = floor(name) else { return vec![format!("{name} is on no floor")] };
    let is_barred = |used: &&Value| {
        let (is_ours, used) = (used["path"].is_string(), short_name(used));
        is_ours && floor(used).is_none_or(|floor| floor >= own)
            || CONFINED.iter().any(|(library, users)| *library == used && !users.contains(&name))
    };
    let used = items(&package["dependencies"]).filter(|used| used["kind"] != "dev");
    used.filter(is_barred)
        .map(|used| format!("{name} may not depend on {}", short_name(used)))
        .collect()
}

fn file(name: &str, path: &Path, text: &str) -> Vec<String> {
    let mut faults = Vec::new();
    if name.ends_with(".md") {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let broken = links.filter(|link| !link.contains("://") && !leads_somewhere(path, link));
        faults.extend(broken.map(|link| format!("links to {link}, which is not there")));
    } else if text.lines().count() > MAX_LINES {
        faults.push(format!("has over {MAX_LINES} lines: split it"));
    }
    let is_product =
        name.contains("/src/") && !name.starts_with("xtask") && !name.contains("testkit");
    if is_product && text.contains("Command::new(") && !name.starts_with("crates/sandbox/") {
        faults.push("starts a program, which only the sandbox crate may".to_owned());
    }
    let is_in = |name_of_crate: &&str| name.starts_with(&format!("crates/{name_of_crate}/src/"));
    if WITHOUT_FORGE_NAMES.iter().any(is_in) && text.to_lowercase().contains("github") {
        faults.push("names GitHub: make that a fact of the forge, in downstream".to_owned());
    }
    if WITHOUT_CYCLES.iter().any(is_in) {
        faults.extend(facades(name, text));
    }
    faults
}

fn facades(name: &str, text: &str) -> Vec<String> {
    let Ok(file) = syn::parse_file(text) else { return vec!["does not parse".to_owned()] };
    let mut faults = Vec::new();
    for (facade, home) in FACADES {
        let blocks = file.items.iter().filter_map(|item| match item {
            Item::Impl(block) if block.trait_.is_none() => Some(block),
            _ => None,
        });
        let is_its = |block: &&ItemImpl| matches!(&*block.self_ty, Type::Path(it) if it.path.segments.last().is_some_and(|it| it.ident == facade));
        let blocks: Vec<_> = blocks.filter(is_its).collect();
        if blocks.len() != usize::from(name == *home) {
            faults.push(format!("breaks the rule that the one `impl {facade}` is in {home}"));
        }
        for item in blocks.iter().flat_map(|block| &block.items) {
            if let ImplItem::Fn(method) = item
                && method.block.stmts.len() > MAX_FACADE_STATEMENTS
            {
                faults.push(format!(
                    "does the work of `{facade}::{}` itself: hand on to a module",
                    method.sig.ident
                ));
            }
        }
    }
    faults
}

fn leads_somewhere(from: &Path, link: &str) -> bool {
    let Some((file, anchor)) = link.split_once('#') else {
        return from.with_file_name(link).exists();
    };
    let page = if file.is_empty() { from.to_owned() } else { from.with_file_name(file) };
    let anchor_of = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let text = fs::read_to_string(page).unwrap_or_default();
    text.lines()
        .filter_map(|line| line.strip_prefix('#')?.split_once(' '))
        .any(|(_, it)| anchor_of(it) == anchor)
}

fn short_name(package: &Value) -> &str {
    package["name"].as_str().unwrap_or_default().trim_start_matches("pitcrew-")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::facades;

    #[test]
    fn a_facade_has_one_impl_with_short_methods() {
        let home = "crates/crew/src/project.rs";
        let short = "impl Project { fn f() { g() } }";
        assert_eq!(facades(home, short).len(), 0);
        assert_eq!(facades("crates/crew/src/sync.rs", short).len(), 1);
        assert_eq!(facades(home, &short.repeat(2)).len(), 1);
        assert_eq!(facades(home, "impl Project { fn f() { a(); b(); c(); d() } }").len(), 1);
    }
}
