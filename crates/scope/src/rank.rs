//! Ranks the files of a project for a query.
//!
//! 1. Each cheap [`Signal`] scores every file, from the index and the log alone. No one signal is
//!    reliable, since a ticket may name a path, quote an error or only describe a behaviour.
//! 2. Each signal is scaled to its best score among the product's files, so that signals with
//!    different units can be added. The total is their weighted sum.
//! 3. The best files are then read function by function, which costs too much to do for all. That
//!    adds the signals for the best function and for quoted phrases.

use foldhash::{HashMap, HashSet};
use pitcrew_agent_core::RepoPath;
use rayon::prelude::*;

use crate::candidates::FileRole;
use crate::history::Log;
use crate::index::{Document, Table};
use crate::passages::Passages;
use crate::paths::NamedFiles;
use crate::query::{Counts, Query};
use crate::{Hit, Scope};

/// How many of the best files are read function by function.
const FINALISTS: usize = 30;
/// A name in prose may be meant as a word.
const PROSE_NAME_WEIGHT: f32 = 0.3;
const SIDE_WEIGHT: f32 = 0.5;
const VOTING_TESTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Signal {
    /// BM25 over the content.
    Words,
    /// BM25 over the path.
    Path,
    /// It declares one of the query's names.
    Declares,
    /// BM25 over the words of the names that it declares.
    DeclaredWords,
    Named,
    Module,
    Frame,
    /// Commits with a message like the query changed it.
    Similar,
    Recent,
    Size,
    /// It has the name of a test that is like the query.
    Tested,
    /// BM25 of its best function.
    Function,
    /// It has the query's words side by side.
    Phrases,
}

impl Signal {
    /// `docs/benchmarks.md` says how these were chosen.
    fn weight(self) -> f32 {
        match self {
            Self::Words => 1.0,
            Self::Path => 0.6,
            Self::Declares => 0.5,
            Self::DeclaredWords => 0.8,
            Self::Named => 1.0,
            Self::Module => 0.1,
            Self::Frame => 1.0,
            Self::Similar => 0.8,
            Self::Recent => 0.3,
            Self::Size => 0.2,
            Self::Tested => 0.25,
            Self::Function => 1.0,
            Self::Phrases => 0.6,
        }
    }
}

pub(crate) struct Ranking<'a> {
    documents: &'a [Document<'a>],
    query: &'a Query<'a>,
    /// The value of each of the query's words.
    values: Vec<f32>,
    counts: Vec<Counts>,
    /// Each signal, with its weighted score for every document.
    signals: Vec<(Signal, Vec<f32>)>,
    totals: Vec<f32>,
    passages: HashMap<usize, Passages>,
}

impl<'a> Ranking<'a> {
    pub(crate) fn new(
        scope: &Scope<'_>,
        documents: &'a [Document<'a>],
        query: &'a Query<'a>,
        named: &NamedFiles<'_>,
        log: &Log,
    ) -> Self {
        let count = |table: Table<'_>, length| {
            let found = query.words.iter().map(|word| table.count(word.term)).enumerate();
            Counts { found: found.filter(|(_, count)| *count > 0).collect(), length }
        };
        let counted = documents
            .par_iter()
            .map(|it| (count(it.terms(), it.length()), count(it.declared(), it.declared().len())));
        let (counts, declared): (Vec<_>, Vec<_>) = counted.unzip();
        let values = query.values(&counts);
        let words = query.score(&counts);
        let totals = vec![0.0; documents.len()];
        let mut ranking = Self {
            documents,
            query,
            values,
            counts,
            signals: Vec::new(),
            totals,
            passages: HashMap::default(),
        };

        ranking.add(Signal::Words, words);
        ranking.add(
            Signal::Path,
            query.score(&query.count_in(
                documents.iter().map(|it| it.path.as_str().trim_end_matches(it.path.extension())),
            )),
        );
        ranking.add(Signal::DeclaredWords, query.score(&declared));
        ranking.add(Signal::Declares, ranking.declarers());
        ranking.add_votes(
            Signal::Named,
            &named.files.iter().chain(&named.neighbours).map(|it| (it.as_str(), 1.0)).collect(),
        );
        ranking.add_votes(
            Signal::Module,
            &named.modules.iter().map(|it| (it.as_str(), 1.0)).collect(),
        );
        ranking.add_votes(
            Signal::Frame,
            &named
                .frames
                .iter()
                .zip(1_u16..)
                .map(|(it, depth)| (it.as_str(), 1.0 / f32::from(depth).sqrt()))
                .collect(),
        );
        ranking.add(Signal::Tested, ranking.tested());
        // The next signals only order the files that another signal has found.
        let is_found: Vec<bool> = ranking.totals.iter().map(|total| *total > 0.0).collect();
        ranking.add_votes(Signal::Similar, &log.similar(query));
        ranking.add_votes(Signal::Recent, &log.recent());

        ranking.add(Signal::Size, documents.iter().map(|it| (it.length() as f32).ln()).collect());
        ranking
            .totals
            .iter_mut()
            .zip(is_found)
            .filter(|(_, is_found)| !is_found)
            .for_each(|(total, _)| *total = 0.0);
        ranking.look_closer(scope);
        ranking
    }

    /// The documents that any signal has found, the best first.
    pub(crate) fn order(&self, are_tests: bool) -> Vec<usize> {
        let is_wanted = |at: &usize| {
            self.totals[*at] > 0.0 && (self.documents[*at].part == FileRole::Tests) == are_tests
        };
        let mut order: Vec<_> = (0..self.documents.len()).filter(is_wanted).collect();
        order.sort_by(|a, b| self.score(*b).total_cmp(&self.score(*a)));
        order
    }

    pub(crate) fn hit(&self, at: usize) -> Hit {
        let passages = self.passages.get(&at).map(|it| it.best.clone()).unwrap_or_default();
        Hit {
            path: self.documents[at].path.clone(),
            why: self.reason(at),
            score: self.score(at),
            is_named: false,
            passages,
        }
    }

    pub(crate) fn position(&self, path: &RepoPath) -> Option<usize> {
        self.documents.binary_search_by_key(&path, |it| it.path).ok()
    }

    fn score(&self, at: usize) -> f32 {
        self.totals[at] * if self.documents[at].part == FileRole::Side { SIDE_WEIGHT } else { 1.0 }
    }

    fn add(&mut self, signal: Signal, mut scores: Vec<f32>) {
        let best = |wanted: fn(FileRole) -> bool| {
            scores
                .iter()
                .zip(self.documents)
                .filter(|(_, it)| wanted(it.part))
                .fold(0.0, |best, (score, _)| score.max(best))
        };
        let best = Some(best(|part| part == FileRole::Product))
            .filter(|best| *best > 0.0)
            .unwrap_or_else(|| best(|_| true));
        scores
            .iter_mut()
            .for_each(|score| *score = (*score / best.max(f32::MIN_POSITIVE)).min(2.0));
        self.totals
            .iter_mut()
            .zip(&scores)
            .for_each(|(total, score)| *total += score * signal.weight());
        self.signals.push((signal, scores));
    }

    fn add_votes(&mut self, signal: Signal, votes: &HashMap<&str, f32>) {
        self.add(
            signal,
            self.documents
                .iter()
                .map(|it| votes.get(it.path.as_str()).copied().unwrap_or_default())
                .collect(),
        );
    }

    /// Each of the query's names is shared among the files that declare it.
    fn declarers(&self) -> Vec<f32> {
        let mut scores = vec![0.0; self.documents.len()];
        let declarers = self.query.names.par_iter().map(|name| {
            Vec::from_iter(
                (0..self.documents.len())
                    .filter(|at| self.documents[*at].declared().count(name.term) > 0),
            )
        });
        for (name, declarers) in self.query.names.iter().zip(declarers.collect::<Vec<_>>()) {
            let rivals = declarers
                .iter()
                .filter(|at| self.documents[**at].part != FileRole::Tests)
                .count()
                .max(1);
            declarers.iter().for_each(|at| {
                scores[*at] +=
                    name.weight * if name.is_code { 1.0 } else { PROSE_NAME_WEIGHT } / rivals as f32
            });
        }
        scores
    }

    /// A ticket reads more like a test than like the code, so the best tests vote for the files of their names.
    fn tested(&self) -> Vec<f32> {
        let subject = |path: &RepoPath| {
            path.file_name()
                .split('.')
                .next()
                .unwrap_or_default()
                .to_lowercase()
                .replace("tests", "")
                .replace("test", "")
                .replace('_', "")
        };
        let tests: Vec<_> = self
            .order(true)
            .into_iter()
            .take(VOTING_TESTS)
            .map(|at| (subject(self.documents[at].path), at))
            .collect();
        let vote = |document: &Document<'_>| {
            let own = subject(document.path);
            let is_near = |test: &RepoPath| {
                test.folder().starts_with(document.path.folder()) || own != "index" && own != "mod"
            };
            let best = tests
                .iter()
                .find(|(subject, at)| *subject == own && is_near(self.documents[*at].path));
            best.filter(|_| document.part != FileRole::Tests)
                .map_or(0.0, |(_, at)| self.totals[*at].powi(2))
        };
        self.documents.iter().map(vote).collect()
    }

    fn look_closer(&mut self, scope: &Scope<'_>) {
        let finalists: Vec<_> = self.order(false).into_iter().take(FINALISTS).collect();
        let read = |at: &usize| {
            Passages::of(
                &scope.read(self.documents[*at].path).unwrap_or_default(),
                self.query,
                &self.values,
            )
        };
        self.passages = finalists.par_iter().map(|at| (*at, read(at))).collect();
        let of = |score: fn(&Passages) -> f32| {
            Vec::from_iter(
                (0..self.documents.len()).map(|at| self.passages.get(&at).map_or(0.0, score)),
            )
        };
        let [function, phrases] =
            [of(|it| it.best.first().map_or(0.0, |best| best.score)), of(|it| it.phrases)];
        self.add(Signal::Function, function);
        self.add(Signal::Phrases, phrases);
    }

    fn reason(&self, at: usize) -> String {
        let has = |wanted: Signal| {
            self.signals.iter().any(|(signal, scores)| *signal == wanted && scores[at] > 0.5)
        };
        let declared = self
            .query
            .names
            .iter()
            .filter(|name| name.is_code && self.documents[at].declared().count(name.term) > 0);
        let declared = declared.max_by_key(|name| name.spelling.len());
        let mut words = self.counts[at].found.clone();
        words.sort_by(|a, b| self.values[b.0].total_cmp(&self.values[a.0]));
        let mut spellings: Vec<_> =
            words.iter().map(|(word, _)| self.query.words[*word].spelling).collect();
        let mut seen = HashSet::default();
        spellings.retain(|spelling| seen.len() < 3 && seen.insert(*spelling));
        match declared {
            _ if has(Signal::Frame) => "in the stack trace".to_owned(),
            Some(name) => format!("declares `{}`", name.spelling),
            None if has(Signal::Module) => "its module is named".to_owned(),
            None if spellings.is_empty() => "its path fits".to_owned(),
            None if has(Signal::Similar) => {
                format!("mentions {}; similar commits changed it", spellings.join(", "))
            }
            None => format!("mentions {}", spellings.join(", ")),
        }
    }
}
