//! Files and bodies that are asked for by name.

use std::ops::RangeInclusive;
use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_agent_core::budget;
use pitcrew_agent_core::text::CHARS_PER_TOKEN;
use pitcrew_distiller::{Language, Symbol};

use crate::pack::{self, quote};
use crate::{Context, Form, Found, Hit, Piece, Scope, candidates, definitions};

/// How many of the files that are most about a symbol are parsed for it.
const MAX_SEARCHED: usize = 10;
const MAX_BODIES: usize = 5;

impl Scope<'_> {
    /// The files at `paths` or in those folders, small ones whole and others as skeletons.
    pub fn outline(&self, paths: &[RepoPath], tokens: usize) -> Context {
        let hit = |path: &RepoPath| Hit {
            path: path.clone(),
            why: "asked for".to_owned(),
            score: 0.0,
            is_named: true,
            passages: Vec::new(),
        };
        let hits: Vec<_> = self.within(paths).map(hit).collect();
        pack::fill(self, &Vec::from_iter(&hits), tokens)
    }

    /// The whole text of `symbol`, such as `total`, `Cart::total` or the lines `12-40`, in `paths` or else anywhere.
    pub fn body(&self, paths: &[RepoPath], symbol: &str, tokens: usize) -> Context {
        let found =
            if paths.is_empty() { self.find(&format!("`{symbol}`")) } else { Found::default() };
        let ranked = found.files.iter().take(MAX_SEARCHED).chain(&found.tests).map(|hit| &hit.path);
        let piece = |path: &RepoPath| {
            let (why, form, text, size) = match self.read(path) {
                Ok(source) => {
                    let spans = lines(symbol)
                        .map_or_else(|| self.spans(path, &source, symbol), |lines| vec![lines]);
                    let text: String = spans.iter().map(|lines| quote(&source, lines)).collect();
                    (
                        format!("has `{symbol}`"),
                        Form::Body,
                        Some(text).filter(|text| !text.is_empty())?,
                        source.len(),
                    )
                }
                Err(fault) => {
                    (paths.contains(path).then(|| fault.to_owned())?, Form::Path, String::new(), 0)
                }
            };
            Some(Piece { path: path.clone(), why, form, cut: false, text, size })
        };
        let mut pieces: Vec<_> = self.within(paths).chain(ranked).filter_map(piece).collect();
        let omitted = pieces.len().saturating_sub(MAX_BODIES);
        pieces.truncate(MAX_BODIES);
        let shares = budget::share(
            &Vec::from_iter(pieces.iter().map(|piece| piece.text.len())),
            tokens * CHARS_PER_TOKEN,
        );
        for (piece, share) in
            pieces.iter_mut().zip(shares).filter(|(piece, share)| piece.text.len() > *share)
        {
            piece.text = cut_short(&piece.text, share);
            piece.cut = true;
        }
        Context::new(pieces, omitted)
    }

    /// Those of `paths` that are neither a file nor a folder of this tree.
    pub fn strangers<'p>(&self, paths: &'p [RepoPath]) -> impl Iterator<Item = &'p RepoPath> {
        paths.iter().filter(|path| self.within(std::slice::from_ref(path)).next().is_none())
    }

    fn within<'s>(&'s self, paths: &[RepoPath]) -> impl Iterator<Item = &'s RepoPath> + use<'s> {
        let is_ours = candidates::ours(self.root, self.files);
        let holds = |path: &RepoPath, file: &RepoPath| {
            file == path
                || Path::new(file.as_str()).starts_with(path) && file.is_source() && is_ours(file)
        };
        let files =
            paths.iter().flat_map(|path| self.files.iter().filter(move |file| holds(path, file)));
        files.collect::<Vec<_>>().into_iter()
    }

    fn spans(&self, path: &RepoPath, source: &str, symbol: &str) -> Vec<RangeInclusive<usize>> {
        let mut parts =
            symbol.trim_end_matches("()").rsplit([':', '.', '#']).filter(|part| !part.is_empty());
        let name = parts.next().unwrap_or_default();
        let parent = parts.next();
        if parts.any(|module| !path.as_str().contains(module) && module != "crate") {
            return Vec::new();
        }
        let language = Language::from_path(path).filter(|_| source.contains(name));
        let symbols = language
            .and_then(|it| self.distiller.distill(it, source).ok())
            .map(|it| it.symbols)
            .unwrap_or_default();
        let is_meant = |it: &&Symbol| {
            it.name == name
                && parent.is_none_or(|parent| {
                    it.parent.as_deref().map_or(path.as_str().contains(parent), |own| own == parent)
                })
        };
        if symbols.iter().any(|it| it.name == name) {
            return symbols.iter().filter(is_meant).map(|it| it.lines.clone()).collect();
        }
        // A skeleton lists nothing that is inside a body or a test module.
        let declaring = (1..)
            .zip(source.lines())
            .filter(|(_, line)| definitions::declared(line.as_bytes()) == Some(name.as_bytes()));
        declaring.take(MAX_BODIES).map(|(first, _)| definitions::extent(source, first)).collect()
    }
}

/// The start of some quotes, with the line to go on from.
fn cut_short(quotes: &str, room: usize) -> String {
    let start = budget::first_lines(quotes, room);
    let Some((before, last)) = start.rsplit_once(", in full]\n") else { return String::new() };
    let next = before
        .rsplit("[L")
        .next()
        .and_then(lines)
        .map_or(0, |lines| lines.start() + last.lines().count());
    format!("{before}, cut before L{next}]\n{last}")
}

fn lines(text: &str) -> Option<RangeInclusive<usize>> {
    let text = text.trim_start_matches('L');
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(
        first.parse().ok().filter(|first| *first > 0)?
            ..=last.trim_start_matches('L').parse().ok()?,
    )
}
