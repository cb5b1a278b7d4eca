//! `distill`: gives the skeletons of files that a person names.

use std::path::{Path, PathBuf};
use std::{fmt, iter};

use ignore::WalkBuilder;
use pitcrew_agent_core::secret;
use pitcrew_distiller::{Distiller, Language, MAX_SOURCE_BYTES, TreeSitter, excerpt};
use pitcrew_storage::read_text;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::Error;

/// How many files are in hand at once: enough to keep all cores busy, and a bound on memory.
const BATCH: usize = 256;

/// The skeleton of one file.
#[derive(Debug, Serialize)]
pub struct Distilled {
    path: PathBuf,
    language: Option<&'static str>,
    skeleton: String,
    /// Why the skeleton is less than it should be.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// A file to distill, or the note that stands for it.
type Job = Result<PathBuf, Distilled>;

/// Each file in `paths`, and each in its folders that is neither hidden nor ignored, by name. Of a
/// folder's files, only source code is read. The work is done on all cores, as the results are taken.
pub fn distill(paths: &[PathBuf]) -> Result<impl Iterator<Item = Distilled>, Error> {
    if let Some(missing) = paths.iter().find(|path| !path.exists()) {
        return Err(Error::NoSource(missing.clone()));
    }
    let mut jobs = paths.iter().flat_map(|path| jobs_under(path));
    let batches = iter::from_fn(move || {
        let batch: Vec<Job> = jobs.by_ref().take(BATCH).collect();
        let done = batch
            .into_par_iter()
            .map(|job| job.map_or_else(|skipped| skipped, |path| Distilled::of(&path)));
        Some(done.collect::<Vec<_>>()).filter(|done| !done.is_empty())
    });
    Ok(batches.flatten())
}

fn jobs_under(root: &Path) -> impl Iterator<Item = Job> {
    let walk = WalkBuilder::new(root).require_git(false).sort_by_file_name(Ord::cmp).build();
    walk.filter_map(move |entry| {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => return Some(Err(Distilled::skipped(root, error))),
        };
        let path = entry.path();
        Some(match entry.depth() {
            1.. if entry.path_is_symlink() => Err(Distilled::skipped(path, "it is a link")),
            _ if path.is_dir() => return None,
            1.. if Language::from_path(path).is_none() => {
                Err(Distilled::skipped(path, "it is in no known language"))
            }
            _ => Ok(entry.into_path()),
        })
    })
}

impl Distilled {
    fn of(path: &Path) -> Self {
        if secret::is_credentials_file(path) {
            return Self::skipped(path, "it may hold credentials");
        }
        let source = match read_text(path, MAX_SOURCE_BYTES as u64) {
            Ok(source) => source,
            Err(error) => return Self::skipped(path, error),
        };
        match Language::from_path(path)
            .map(|language| TreeSitter::default().distill(language, &source))
        {
            Some(Ok(skeleton)) => {
                let line = skeleton.unparsed.first().map(|lines| lines.start());
                let note = line.map(|line| format!("the grammar fails at line {line}"));
                Self::new(path, skeleton.text, note)
            }
            Some(Err(error)) => Self::new(path, excerpt(path, &source), Some(error.to_string())),
            None => Self::new(path, excerpt(path, &source), None),
        }
    }

    fn skipped(path: &Path, reason: impl fmt::Display) -> Self {
        Self::new(path, String::new(), Some(format!("skipped: {reason}")))
    }

    fn new(path: &Path, skeleton: String, note: Option<String>) -> Self {
        let language = Language::from_path(path).map(Language::name);
        Self {
            path: path.to_owned(),
            language,
            skeleton: secret::redact_certain(&skeleton).into_owned(),
            note,
        }
    }
}

impl fmt::Display for Distilled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = self.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        write!(f, "==> {}{note}\n{}", self.path.display(), self.skeleton)
    }
}
