//! Skeletons of files that a person names.

use std::fmt;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use pitcrew_agent_core::secret;
use pitcrew_distiller::{Distiller, Language, MAX_SOURCE_BYTES, excerpt};
use pitcrew_storage::read_text;
use serde::Serialize;

use crate::Error;
use crate::project::distiller;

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

/// Each file in `paths`, and each source file in its folders that git does not ignore, one at a time.
pub fn distill(paths: &[PathBuf]) -> Result<impl Iterator<Item = Distilled>, Error> {
    if let Some(missing) = paths.iter().find(|path| !path.exists()) {
        return Err(Error::NoSource(missing.clone()));
    }
    let entries =
        paths.iter().flat_map(|path| WalkBuilder::new(path).sort_by_file_name(Ord::cmp).build());
    let files = entries.flatten().filter(|entry| match entry.depth() {
        0 => !entry.path().is_dir(),
        _ => {
            entry.file_type().is_some_and(|it| it.is_file())
                && Language::from_path(entry.path()).is_some()
        }
    });
    Ok(files.map(|file| Distilled::of(file.path())))
}

impl Distilled {
    fn of(path: &Path) -> Self {
        let language = Language::from_path(path);
        let (skeleton, note) = match (read_text(path, MAX_SOURCE_BYTES as u64), language) {
            _ if secret::is_credentials_file(path) => {
                (String::new(), Some("it may hold credentials".into()))
            }
            (Err(error), _) => (String::new(), Some(error.to_string())),
            (Ok(source), None) => (excerpt(path, &source), None),
            (Ok(source), Some(language)) => match distiller().distill(language, &source) {
                Ok(skeleton) => {
                    let line = skeleton.unparsed.first().map(|lines| lines.start());
                    (skeleton.text, line.map(|line| format!("the grammar fails at line {line}")))
                }
                Err(error) => (excerpt(path, &source), Some(error.to_string())),
            },
        };
        Self { path: path.to_owned(), language: language.map(Language::name), skeleton, note }
    }
}

impl fmt::Display for Distilled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = self.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        write!(f, "==> {}{note}\n{}", self.path.display(), self.skeleton)
    }
}
