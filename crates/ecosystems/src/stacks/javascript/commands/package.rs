//! One `package.json`, with its workspace and its package manager.

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

use crate::Files;
use crate::commands::folders::{self, entries, strings};
use crate::commands::shell;

const DEPENDENCY_TABLES: &[&str] = &["dependencies", "devDependencies", "optionalDependencies"];
const EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
/// Where a project has several lockfiles, the first of these counts.
const LOCKFILES: &[(&str, Manager)] = &[
    ("pnpm-lock.yaml", Manager::Pnpm),
    ("yarn.lock", Manager::YarnClassic),
    ("package-lock.json", Manager::Npm),
    ("npm-shrinkwrap.json", Manager::Npm),
    ("bun.lock", Manager::Bun),
    ("bun.lockb", Manager::Bun),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Manager {
    Npm,
    Pnpm,
    YarnClassic,
    /// Yarn 2 and later.
    YarnBerry,
    Bun,
}

pub(super) struct Package {
    pub(super) folder: String,
    pub(super) manifest: Value,
    pub(super) manager: Manager,
    /// Whether there is a lockfile in its own folder.
    pub(super) is_locked: bool,
    /// The patterns of its members' folders. One that starts with `!` excludes.
    workspaces: Vec<String>,
}

impl Manager {
    pub(super) fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::YarnClassic | Self::YarnBerry => "yarn",
            Self::Bun => "bun",
        }
    }

    /// The line that runs the script with this `name`.
    pub(super) fn run(self, name: &str) -> String {
        // Bun reads every folder above the project before it runs a script, which a run may not do.
        let program = if self == Self::Bun { "npm" } else { self.program() };
        match name {
            "test" => format!("{program} test"),
            _ => format!("{program} run {}", shell::word(name)),
        }
    }
}

impl Package {
    pub(super) fn open(files: &Files<'_>, folder: &str) -> Self {
        let manifest = files.json(&format!("{folder}package.json"));
        let workspaces = [
            strings(&manifest["workspaces"]),
            strings(&manifest["workspaces"]["packages"]),
            strings(&files.yaml(&format!("{folder}pnpm-workspace.yaml"))["packages"]),
        ];
        Self {
            folder: folder.to_owned(),
            manager: manager(files, folder, &manifest),
            is_locked: LOCKFILES.iter().any(|(name, _)| files.has(&format!("{folder}{name}"))),
            workspaces: workspaces.concat(),
            manifest,
        }
    }

    pub(super) fn name(&self) -> &str {
        self.manifest["name"].as_str().unwrap_or_default()
    }

    pub(super) fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    pub(super) fn script_names(&self) -> impl Iterator<Item = &str> {
        entries(&self.manifest["scripts"]).map(|(name, _)| name.as_str())
    }

    pub(super) fn depends_on(&self, name: &str) -> bool {
        DEPENDENCY_TABLES.iter().any(|table| !self.manifest[table][name].is_null())
    }

    pub(super) fn has_something_to_install(&self) -> bool {
        let has_entries = |table: &&str| entries(&self.manifest[table]).next().is_some();
        self.is_locked || !self.workspaces.is_empty() || DEPENDENCY_TABLES.iter().any(has_entries)
    }

    /// Whether the package in `folder` belongs to this one's workspace.
    pub(super) fn has_member(&self, folder: &str) -> bool {
        let Some(path) = folder.strip_prefix(&self.folder).and_then(|it| it.strip_suffix('/'))
        else {
            return false;
        };
        let matches = |pattern: &str| {
            folders::matches(pattern.trim_start_matches("./").trim_end_matches('/'), path, '/')
        };
        let mut exclusions = self.workspaces.iter().filter_map(|it| it.strip_prefix('!'));
        self.workspaces.iter().any(|it| matches(it)) && !exclusions.any(matches)
    }

    /// The members of its workspace, which share its package manager.
    pub(super) fn members(&self, files: &Files<'_>) -> Vec<Self> {
        let manifests =
            files.below(&self.folder).iter().filter(|it| it.file_name() == "package.json");
        let folders = manifests.map(RepoPath::folder).filter(|folder| self.has_member(folder));
        folders.map(|folder| Self { manager: self.manager, ..Self::open(files, folder) }).collect()
    }

    /// Its test files, and those of its members.
    pub(super) fn tests<'a>(
        &self,
        files: &Files<'a>,
    ) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        files.below(&self.folder).iter().filter(|file| {
            EXTENSIONS.contains(&file.extension())
                && file.is_test_code()
                && folders::is_product(file.folder())
        })
    }
}

/// The name and version in `packageManager`, such as `pnpm` and `9.6.0`.
pub(super) fn declared_manager(manifest: &Value) -> Option<(&str, &str)> {
    let (name, version) = manifest["packageManager"].as_str()?.split_once('@')?;
    Some((name, version.split('+').next()?))
}

fn manager(files: &Files<'_>, folder: &str, manifest: &Value) -> Manager {
    let has = |name: &str| files.has(&format!("{folder}{name}"));
    let by_lockfile = LOCKFILES.iter().find(|(name, _)| has(name)).map(|(_, manager)| *manager);
    let manager = match declared_manager(manifest) {
        Some(("npm", _)) => Manager::Npm,
        Some(("pnpm", _)) => Manager::Pnpm,
        Some(("bun", _)) => Manager::Bun,
        Some(("yarn", version)) if version.starts_with("1.") => Manager::YarnClassic,
        Some(("yarn", _)) => Manager::YarnBerry,
        _ if has("pnpm-workspace.yaml") => Manager::Pnpm,
        _ => by_lockfile.unwrap_or(Manager::Npm),
    };
    let has_berry_lockfile = || files.text(&format!("{folder}yarn.lock")).contains("\n__metadata:");
    match manager {
        Manager::YarnClassic if has_berry_lockfile() => Manager::YarnBerry,
        // Berry runs nothing without a lockfile, and we must not leave one.
        Manager::YarnBerry if !has("yarn.lock") => Manager::Npm,
        manager => manager,
    }
}
