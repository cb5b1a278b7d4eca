//! The names that a project declares for its task runners, and its Cargo aliases.
//!
//! The files are read line by line and not parsed. A name that is missed is only asked about.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::judge::{Judge, Shell};
use crate::paths;
use crate::variables::lists;

const MAX_BYTES: u64 = 256 << 10;
const BYTES_PER_FUEL: usize = 16;

/// Each row has some runners, their files, and the text in such a file that the tasks follow.
const TASK_FILES: &[(&str, &str, &str)] = &[
    ("make gmake", "GNUmakefile makefile Makefile", ""),
    ("just", "justfile Justfile .justfile", ""),
    ("task", "Taskfile.yml Taskfile.yaml", "tasks:"),
    (
        "mise",
        "mise.toml .mise.toml mise/config.toml .mise/config.toml .config/mise.toml .config/mise/config.toml",
        "[tasks",
    ),
    ("poe", "pyproject.toml", "[tool.poe"),
    ("composer", "composer.json", "\"scripts\""),
    ("deno", "deno.json deno.jsonc", "\"tasks\""),
    ("rake rails", "Rakefile", ""),
];
/// Each file in these folders is a task of mise's, and `test/unit` is named `test:unit`.
const MISE_TASK_FOLDERS: &str = "mise-tasks .mise-tasks mise/tasks .mise/tasks .config/mise/tasks";
const ENTRY_POINTS: &[&str] = &["[project.scripts]", "[tool.poetry.scripts]", "[tool.pdm.scripts]"];
/// What may stand before a task's name on the line that declares it.
const OPENERS: &[&str] = &["[tasks.", "[tool.poe.tasks.", "task :", "task ", "@", ""];

impl Judge<'_> {
    /// Whether the file of `runner` in the working folder has a task with this name.
    pub(crate) fn has_task(&mut self, runner: &str, name: &str, shell: &Shell) -> bool {
        let Some((_, files, marker)) = TASK_FILES.iter().find(|row| lists(row.0, runner)) else {
            return false;
        };
        let text = files.split(' ').find_map(|file| self.manifest(&shell.folder.join(file)));
        let tasks = text.as_deref().and_then(|text| text.get(text.find(marker)?..));
        tasks.is_some_and(|tasks| tasks.lines().any(|line| declares(line, name)))
            || runner == "mise" && self.has_mise_file_task(name, shell)
    }

    fn has_mise_file_task(&mut self, name: &str, shell: &Shell) -> bool {
        let file = name.replace(':', "/");
        !name.contains(['/', '.'])
            && MISE_TASK_FOLDERS.split(' ').any(|folder| {
                self.manifest(&shell.folder.join(format!("{folder}/{file}"))).is_some()
            })
    }

    /// Whether the Python project in the working folder installs a program with this name.
    pub(crate) fn has_entry_point(&mut self, name: &str, shell: &Shell) -> bool {
        let text = self.manifest(&shell.folder.join("pyproject.toml")).unwrap_or_default();
        ENTRY_POINTS.iter().any(|header| setting(&text, header, name).is_some())
    }

    /// The words that `cargo NAME` stands for, from the nearest config in the sandbox.
    pub(crate) fn cargo_alias(&mut self, name: &str, shell: &Shell) -> Option<Vec<String>> {
        shell.folder.ancestors().find_map(|folder| {
            let config = self.manifest(&folder.join(".cargo/config.toml"))?;
            let value = setting(&config, "[alias]", name)?;
            // A value that goes on in the next line would be judged by its start alone.
            let is_whole = !value.starts_with("\"\"\"")
                && !value.starts_with("'''")
                && value.starts_with('[') == value.ends_with(']');
            let words = value.split(['"', '\'']).skip(1).step_by(2).flat_map(str::split_whitespace);
            is_whole.then(|| words.map(str::to_owned).collect())
        })
    }

    /// The text of a regular file in the sandbox. Opening a named pipe would never return.
    fn manifest(&mut self, path: &Path) -> Option<String> {
        if !self.spend(path.as_os_str().len()) {
            return None;
        }
        let path = Some(paths::real(path)).filter(|it| it.starts_with(&self.sandbox))?;
        let mut bytes = Vec::new();
        File::open(path.is_file().then_some(path)?)
            .ok()?
            .take(MAX_BYTES)
            .read_to_end(&mut bytes)
            .ok()?;
        self.spend(bytes.len() / BYTES_PER_FUEL).then(|| String::from_utf8_lossy(&bytes).into())
    }
}

/// The rest of the line that sets `name` in the TOML table that `header` opens.
fn setting<'a>(text: &'a str, header: &str, name: &str) -> Option<&'a str> {
    let table = text.split_once(header)?.1.split("\n[").next()?;
    table.lines().find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim().trim_matches('"') == name).then_some(value.trim())
    })
}

fn declares(line: &str, name: &str) -> bool {
    // A line that starts with a tab is a command of a recipe.
    let line = line.trim_start_matches(' ');
    OPENERS.iter().any(|opener| {
        let rest = line.strip_prefix(opener).map(|it| it.trim_start_matches(['"', '\'']));
        rest.and_then(|it| it.strip_prefix(name)).is_some_and(|rest| {
            let ends_name =
                rest.is_empty() || rest.starts_with([':', ' ', '=', '"', '\'', ']', '.']);
            ends_name && (!opener.is_empty() || rest.contains([':', '=']))
        })
    })
}
