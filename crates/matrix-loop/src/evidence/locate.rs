//! From what a runner says about a test's place to the project's own paths.

use std::collections::HashMap;
use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_checks::reports::TestResult;

const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// The tree that a runner ran in.
pub(super) struct Locator<'a> {
    pub(super) top: &'a Path,
    pub(super) files: &'a [RepoPath],
}

impl Locator<'_> {
    /// For a runner that was started in `from`. A file that is not among ours becomes a mere hint.
    pub(super) fn locate(
        &self,
        mut results: Vec<TestResult>,
        from: Option<&Path>,
    ) -> Vec<TestResult> {
        let mut folders = HashMap::new();
        for result in &mut results {
            let Some(named) = result.file.take() else {
                let key = (result.unit.clone(), result.package.clone());
                result.folder.clone_from(folders.entry(key).or_insert_with(|| self.folder(result)));
                continue;
            };
            let above =
                from.unwrap_or(self.top).ancestors().take_while(|it| it.starts_with(self.top));
            let mut paths = above.filter_map(|folder| {
                RepoPath::new(folder.join(&named).strip_prefix(self.top).ok()?)
            });
            result.file = paths
                .find(|path| self.files.binary_search(path).is_ok())
                .map(|path| path.to_string());
            if result.file.is_none() && result.unit.is_empty() {
                result.unit = Path::new(&named)
                    .strip_prefix(self.top)
                    .map_or(named.clone(), |it| it.display().to_string());
            }
        }
        results
    }

    /// That of the one crate or Go package that `result` can be from.
    fn folder(&self, result: &TestResult) -> Option<String> {
        let manifests =
            |name: &'static str| self.files.iter().filter(move |file| file.file_name() == name);
        let read = |file: &RepoPath| {
            pitcrew_storage::read_text(&self.top.join(file), MAX_MANIFEST_BYTES).unwrap_or_default()
        };
        if result.unit.ends_with(".rs") {
            let has_unit = |manifest: &&RepoPath| {
                self.top.join(manifest.folder()).join(&result.unit).is_file()
            };
            let mut crates: Vec<_> = manifests("Cargo.toml").filter(has_unit).collect();
            let name = format!("name=\"{}\"", result.package.replace('-', "_"));
            if crates.len() > 1 {
                crates.retain(|manifest| {
                    read(manifest)
                        .replace(' ', "")
                        .replace('-', "_")
                        .replace('\'', "\"")
                        .lines()
                        .any(|line| line == name)
                });
            }
            return <[_; 1]>::try_from(crates).ok().map(|[manifest]| manifest.folder().to_owned());
        }
        let within = |manifest: &RepoPath| {
            let text = read(manifest);
            let module = text.lines().find_map(|line| line.strip_prefix("module "))?.trim();
            let rest = format!("{}/", result.unit).strip_prefix(&format!("{module}/"))?.to_owned();
            Some((module.len(), format!("{}{rest}", manifest.folder())))
        };
        manifests("go.mod").filter_map(within).max().map(|(_, folder)| folder)
    }
}
