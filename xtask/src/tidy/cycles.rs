//! Finds files of one crate that import each other, directly or through others.
//!
//! A file imports each module that it declares, and each that a path from `crate` or `super` leads
//! into. So a file may not take an item from its own parent, nor from the crate's root.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// A module's names from the crate's root, or the segments of a path.
type Names = Vec<String>;
/// The modules that each module imports.
type Graph = BTreeMap<Names, BTreeSet<Names>>;

/// Describes one cycle among the files below `source`, if there is any.
pub(super) fn find(source: &Path) -> Result<Option<String>> {
    let mut files = BTreeMap::new();
    for file in pitcrew_testkit::files_under(source) {
        if file.extension() == Some("rs".as_ref()) {
            let inside = file.strip_prefix(source)?.with_extension("");
            let names = inside.iter().map(|name| name.to_string_lossy().into_owned());
            let module = names.filter(|name| name != "mod" && name != "lib").collect();
            files.insert(module, fs::read_to_string(&file)?);
        }
    }
    Ok(cycle(&graph(&files)?)
        .map(|cycle| format!("{} has the import cycle {cycle}", source.display())))
}

fn graph(files: &BTreeMap<Names, String>) -> Result<Graph> {
    let mut graph = Graph::new();
    for (module, text) in files {
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(text)?);
        let file_of = |path: Names| {
            (0..=path.len()).rev().map(|end| path[..end].to_vec()).find(|it| files.contains_key(it))
        };
        let imported = paths.0.iter().filter_map(|path| file_of(absolute(module, path)?));
        graph.insert(module.clone(), imported.filter(|other| other != module).collect());
    }
    Ok(graph)
}

/// `path` from the crate's root, if it stays in the crate.
fn absolute(module: &[String], path: &[String]) -> Option<Names> {
    match path.split_first()? {
        (first, rest) if first == "crate" => Some(rest.to_vec()),
        (first, rest) if first == "self" => Some([module, rest].concat()),
        (first, rest) if first == "super" => {
            let (_, parent) = module.split_last()?;
            absolute(parent, rest).or_else(|| Some([parent, rest].concat()))
        }
        _ => None,
    }
}

/// Drops every module that imports none that is left. From any that remains, imports lead in a circle.
fn cycle(graph: &Graph) -> Option<String> {
    let mut left: BTreeSet<&Names> = graph.keys().collect();
    while let Some(&free) = left.iter().find(|it| graph[**it].iter().all(|it| !left.contains(it))) {
        left.remove(free);
    }
    let mut walk = vec![*left.first()?];
    loop {
        let next = graph[*walk.last()?].iter().find(|it| left.contains(it))?;
        let seen = walk.iter().position(|it| *it == next);
        walk.push(next);
        if let Some(start) = seen {
            let name = |module: &&Names| [&["crate".to_owned()], &module[..]].concat().join("::");
            return Some(Vec::from_iter(walk[start..].iter().map(name)).join(" → "));
        }
    }
}

/// Every path in a file, outside its inline modules, which hold tests.
#[derive(Default)]
struct Paths(Vec<Names>);

impl Paths {
    fn add(&mut self, mut path: Names, tree: &UseTree) {
        match tree {
            UseTree::Path(part) => {
                path.push(part.ident.to_string());
                return self.add(path, &part.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.add(path.clone(), it));
            }
            UseTree::Name(last) => path.push(last.ident.to_string()),
            UseTree::Rename(last) => path.push(last.ident.to_string()),
            UseTree::Glob(_) => {}
        }
        self.0.push(path);
    }
}

impl Visit<'_> for Paths {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        self.0.push(vec!["self".to_owned(), module.ident.to_string()]);
    }

    fn visit_item_use(&mut self, import: &ItemUse) {
        self.add(Vec::new(), &import.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// The `crate` in `pub(crate)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycle_in(b: &str) -> Option<String> {
        let files = [("", "mod a; mod b; pub use a::A;"), ("a", "use crate::b::{B, C};"), ("b", b)];
        let module = |name: &str| name.split_terminator('/').map(str::to_owned).collect();
        cycle(&graph(&files.map(|(name, text)| (module(name), text.to_owned())).into()).unwrap())
    }

    #[test]
    fn a_cycle_is_found_through_imports_paths_and_the_root() {
        assert_eq!(cycle_in("pub(crate) struct B; mod tests { use super::*; }"), None);
        assert_eq!(cycle_in("fn f(_: super::a::A) {}").unwrap(), "crate::a → crate::b → crate::a");
        assert_eq!(cycle_in("use crate::A;").unwrap(), "crate → crate::a → crate::b → crate");
    }
}
