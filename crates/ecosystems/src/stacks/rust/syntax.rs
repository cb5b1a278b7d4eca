//! Rust keeps tests beside the code, in modules that results name.

mod splice;

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_distiller::Language;

use crate::reports::TestResult;
use crate::source::{InlineTests, ResultMatching, Syntax, folder_name, mentions, stem};

pub(super) const SYNTAX: &[Syntax] = &[Syntax {
    result_matching: ResultMatching {
        is_in_package,
        is_named_by,
        is_always_named: true,
        fails_as_a_whole: false,
        has_inherited_tests: false,
        has_whole_programs: false,
    },
    inline_tests: Some(InlineTests {
        signs: &[
            "test]",
            "test(",
            "test)",
            "[test",
            "::test",
            "cfg(any())",
            "cfg(false)",
            "cfg(FALSE)",
        ],
        splice: splice::splice,
        test_files,
        dropped_module,
    }),
    ..Syntax::new(&["rs"], Language::Rust, include_str!("rust.scm"))
        .with_editing(&super::editing::EDITING)
}];

fn is_in_package(file: &RepoPath, package: &str) -> bool {
    let Some(folder) = file.folder().strip_prefix(package) else { return false };
    ["src/", "tests/", "examples/", "benches/"].iter().any(|it| folder.starts_with(it))
}

fn is_named_by(file: &RepoPath, result: &TestResult) -> bool {
    match (folder_name(file), stem(file)) {
        ("src", "lib" | "main") => result.unit.is_empty() || result.unit.starts_with("src/"),
        (module, "mod" | "main") | (_, module) => mentions(result, module),
    }
}

/// The files of modules under `#[cfg(test)]`, and Cargo's own if only tests need their changes.
fn test_files(change: &[FileChange]) -> Vec<&RepoPath> {
    let sources = change.iter().filter(|file| file.path.extension() == "rs");
    let modules: Vec<_> = sources.flat_map(|file| splice::test_modules(file.new_text())).collect();
    let manifests: Vec<_> =
        change.iter().filter(|it| it.path.file_name() == "Cargo.toml").collect();
    let are_manifests_for_tests =
        !manifests.is_empty() && manifests.into_iter().all(differs_only_for_tests);

    let is_test_file = |path: &&RepoPath| match path.file_name().strip_suffix(".rs") {
        Some(stem) => modules
            .iter()
            .any(|module| *module == stem || path.folder().ends_with(&format!("/{module}/"))),
        None => are_manifests_for_tests && path.file_name().starts_with("Cargo."),
    };
    change.iter().map(|file| &file.path).filter(is_test_file).collect()
}

fn differs_only_for_tests(manifest: &FileChange) -> bool {
    let product = |text: &str| {
        let mut tables: serde_json::Map<_, _> = toml_edit::de::from_str(text).ok()?;
        tables.retain(|name, _| name != "dev-dependencies" && name != "test");
        Some(tables)
    };
    product(manifest.old_text()) == product(manifest.new_text())
}

/// Rust runs a file of tests only while a `mod` line names it.
fn dropped_module(file: &FileChange, change: &[FileChange]) -> Option<String> {
    let is_accounted_for = |name: &str| {
        change.iter().any(|other| {
            let declares_it = other.added().any(|(_, line)| declared_module(line) == Some(name));
            let has_left = other.after.is_none() || other.moved_from.is_some();
            declares_it || has_left && other.paths().any(|path| path.as_str().contains(name))
        })
    };
    let mut removed = file.removed().filter_map(|(_, line)| declared_module(line));
    removed.find(|name| name.contains("test") && !is_accounted_for(name)).map(str::to_owned)
}

fn declared_module(line: &str) -> Option<&str> {
    let (before, name) = line.strip_suffix(';')?.rsplit_once("mod ")?;
    (!before.trim_start().starts_with("//")).then_some(name)
}
