//! One file for each editor.

mod claude;
mod claude_desktop;
mod cline;
mod codex;
mod cursor;
mod gemini;
mod vscode;
mod windsurf;

use std::path::PathBuf;

use crate::{ConfigFile, Dialect, Install, Machine};

/// All that pitcrew can register with.
pub const EDITORS: &[&dyn Editor] = &[
    &claude::ClaudeCode,
    &claude_desktop::ClaudeDesktop,
    &cursor::Cursor,
    &cline::Cline,
    &codex::Codex,
    &gemini::Gemini,
    &vscode::VsCode,
    &windsurf::Windsurf,
];

/// A program that a person codes in with a model.
pub trait Editor: Send + Sync {
    /// What flags call it. Its own program has this name too, if it has one.
    fn id(&self) -> &'static str;

    /// What people call it.
    fn name(&self) -> &'static str;

    /// A folder that exists once it has been used.
    fn folder(&self, machine: &Machine) -> PathBuf;

    /// The files that register the server and the hooks. None could be committed.
    fn files(&self, install: &Install) -> Vec<ConfigFile>;

    /// How it talks to a hook, if it has one.
    fn dialect(&self) -> Option<&dyn Dialect> {
        None
    }

    /// The files and folders of its plans and memories. One that is relative lies in a project.
    fn notebooks(&self, _machine: &Machine) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What a person must still do before it runs the hooks that have been registered.
    fn obstacle(&self, _machine: &Machine) -> Option<&'static str> {
        None
    }
}

/// The editor with this id, in any letter case.
pub fn editor(id: &str) -> Option<&'static dyn Editor> {
    EDITORS.iter().copied().find(|editor| editor.id().eq_ignore_ascii_case(id))
}

/// The dialect of the editor with this id.
pub fn dialect(id: &str) -> Option<&'static dyn Dialect> {
    editor(id)?.dialect()
}

/// The value of a JSON file, or null.
fn settings(file: &std::path::Path) -> serde_json::Value {
    let text = pitcrew_storage::read_text(file, 1 << 20).unwrap_or_default();
    jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default()
}
