//! From what a runner says about a test's place to the project's own paths.

use std::collections::HashMap;
use std::path::Path;

use pitcrew_agent_core::RepoPath;

use crate::Files;
use crate::reports::TestResult;

/// Makes `results` the same wherever the project lies. They come from a runner that started in
/// the folder `from` of the tree at `top`. A file that is not among `files` becomes a mere hint.
pub fn locate(results: &mut [TestResult], top: &Path, from: &Path, files: &Files<'_>) {
    let top_text = format!("{}/", top.display());
    let mut places = HashMap::new();
    for result in results {
        for name in result.path.iter_mut().filter(|name| name.contains(&top_text)) {
            *name = name.replace(&top_text, "");
        }
        let Some(named) = result.file.take() else {
            let package = (result.unit.clone(), result.package.clone());
            let find = || {
                let file = super::all().find_map(|stack| (stack.test_file)(result, files));
                (file, super::all().find_map(|stack| (stack.package_folder)(result, files)))
            };
            (result.file, result.folder) = places.entry(package).or_insert_with(find).clone();
            continue;
        };
        let named = named.strip_prefix("file://").unwrap_or(&named);
        result.file = from
            .ancestors()
            .take_while(|folder| folder.starts_with(top))
            .filter_map(|folder| RepoPath::new(folder.join(named).strip_prefix(top).ok()?))
            .map(|path| path.to_string())
            .find(|path| files.has(path));
        if result.file.is_none() && result.unit.is_empty() {
            named.strip_prefix(&top_text).unwrap_or(named).clone_into(&mut result.unit);
        }
    }
}
