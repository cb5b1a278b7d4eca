//! Where a path leads, and whether a command may go there.

use std::path::{Component, Path, PathBuf};

use crate::judge::{Judge, Shell};
use crate::rule;

/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;
const FUEL_PER_COMPONENT: usize = 8;
const STREAMS: &[&str] = &["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// Files and folders that decide what git runs, and what editors and pitcrew permit.
const GUARDED: &[&str] = &[
    ".git",
    ".mcp-agent.json",
    ".mcp.json",
    ".claude",
    ".codex",
    ".cursor",
    ".devin",
    ".gemini",
    ".windsurf",
    ".vscode",
    ".husky",
    ".envrc",
];

impl Judge<'_> {
    pub(crate) fn read(&mut self, path: &str, shell: &Shell) {
        let in_sight = self.context.in_sight.as_ref().filter(|_| !self.is_acting);
        if !in_sight.is_some_and(|folder| real(&shell.folder.join(path)).starts_with(real(folder)))
        {
            self.locate(path, shell);
        }
        if let Some(list) = path.strip_prefix('@') {
            self.locate(list, shell);
        }
    }

    pub(crate) fn write(&mut self, path: &str, shell: &Shell) {
        let is_guarded =
            |part: &std::ffi::OsStr| GUARDED.iter().any(|name| part.eq_ignore_ascii_case(name));
        if self.locate(path, shell).is_some_and(|inside| inside.iter().any(is_guarded)) {
            self.raise(rule::RECONFIGURE, path);
        }
    }

    pub(crate) fn is_inside(&self, path: &str, shell: &Shell) -> bool {
        real(&shell.folder.join(path)).starts_with(&self.sandbox)
    }

    /// Remembers that the line itself fills this file, so that it is not then run unseen.
    pub(crate) fn note_redirect(&mut self, path: &str, shell: &Shell) {
        self.redirected.insert(lexical(&shell.folder.join(path)));
    }

    /// Judges a word that may or may not be a path. `/etc/hosts` is one, and the route `/orders` is
    /// not.
    pub(crate) fn mention(&mut self, word: &str, shell: &Shell) {
        for part in word.split(['=', ',']).filter(|part| !part.contains(['\n', ' '])) {
            // `-f/etc/hosts` and `@../list` hold a path too.
            let is_option = part.starts_with('-') && !part.starts_with("--");
            let part = part.get(2..).filter(|_| is_option).unwrap_or(part).trim_start_matches('@');
            let top: PathBuf = Path::new(part).components().take(2).collect();
            if !top.has_root() || top.exists() {
                self.read(part, shell);
            }
        }
    }

    /// Where `path` is in the sandbox. If it is elsewhere, that is the verdict.
    fn locate(&mut self, path: &str, shell: &Shell) -> Option<PathBuf> {
        if self.tilde_names.iter().any(|name| name.word == path) {
            self.raise(rule::OUTSIDE, path);
            return None;
        }
        let full = shell.folder.join(path);
        if STREAMS.contains(&path) || !self.spend(FUEL_PER_COMPONENT * full.components().count()) {
            return None;
        }
        // The system follows links before `..`; Node, Go and others drop `..` first.
        let is_climbing = full.components().any(|part| part == Component::ParentDir);
        let leaves_by_text = is_climbing && !real(&lexical(&full)).starts_with(&self.sandbox);
        let inside = real(&full)
            .strip_prefix(&self.sandbox)
            .ok()
            .filter(|_| !leaves_by_text)
            .map(Path::to_owned);
        if inside.is_none() {
            self.raise(
                rule::OUTSIDE,
                if path == "." { shell.folder.to_str().unwrap_or(path) } else { path },
            );
        }
        inside
    }
}

/// An absolute `path` with its links followed one by one. What does not exist is taken as written.
pub(crate) fn real(path: &Path) -> PathBuf {
    follow(PathBuf::new(), path, &mut { MAX_LINKS })
}

fn follow(from: PathBuf, path: &Path, links_left: &mut usize) -> PathBuf {
    path.components().fold(from, |mut here, part| {
        step(&mut here, part);
        match here.read_link() {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                here.pop();
                follow(here, &target, links_left)
            }
            _ => here,
        }
    })
}

/// `path` with each `..` taking away the name before it.
pub(crate) fn lexical(path: &Path) -> PathBuf {
    let mut here = PathBuf::new();
    path.components().for_each(|part| step(&mut here, part));
    here
}

fn step(here: &mut PathBuf, part: Component<'_>) {
    match part {
        Component::CurDir => {}
        Component::ParentDir => _ = here.pop(),
        _ => here.push(part),
    }
}
