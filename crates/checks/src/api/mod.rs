//! Finds changes to the public API in a refactoring.
//!
//! A refactoring leaves what other code can use as it was.

mod exports;
mod module;

use std::collections::BTreeMap;

use pitcrew_agent_core::{FileChange, Finding, RepoPath, rule_id};

use self::exports::Export;
use self::module::{Item, Module};
use crate::Check;

/// How many declarations of each kind are named for one module.
const MAX_NAMED: usize = 10;
/// How many `export *` in a row are followed.
const MAX_HOPS: usize = 4;
const REMEDY: &str = "Keep it as it was; what has moved can be exported from here again. If the ticket asks for this, or no caller can tell, ask the user to waive it.";

/// Public declarations that are gone from any module, or new in one that is being refactored.
#[derive(Debug)]
pub struct Api<'a> {
    refactored: &'a [String],
}

/// The modules that a change touches, on one side of it, by the path that imports them.
#[derive(Default)]
struct Modules(BTreeMap<String, Module>);

impl<'a> Api<'a> {
    /// Other files than the `refactored` ones may gain declarations, as a helper that is moved out must.
    pub fn new(refactored: &'a [String]) -> Self {
        Self { refactored }
    }

    /// The public API of the file at `path`, an item to a line. A test, or a file in no known language, has none.
    pub fn of(path: &RepoPath, text: &str) -> Vec<String> {
        let Some(module) = Module::read(path, text) else { return Vec::new() };
        module.items.into_values().chain(module.exports.iter().map(Export::to_string)).collect()
    }
}

impl Check for Api<'_> {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let finding = |path: &RepoPath, message: String| {
            Finding::new(rule_id::API_CHANGED, message, REMEDY).at(path, None)
        };
        let mut before = Modules::default();
        let mut after = Modules::default();
        let mut findings = Vec::new();
        for file in change {
            let old_path = file.moved_from.as_ref().unwrap_or(&file.path);
            if before
                .add(old_path, file.before.as_deref())
                .and(after.add(&file.path, file.after.as_deref()))
                .is_none()
            {
                findings.push(finding(
                    &file.path,
                    "The file is too large or deep for its public API to be compared.".to_owned(),
                ));
            }
        }
        for (name, old) in &before.0 {
            let gone = after.lacks(name, &before);
            findings.extend(gone.iter().take(MAX_NAMED).map(|(_, it)| {
                finding(&old.path, format!("The public `{it}` is changed or gone."))
            }));
            if self.refactored.iter().any(|path| path == old.path.as_str())
                && after.0.contains_key(name)
            {
                let new = before
                    .lacks(name, &after)
                    .into_iter()
                    .filter(|(name, _)| gone.iter().all(|(old, _)| old != name));
                // Every module of Python has variables, such as its logger, that nobody else uses.
                let new = new.filter(|(_, it)| {
                    old.path.extension() != "py" || it.contains("def ") || it.contains("class ")
                });
                findings.extend(
                    new.take(MAX_NAMED)
                        .map(|(_, it)| finding(&old.path, format!("`{it}` is newly public."))),
                );
            }
        }
        findings
    }
}

impl Modules {
    /// `None` for a file that is past the distiller's limits.
    fn add(&mut self, path: &RepoPath, text: Option<&str>) -> Option<()> {
        if let Some(text) = text {
            let file = Module::read(path, text)?;
            match self.0.get_mut(&module::name(path)) {
                Some(module) => module.merge(file),
                None => drop(self.0.insert(module::name(path), file)),
            }
        }
        Some(())
    }

    /// What the module `name` offers on the `other` side and not on this one: each name, and how it reads.
    fn lacks(&self, name: &str, other: &Self) -> Vec<(String, String)> {
        let ours = self.reach(name);
        let theirs = other.reach(name);
        let exports =
            || ours.iter().flat_map(|module| module.exports.iter().chain(&module.imports));
        // In Rust the parent says whether a module was public, and a method goes with its type.
        let is_anywhere_enough =
            |item: &Item| item.is_impl() || ours.is_empty() && name.ends_with(".rs");
        let has_item = |item: &Item| {
            let is_passed_on =
                exports().any(|it| it.passes_on(item.outermost())) || is_anywhere_enough(item);
            ours.iter().any(|it| it.items.contains_key(item))
                || is_passed_on && self.0.values().any(|it| it.items.contains_key(item))
        };
        let has_export = |export: &Export| match export {
            _ if exports().any(|it| it == export) => true,
            Export::All(source) => other.behind(source, name).is_some(),
            Export::Named { name, .. } => {
                ours.iter().any(|it| it.items.keys().any(|item| item.outermost() == name))
            }
        };
        let items = theirs.iter().flat_map(|it| &it.items).filter(|(item, _)| !has_item(item));
        let lost = theirs.iter().flat_map(|it| &it.exports).filter(|export| !has_export(export));
        items
            .map(|(item, shown)| (item.path.join(" "), shown.clone()))
            .chain(lost.map(|it| (it.to_string(), it.to_string())))
            .collect()
    }

    /// The module `name`, and those that it exports as a whole.
    fn reach(&self, name: &str) -> Vec<&Module> {
        let mut reached = Vec::from_iter(self.0.get(name));
        for _ in 0..MAX_HOPS {
            let sources = reached
                .iter()
                .flat_map(|it| it.exports.iter().chain(&it.imports))
                .filter_map(Export::whole_source);
            let next: Vec<_> = sources.filter_map(|source| self.behind(source, name)).collect();
            reached.extend(next);
            reached.sort_by_key(|module| &module.path);
            reached.dedup_by_key(|module| &module.path);
        }
        reached
    }

    /// Of the modules whose path ends in `source`, the nearest to the one called `from`.
    fn behind(&self, source: &str, from: &str) -> Option<&Module> {
        let is_it = |name: &str| {
            name != from
                && name
                    .rsplit_once('.')
                    .is_some_and(|(stem, _)| stem.rsplit('/').next() == Some(source))
        };
        let shared =
            |name: &str| name.bytes().zip(from.bytes()).take_while(|(a, b)| a == b).count();
        self.0
            .iter()
            .filter(|(name, _)| is_it(name))
            .max_by_key(|(name, _)| shared(name))
            .map(|(_, module)| module)
    }
}
