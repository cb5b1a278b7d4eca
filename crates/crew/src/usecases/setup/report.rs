//! Changes the files that `setup` is about, and keeps the list of what it did.

use std::path::PathBuf;

use pitcrew_agent_core::{displayed_by, text};
use pitcrew_editors::{Change, ConfigFile, Editor};
use serde::Serialize;

use crate::error::Error;

/// What a setup has done, or would.
#[derive(Debug, Default, Serialize)]
pub struct SetupReport {
    pub(super) dry_run: bool,
    pub(super) remove: bool,
    files: Vec<TouchedFile>,
    /// What is saved in the user's config, in words, since a diff would show its tokens.
    pub(super) saved: Vec<String>,
    pub(super) failures: Vec<String>,
    /// What only a person can do.
    pub(super) to_do: Vec<String>,
}

#[derive(Debug, Serialize)]
struct TouchedFile {
    owner: &'static str,
    path: PathBuf,
    /// `created`, `changed`, `deleted`, `unchanged` or `left_alone`.
    action: &'static str,
    diff: Option<String>,
    snippet: Option<String>,
}

displayed_by!(SetupReport, "setup.txt");

impl SetupReport {
    pub(super) fn new(dry_run: bool, remove: bool) -> Self {
        Self { dry_run, remove, ..Self::default() }
    }

    /// Whether all that was asked for could be done.
    pub fn is_whole(&self) -> bool {
        self.failures.is_empty()
    }

    pub(super) fn edit(&mut self, editor: &dyn Editor, file: &ConfigFile) {
        let change = if self.remove { file.without_ours() } else { file.with_ours() };
        let done = change
            .map_err(|it| it.to_string())
            .and_then(|it| self.apply(editor.name(), it).map_err(|it| it.to_string()));
        if let Err(cause) = done {
            self.failures.push(cause);
            let path = file.path().to_owned();
            let snippet = Some(file.snippet());
            self.files.push(TouchedFile {
                owner: editor.name(),
                path,
                action: "left_alone",
                diff: None,
                snippet,
            });
        }
    }

    pub(super) fn apply(&mut self, owner: &'static str, change: Change) -> Result<(), Error> {
        let action = match (change.before.is_empty(), change.after.is_empty()) {
            _ if change.is_idle() && self.remove => return Ok(()),
            _ if change.is_idle() => "unchanged",
            (true, _) => "created",
            (_, true) => "deleted",
            _ => "changed",
        };
        if !self.dry_run && !change.is_idle() {
            change.apply()?;
        }
        let diff =
            (self.dry_run && !change.is_idle()).then(|| text::diff(&change.before, &change.after));
        self.files.push(TouchedFile { owner, path: change.path, action, diff, snippet: None });
        Ok(())
    }
}
