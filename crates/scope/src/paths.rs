//! Maps paths, as people write them in a ticket, to the project's files.

use foldhash::HashMap;
use pitcrew_agent_core::RepoPath;

use crate::mentions::{self, PathMention};

/// A name that fits more files than this, such as `index.ts`, names none.
const MAX_NAMESAKES: usize = 3;
const MAX_FOLDER_FILES: usize = 8;
/// Files that stand for their folder.
const INDEX_FILES: &[&str] = &["index", "mod", "__init__", "lib", "main"];

/// The files that a text points at.
#[derive(Default)]
pub(crate) struct NamedFiles<'f> {
    pub(crate) files: Vec<&'f RepoPath>,
    /// Those of a stack trace, the innermost first.
    pub(crate) frames: Vec<&'f RepoPath>,
    /// Those of the small folders that it names.
    pub(crate) neighbours: Vec<&'f RepoPath>,
    pub(crate) modules: Vec<&'f RepoPath>,
    /// Folders, and files that are yet to be made.
    pub(crate) places: Vec<RepoPath>,
}

impl<'f> NamedFiles<'f> {
    pub(crate) fn among(files: &'f [RepoPath], text: &str) -> Self {
        let mut by_name: HashMap<String, Vec<&RepoPath>> = HashMap::default();
        files.iter().for_each(|file| {
            by_name.entry(file.file_name().to_lowercase()).or_default().push(file)
        });
        let mut named = Self::default();
        for place in mentions::paths(text) {
            let namesakes =
                by_name.get(&place.path.file_name().to_lowercase()).map_or(&[][..], Vec::as_slice);
            let meant = meant(&place, namesakes);
            if meant.is_empty() && !place.absolute {
                named.add_folder(files, place.path);
            } else if meant.len() <= MAX_NAMESAKES {
                let list = if place.is_frame { &mut named.frames } else { &mut named.files };
                list.extend(
                    meant.into_iter().filter(|file| !list.contains(file)).collect::<Vec<_>>(),
                );
            }
        }
        named.modules = modules(files, text);
        named
    }

    fn add_folder(&mut self, files: &'f [RepoPath], place: RepoPath) {
        let folder = format!("{place}/");
        let start = files.partition_point(|file| file.as_str() < folder.as_str());
        let count = files[start..].partition_point(|file| file.as_str().starts_with(&folder));
        self.neighbours
            .extend(files[start..][..count].iter().filter(|_| count <= MAX_FOLDER_FILES));
        self.places.extend(place.as_str().contains('/').then_some(place));
    }
}

/// The files among `namesakes` whose paths share the longest ending with `place`. A path such as
/// `/home/ci/shop/src/cart.rs` is from another machine, and only its end is ours.
fn meant<'f>(place: &PathMention, namesakes: &[&'f RepoPath]) -> Vec<&'f RepoPath> {
    let parts = |path: &RepoPath| path.as_str().split('/').count();
    let shared = |file: &RepoPath| {
        file.as_str()
            .rsplit('/')
            .zip(place.path.as_str().rsplit('/'))
            .take_while(|(a, b)| a.eq_ignore_ascii_case(b))
            .count()
    };
    let is_foreign =
        ["node_modules/", "/.cargo/", "/rustc/"].iter().any(|it| place.path.as_str().contains(it));
    let fit = |file: &RepoPath| {
        let shared = shared(file);
        let fits = shared == parts(&place.path)
            || place.absolute
                && !is_foreign
                && (shared > 1 || shared == parts(file) && place.is_frame);
        fits.then_some((shared, shared == parts(file)))
    };
    let best = namesakes.iter().filter_map(|file| fit(file)).max();
    namesakes.iter().copied().filter(|file| best.is_some() && fit(file) == best).collect()
}

/// For each chain, the files whose path ends in its longest start of two names or more.
fn modules<'f>(files: &'f [RepoPath], text: &str) -> Vec<&'f RepoPath> {
    let chains = mentions::modules(text);
    let mut by_tail: HashMap<String, Vec<&RepoPath>> = HashMap::default();
    for file in files.iter().filter(|file| !chains.is_empty() && file.is_source()) {
        let parts =
            file.as_str().trim_end_matches(file.extension()).trim_end_matches('.').rsplit('/');
        let mut parts = parts.filter(|part| *part != "src" && !INDEX_FILES.contains(part));
        if let Some((name, folder)) = parts.next().zip(parts.next()) {
            by_tail.entry(format!("{folder}/{name}").to_lowercase()).or_default().push(file);
        }
    }
    let longest = |chain: &String| {
        let parts: Vec<&str> = chain.split('/').collect();
        parts
            .array_windows()
            .rev()
            .find_map(|[folder, name]| by_tail.get(&format!("{folder}/{name}")))
    };
    chains
        .iter()
        .filter_map(longest)
        .filter(|files| files.len() <= MAX_NAMESAKES)
        .flatten()
        .copied()
        .collect()
}
