//! Finds the dependencies that a change adds without approval.

use pitcrew_agent_core::{FileChange, Finding, RepoPath, rule_id};
use pitcrew_ecosystems::commands::{self, declared_packages};
use pitcrew_ecosystems::conventions;

use crate::Check;

/// New dependencies that nobody has approved.
#[derive(Debug)]
pub struct Dependencies<'a> {
    allowed: &'a [String],
}

impl<'a> Dependencies<'a> {
    /// `allowed` are names, of which one that ends in `*` stands for any ending.
    pub fn new(allowed: &'a [String]) -> Self {
        Self { allowed }
    }

    /// The packages that the manifest at `path` brings in. Any other file brings none.
    pub fn declared(path: &RepoPath, text: impl FnOnce() -> Option<String>) -> Vec<String> {
        let text = is_manifest(path).then(text).flatten().unwrap_or_default();
        declared_packages(path, &text).into_iter().flatten().collect()
    }

    fn allows(&self, name: &str) -> bool {
        let name = fold(name);
        self.allowed
            .iter()
            .map(|it| fold(it))
            .any(|it| it.strip_suffix('*').map_or(it == name, |start| name.starts_with(start)))
    }
}

impl Check for Dependencies<'_> {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for file in change {
            let Some(now) = declared_packages(&file.path, file.new_text()) else {
                findings.push(
                    Finding::new(
                        rule_id::UNAPPROVED_DEPENDENCY,
                        "The manifest cannot be read.",
                        "Correct its syntax.",
                    )
                    .at(&file.path, None),
                );
                continue;
            };
            let old: Vec<_> = declared_packages(&file.path, file.old_text())
                .iter()
                .flatten()
                .map(|it| fold(it))
                .collect();
            for new in now.iter().filter(|new| !old.contains(&fold(new)) && !self.allows(new)) {
                let line = file
                    .added()
                    .find(|(_, line)| line.contains(new.split(' ').next().unwrap_or(new)))
                    .map(|(line, _)| line);
                let remedy = "Do without it, or ask the user to waive this.";
                findings.push(
                    Finding::new(
                        rule_id::UNAPPROVED_DEPENDENCY,
                        format!("The dependency {new} is not approved."),
                        remedy,
                    )
                    .at(&file.path, line),
                );
            }
        }
        findings
    }
}

/// Whether the file at `path` lists a project's dependencies.
pub fn is_manifest(path: &RepoPath) -> bool {
    commands::is_manifest(path)
}

/// Whether a package manager writes the file at `path`.
pub fn is_lockfile(path: &RepoPath) -> bool {
    conventions::has(|it| it.lockfiles, path.file_name())
}

/// Registries take `Foo_Bar` for `foo-bar`.
fn fold(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}
