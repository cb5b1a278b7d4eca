//! Fills a budget of tokens: the best functions whole, the next files as skeletons, the rest as
//! paths.

use std::ops::RangeInclusive;

use pitcrew_agent_core::text::CHARS_PER_TOKEN;
use pitcrew_agent_core::{RepoPath, budget};
use pitcrew_distiller::{Language, Symbol, SymbolKind, excerpt};
use rayon::prelude::*;
use serde::Serialize;

use crate::passages::Passage;
use crate::{Found, Hit, Scope, definitions};

const SMALL_FILE_CHARS: usize = 5000;
/// Less than this tells a reader no more than the path does.
const USEFUL_CHARS: usize = 800;
/// The heading and the fence around a piece, its path and reason aside.
const FRAME_CHARS: usize = 60;
const MAX_PIECES: usize = 30;
/// How many files are opened, besides those that are named.
const MAX_OPENED: usize = 5;
/// How many functions are quoted from the first file, the second, and so on.
const FUNCTIONS: &[usize] = &[3, 2, 1];
/// Below this share of the best function's score, one is not worth its room.
const FUNCTION_SHARE: f32 = 0.6;
const MAX_QUOTED_LINES: usize = 150;

/// Files for a model to read.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Context {
    /// One for each file, the most relevant first.
    pub pieces: Vec<Piece>,
    /// The related tests.
    pub tests: Vec<RepoPath>,
    /// How many more files were found.
    pub omitted: usize,
    /// How many more tokens the files that are shown have in full.
    pub tokens_saved: usize,
}

/// What is shown of one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Piece {
    /// The file.
    pub path: RepoPath,
    /// Why it is here and, if it could not be read, why not.
    pub why: String,
    /// How it is shown.
    pub form: Form,
    /// Whether the budget cut even that form short.
    pub cut: bool,
    /// What is shown.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub(crate) size: usize,
}

/// How a file is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// All of it.
    Whole,
    /// Its most relevant functions, then every declaration without its body.
    Skeleton,
    /// The declarations that were asked for.
    Body,
    /// Its headings or first lines.
    Excerpt,
    /// Its path alone.
    Path,
}

/// The ways to show one file.
struct FileViews {
    whole: String,
    functions: Vec<String>,
    outline: String,
    form: Form,
}

impl Context {
    pub(crate) fn new(pieces: Vec<Piece>, omitted: usize) -> Self {
        let saved = pieces
            .iter()
            .filter(|it| it.form != Form::Path)
            .map(|it| it.size.saturating_sub(it.text.len()));
        Self {
            tokens_saved: saved.sum::<usize>() / CHARS_PER_TOKEN,
            pieces,
            tests: Vec::new(),
            omitted,
        }
    }
}

pub(crate) fn pack(scope: &Scope<'_>, found: &Found, tokens: usize) -> Context {
    let tests: Vec<_> = found.tests.iter().map(|test| test.path.clone()).collect();
    let for_tests =
        tests.iter().map(|path| path.as_str().len() + 2).sum::<usize>().div_ceil(CHARS_PER_TOKEN);
    match tokens.checked_sub(for_tests) {
        Some(tokens) => Context { tests, ..fill(scope, &Vec::from_iter(found.likely()), tokens) },
        None => fill(scope, &Vec::from_iter(found.likely()), tokens),
    }
}

pub(crate) fn fill(scope: &Scope<'_>, hits: &[&Hit], tokens: usize) -> Context {
    let mut room = tokens * CHARS_PER_TOKEN;
    let fits = |(_, hit): &(usize, &&Hit)| {
        room.checked_sub(FRAME_CHARS + hit.path.as_str().len() + hit.why.len())
            .map(|left| room = left)
            .is_some()
    };
    let shown: Vec<_> = hits.iter().enumerate().take(MAX_PIECES).take_while(fits).collect();
    let views = shown.par_iter().map(|&(rank, hit)| {
        (hit.is_named || rank < MAX_OPENED)
            .then(|| FileViews::of(scope, hit, FUNCTIONS.get(rank).copied().unwrap_or_default()))
    });
    let views: Vec<_> = views.collect();
    let shares =
        shares(&Vec::from_iter(views.iter().map(|views| views.as_ref()?.as_ref().ok())), room);

    let piece = |hit: &Hit, views: Option<Result<FileViews, &str>>, share: usize| {
        let path_alone = Piece {
            path: hit.path.clone(),
            why: hit.why.clone(),
            form: Form::Path,
            cut: false,
            text: String::new(),
            size: 0,
        };
        match views {
            Some(Ok(views)) => {
                let size = views.whole.len();
                let (form, cut, text) = views.fit(share);
                Piece { form, cut, text, size, ..path_alone }
            }
            Some(Err(fault)) => Piece { why: format!("{}; {fault}", hit.why), ..path_alone },
            None => path_alone,
        }
    };
    let omitted = hits.len() - shown.len();
    Context::new(
        hits.iter()
            .zip(views)
            .zip(shares)
            .map(|((hit, views), share)| piece(hit, views, share))
            .collect(),
        omitted,
    )
}

/// Shares `room` between the files. Functions come first, in up to half of it. Then the first files
/// each get a useful share, which is better than a useless share for every file.
fn shares(views: &[Option<&FileViews>], room: usize) -> Vec<usize> {
    let mut for_functions = room / 2;
    let mut take = |length: usize| {
        for_functions.checked_sub(length).map(|left| for_functions = left).is_some()
    };
    let firsts = Vec::from_iter(views.iter().map(|views| {
        views
            .iter()
            .flat_map(|it| &it.functions)
            .map(String::len)
            .filter(|it| take(*it))
            .sum::<usize>()
    }));
    let room = room - firsts.iter().sum::<usize>();
    let mut spare = room;
    let want = |(views, first): (&Option<&FileViews>, &usize)| {
        let want = views.map_or(0, FileViews::want).saturating_sub(*first);
        spare
            .checked_sub(want.min(2 * USEFUL_CHARS).min(room))
            .map(|left| spare = left)
            .map_or(0, |()| want)
    };
    let seconds = budget::share(&Vec::from_iter(views.iter().zip(&firsts).map(want)), room);
    firsts.iter().zip(seconds).map(|(first, second)| first + second).collect()
}

impl FileViews {
    fn of(scope: &Scope<'_>, hit: &Hit, functions: usize) -> Result<Self, &'static str> {
        let whole = scope.read(&hit.path)?;
        let (form, outline, symbols) =
            match Language::from_path(&hit.path).map(|it| scope.distiller.distill(it, &whole)) {
                Some(Ok(skeleton)) => (Form::Skeleton, skeleton.text, skeleton.symbols),
                _ => (Form::Excerpt, excerpt(&hit.path, &whole), Vec::new()),
            };
        let least = hit.passages.first().map_or(0.0, |best| best.score * FUNCTION_SHARE);
        let mut passages: Vec<_> =
            hit.passages.iter().filter(|it| it.is_named || it.score >= least).collect();
        passages.sort_by_key(|passage| !passage.is_named);
        let mut spans: Vec<RangeInclusive<usize>> = Vec::new();
        for span in passages.into_iter().filter_map(|passage| span(passage, &symbols, &whole)) {
            spans.extend((spans.len() < functions && !spans.contains(&span)).then_some(span));
        }
        Ok(Self {
            functions: spans.iter().map(|lines| quote(&whole, lines)).collect(),
            whole,
            outline,
            form,
        })
    }

    fn want(&self) -> usize {
        match self.whole.len() {
            small @ ..=SMALL_FILE_CHARS => small,
            _ => self.outline.len() + self.functions.iter().map(String::len).sum::<usize>(),
        }
    }

    fn fit(self, share: usize) -> (Form, bool, String) {
        if self.whole.len() <= share {
            return (Form::Whole, false, self.whole);
        }
        let mut text = String::new();
        for function in &self.functions {
            if text.len() + function.len() <= share {
                text += function;
            }
        }
        // A skeleton has each signature on one line.
        let outline = budget::first_lines(&self.outline, share - text.len());
        let cut = outline.len() < self.outline.len();

        match text.is_empty() && (outline.is_empty() || cut && share < USEFUL_CHARS) {
            true => (Form::Path, true, String::new()),
            false => (self.form, cut, text + outline),
        }
    }
}

/// The lines of the function that a passage starts in. One that the skeleton lacks goes by its indentation.
fn span(passage: &Passage, symbols: &[Symbol], source: &str) -> Option<RangeInclusive<usize>> {
    let first = passage.first_line;
    let is_listed =
        symbols.iter().any(|it| it.kind != SymbolKind::Module && it.lines.contains(&first));
    let function =
        symbols.iter().rfind(|it| it.kind == SymbolKind::Function && it.lines.contains(&first));
    let lines = function
        .map(|it| it.lines.clone())
        .or_else(|| (!is_listed).then(|| definitions::extent(source, first)))?;
    Some(lines).filter(|lines| passage.is_named || lines.clone().count() <= MAX_QUOTED_LINES)
}

/// Nothing, if `source` has none of those lines.
pub(crate) fn quote(source: &str, lines: &RangeInclusive<usize>) -> String {
    let first = *lines.start();
    let body = Vec::from_iter(source.lines().take(*lines.end()).skip(lines.start() - 1));
    if body.is_empty() {
        String::new()
    } else {
        format!("[L{first}-{}, in full]\n{}\n\n", first + body.len() - 1, body.join("\n"))
    }
}
