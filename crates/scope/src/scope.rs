use std::ops::RangeInclusive;

use pitcrew_agent_core::{RepoPath, secret};
use pitcrew_distiller::{Distiller, MAX_SOURCE_BYTES};
use pitcrew_storage::Root;

use crate::{Context, mentions, pack, paths, related, symbols};

/// One working tree, to be searched.
pub struct Scope<'a> {
    root: &'a Root,
    pub(crate) files: &'a [RepoPath],
    pub(crate) distiller: &'a dyn Distiller,
}

/// What a text names.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub(crate) hits: Vec<Hit>,
    /// Folders, and files that are yet to be made.
    pub(crate) places: Vec<RepoPath>,
    /// Whether the text named none of the files.
    pub is_guess: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub(crate) path: RepoPath,
    pub(crate) why: String,
    /// The functions in it that were named.
    pub(crate) functions: Vec<RangeInclusive<usize>>,
}

impl<'a> Scope<'a> {
    /// The tree at `root`. Only `files`, which are in order, are ever read.
    pub fn new(root: &'a Root, files: &'a [RepoPath], distiller: &'a dyn Distiller) -> Self {
        Self { root, files, distiller }
    }

    /// The files that `text` names: by path first, then by symbol, then by folder.
    pub fn find(&self, text: &str) -> Found {
        let mut found = Found::default();
        let paths = mentions::paths(text);
        paths::find_files(self.files, &paths, &mut found);
        symbols::find(self, text, &mut found);
        paths::find_folders(self.files, &paths, &mut found);
        found
    }

    /// As [`find`](Self::find), but where `text` names no file, those that share its rarer words.
    pub fn find_or_guess(&self, text: &str) -> Found {
        let mut found = self.find(text);
        if found.hits.is_empty() {
            related::find(self, text, &mut found);
            found.is_guess = true;
        }
        found
    }

    /// What was found, in about `tokens` tokens.
    pub fn pack(&self, found: &Found, tokens: usize) -> Context {
        pack::pack(self, &found.hits, tokens)
    }

    /// The text of `path`, or why it is not shown.
    pub(crate) fn read(&self, path: &RepoPath) -> Result<String, &'static str> {
        use pitcrew_storage::Error::{NotText, Outside, TooLarge};
        if self.root.resolve(path).is_ok_and(|real| secret::is_credentials_file(&real)) {
            return Err("may hold credentials");
        }
        self.root.read_text(path, MAX_SOURCE_BYTES as u64).map_err(|error| match error {
            Outside { .. } => "leads outside the project",
            TooLarge { .. } => "too large",
            NotText { .. } => "not text",
            _ => "cannot be read",
        })
    }
}

impl Found {
    /// Every file and folder that the work may touch, whether or not it exists.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.hits.iter().map(|hit| &hit.path).chain(&self.places)
    }

    /// The hit for `path`, made for this reason if it is the first.
    pub(crate) fn add(&mut self, path: &RepoPath, why: String) -> &mut Hit {
        let index = self.hits.iter().position(|hit| hit.path == *path).unwrap_or_else(|| {
            self.hits.push(Hit { path: path.clone(), why, functions: Vec::new() });
            self.hits.len() - 1
        });
        &mut self.hits[index]
    }
}
