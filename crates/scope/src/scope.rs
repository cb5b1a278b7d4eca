//! The entry point: finds the files of one working tree that a text is about.

use std::thread;

use pitcrew_agent_core::{RepoPath, secret};
use pitcrew_distiller::{Distiller, MAX_SOURCE_BYTES};
use pitcrew_storage::Root;
use serde::Serialize;

use crate::history::Log;
use crate::index::{self, Index};
use crate::passages::Passage;
use crate::paths::NamedFiles;
use crate::query::Query;
use crate::rank::Ranking;
use crate::{Cache, Context, History, back_end, candidates, noise, pack};

const MAX_TEXT_BYTES: usize = 256 << 10;
const MAX_HITS: usize = 200;
const MAX_TESTS: usize = 5;
/// How many files work is taken to touch, besides those that are named.
const MAX_LIKELY: usize = 8;
/// Below this share of the best score, a file is there by chance.
const LIKELY_SHARE: f32 = 0.55;

/// One working tree, to be searched.
pub struct Scope<'a> {
    pub(crate) root: &'a Root,
    pub(crate) files: &'a [RepoPath],
    pub(crate) distiller: &'a dyn Distiller,
    pub(crate) cache: Option<Cache>,
    history: Option<&'a dyn History>,
    pub(crate) progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

/// What a text is about.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// The best first. A test is among them only if the text names it.
    pub files: Vec<Hit>,
    /// The related tests.
    pub tests: Vec<Hit>,
    /// What was not searched.
    pub notes: Vec<String>,
    /// Folders, and files that are yet to be made.
    #[serde(skip)]
    places: Vec<RepoPath>,
}

/// One file that was found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The file.
    pub path: RepoPath,
    /// The strongest reason for choosing the file.
    pub why: String,
    /// The file's score, which can be compared only with others of the same search.
    pub score: f32,
    #[serde(skip)]
    pub(crate) is_named: bool,
    #[serde(skip)]
    pub(crate) passages: Vec<Passage>,
}

impl<'a> Scope<'a> {
    /// The tree at `root`. Only `files`, which are in order, are ever read.
    pub fn new(root: &'a Root, files: &'a [RepoPath], distiller: &'a dyn Distiller) -> Self {
        Self { root, files, distiller, cache: None, history: None, progress: None }
    }

    /// The same scope with a cache, which makes later searches quicker. No answer changes.
    pub fn with_cache(self, cache: Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// The same, also going by what similar commits changed.
    pub fn with_history(self, history: &'a dyn History) -> Self {
        Self { history: Some(history), ..self }
    }

    /// The same, telling now and then how many of all the files it has had to index.
    pub fn with_progress(self, progress: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// The files that `text` is about.
    pub fn find(&self, text: &str) -> Found {
        self.find_labelled(text, &[])
    }

    /// The same for a ticket with `labels`, which may say that it is about the back end alone.
    #[doc(hidden)]
    pub fn find_labelled(&self, text: &str, labels: &[String]) -> Found {
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].trim_start_matches('\u{FEFF}');
        let cached =
            self.cache.as_ref().and_then(|cache| cache.load(index::FILE)).unwrap_or_default();
        let (index, (log, named)) = thread::scope(|threads| {
            let rest = threads.spawn(|| {
                (
                    self.history.map(|it| Log::of(it, self.cache.as_ref())).unwrap_or_default(),
                    NamedFiles::among(self.files, text),
                )
            });
            (
                Index::build(self, &cached),
                rest.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let gist = noise::remove(text);
        let query = Query::new(&gist);
        let ranking = Ranking::new(self, &index.documents, &query, &named, &log);
        let best = |are_tests, most| {
            Vec::from_iter(
                ranking.order(are_tests).into_iter().take(most).map(|at| ranking.hit(at)),
            )
        };
        let mut found = Found {
            files: best(false, MAX_HITS),
            tests: best(true, MAX_TESTS),
            notes: Vec::new(),
            places: named.places,
        };

        let is_ours = candidates::ours(self.root, self.files);
        let neighbours = named.neighbours.into_iter().filter(|path| {
            if path.is_source() { ranking.position(path).is_some() } else { is_ours(path) }
        });
        let reasons = [
            (named.files, "named in the ticket"),
            (neighbours.collect(), "in a folder that is named"),
        ];
        for (path, why) in
            reasons.iter().flat_map(|(paths, why)| paths.iter().map(move |path| (*path, *why)))
        {
            found.name(path, why, || ranking.position(path).map(|at| ranking.hit(at)));
        }
        back_end::prefer(self, &gist, labels, &mut found);
        let least = found.tests.first().map_or(0.0, |best| best.score * LIKELY_SHARE);
        found.tests.retain(|test| test.score >= least);
        if let [first, others @ ..] = &index.too_large[..] {
            let others = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            found.notes.push(format!(
                "not searched, being over {} MiB: {first}{others}",
                MAX_SOURCE_BYTES >> 20
            ));
        }
        found
    }

    /// What was found, in about `tokens` tokens.
    pub fn pack(&self, found: &Found, tokens: usize) -> Context {
        pack::pack(self, found, tokens)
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
    /// The files that work is likely to touch, the best first.
    pub fn likely(&self) -> impl Iterator<Item = &Hit> {
        let least = self.files.first().map_or(0.0, |best| best.score * LIKELY_SHARE);
        self.files
            .iter()
            .enumerate()
            .filter(move |(rank, hit)| hit.is_named || *rank < MAX_LIKELY && hit.score >= least)
            .map(|(_, hit)| hit)
    }

    /// Those, and the folders and new files that the text names.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.likely().map(|hit| &hit.path).chain(&self.places)
    }

    /// Adds a file that the text names. It is shown even if the ranking left it out, and then comes
    /// after the best file.
    fn name(&mut self, path: &RepoPath, why: &str, ranked: impl FnOnce() -> Option<Hit>) {
        self.tests.retain(|test| test.path != *path);
        let at = self.files.iter().position(|hit| hit.path == *path).unwrap_or_else(|| {
            let after_best = self.files.iter().skip(1).take_while(|hit| hit.is_named).count()
                + usize::from(!self.files.is_empty());
            let unranked = || Hit {
                path: path.clone(),
                why: String::new(),
                score: 0.0,
                is_named: false,
                passages: Vec::new(),
            };
            self.files.insert(after_best, ranked().unwrap_or_else(unranked));
            after_best
        });
        if !std::mem::replace(&mut self.files[at].is_named, true) {
            why.clone_into(&mut self.files[at].why);
        }
    }
}
