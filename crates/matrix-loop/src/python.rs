//! An editable install leads to the folder that it was made in, which is seldom the one under test.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::RepoPath;

use crate::contract::commands::quote;

const MAX_PACKAGES: usize = 100;

/// The shell line that has Python import the packages among `files` from `top`, or none if there are none.
pub fn own_source_first(top: &Path, files: &[RepoPath]) -> String {
    let is_project = |name: &str| ["pyproject.toml", "setup.py", "setup.cfg"].contains(&name);
    let projects = files.iter().filter(|file| is_project(file.file_name()) && !file.is_test());
    let loose = files
        .iter()
        .any(|file| file.extension() == "py" && file.folder().starts_with("src/"))
        .then(|| top.to_owned());
    let source = |project: PathBuf| {
        let is_apart = project.join("src").is_dir() && !project.join("src/__init__.py").exists();
        if is_apart { project.join("src") } else { project }.to_string_lossy().into_owned()
    };
    let projects = projects.map(|file| top.join(file.folder())).chain(loose);
    let sources = Vec::from_iter(BTreeSet::from_iter(projects.take(MAX_PACKAGES).map(source)));
    if sources.is_empty() {
        return String::new();
    }
    format!("export PYTHONPATH={}\"${{PYTHONPATH:+:$PYTHONPATH}}\"\n", quote(&sources.join(":")))
}
