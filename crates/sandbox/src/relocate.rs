//! Makes the copy of an install work in its new place.
//!
//! Installers write full paths into scripts and settings. Those files are found once, and in each
//! copy the old paths in them are replaced. An install that has the paths in any other form cannot
//! be moved.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use ignore::WalkBuilder;
use pitcrew_ecosystems::tools;
use rayon::prelude::*;
use regex::bytes::Regex;

/// A compiled form of a file is taken for current if the file has the same size and second.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// The files at or below `places` that hold the path `top`, if all of them can be rewritten. The name
/// of `top` must be one that occurs nowhere by chance. The `skipped` folders are not searched.
pub fn files_naming(top: &Path, places: &[PathBuf], skipped: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let path = top.to_str().filter(|_| is_plain(top))?;
    let name = top.file_name()?.to_str()?;
    let pattern = Regex::new(&regex::escape(name)).ok()?;
    let walk = |place: &PathBuf| {
        let skipped = skipped.to_vec();
        let mut walk = WalkBuilder::new(place);
        walk.standard_filters(false);
        walk.filter_entry(move |entry| !skipped.iter().any(|it| it == entry.path())).build()
    };
    let entries: Vec<_> = places.iter().flat_map(walk).collect::<Result<_, _>>().ok()?;
    let names_top = |entry: &ignore::DirEntry| {
        let file = entry.path();
        if entry.path_is_symlink() {
            let target = file.read_link().ok()?;
            return (target.is_absolute() || !target.to_str()?.contains(name)).then_some(false);
        }
        let mut unharmed = tools::all(|tools| tools.movable_extensions);
        if !file.is_file() || unharmed.any(|it| file.extension() == Some(it.as_ref())) {
            return Some(false);
        }
        let content = fs::read(file).ok()?;
        if !pattern.is_match(&content) {
            return Some(false);
        }
        let text = String::from_utf8(content).ok().filter(|it| !it.contains('\0'))?;
        (text.matches(name).count() == text.matches(path).count()).then_some(true)
    };
    let found: Vec<bool> = entries.par_iter().map(names_top).collect::<Option<_>>()?;
    Some(entries.into_iter().zip(found).filter(|it| it.1).map(|it| it.0.into_path()).collect())
}

/// Whether `path` needs no quotes and no escapes in any kind of file.
pub fn is_plain(path: &Path) -> bool {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
    path.to_str().is_some_and(|text| text.chars().all(is_safe))
}

/// Replaces the old path of each of `moves` in `file` by the new one, in their order.
pub fn rewrite(file: &Path, moves: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    let entry = file.metadata()?;
    let replace = |text: String, (old, new): &(PathBuf, PathBuf)| {
        text.replace(&*old.to_string_lossy(), &new.to_string_lossy())
    };
    let text = moves.iter().fold(fs::read_to_string(file)?, replace);
    // The file may be read-only.
    fs::remove_file(file)?;
    fs::write(file, text)?;
    fs::File::open(file)?.set_modified(entry.modified()? - CLOCK_STEP)?;
    fs::set_permissions(file, entry.permissions())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_path_in_a_text_can_be_moved() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().join("base-1f2e");
        let file = top.join("file");
        let path = top.to_str().unwrap();
        fs::create_dir(&top).unwrap();
        for (content, expected) in [
            ("#!/bin/sh".to_owned(), Some(vec![])),
            (format!("\0{path}"), None),
            ("../base-1f2e/cache".to_owned(), None),
            (format!("#!{path}/bin/python"), Some(vec![file.clone()])),
        ] {
            fs::write(&file, &content).unwrap();
            assert_eq!(files_naming(&top, std::slice::from_ref(&top), &[]), expected, "{content}");
        }
        rewrite(&file, &[(top.clone(), "/new".into())]).unwrap();
        assert_eq!(fs::read_to_string(file).unwrap(), "#!/new/bin/python");
    }
}
