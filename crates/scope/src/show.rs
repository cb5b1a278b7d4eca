//! Files and bodies that are asked for by name.

use std::ops::RangeInclusive;

use pitcrew_agent_core::RepoPath;
use pitcrew_agent_core::budget;
use pitcrew_agent_core::text::CHARS_PER_TOKEN;
use pitcrew_distiller::{Language, Symbol};

use crate::pack::{self, quote};
use crate::{Context, Form, Found, Hit, Piece, Scope};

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
        let mut bodies = Vec::new();
        for (path, source) in
            self.within(paths).chain(ranked).filter_map(|path| Some((path, self.read(path).ok()?)))
        {
            let spans = lines(symbol)
                .map_or_else(|| self.spans(path, &source, symbol), |lines| vec![lines]);
            let text: String = spans.iter().map(|lines| quote(&source, lines)).collect();
            bodies.extend((!text.is_empty()).then_some((path, text, source.len())));
        }
        let omitted = bodies.len().saturating_sub(MAX_BODIES);
        bodies.truncate(MAX_BODIES);
        let shares = budget::share(
            &Vec::from_iter(bodies.iter().map(|(_, text, _)| text.len())),
            tokens * CHARS_PER_TOKEN,
        );
        let piece = |((path, whole, size), share): ((&RepoPath, String, usize), usize)| {
            let text = budget::first_lines(&whole, share).to_owned();
            Piece {
                path: path.clone(),
                why: format!("has `{symbol}`"),
                form: Form::Body,
                cut: text != whole,
                text,
                size,
            }
        };
        Context::new(bodies.into_iter().zip(shares).map(piece).collect(), omitted)
    }

    /// Those of `paths` that are neither a file nor a folder of this tree.
    pub fn strangers<'p>(&self, paths: &'p [RepoPath]) -> impl Iterator<Item = &'p RepoPath> {
        paths.iter().filter(|path| self.within(std::slice::from_ref(path)).next().is_none())
    }

    fn within<'s>(&'s self, paths: &'s [RepoPath]) -> impl Iterator<Item = &'s RepoPath> {
        paths.iter().flat_map(|path| {
            let folder = format!("{path}/");
            self.files.iter().filter(move |file| {
                *file == path || file.as_str().starts_with(&folder) && file.is_source()
            })
        })
    }

    fn spans(&self, path: &RepoPath, source: &str, symbol: &str) -> Vec<RangeInclusive<usize>> {
        let mut parts =
            symbol.trim_end_matches("()").rsplit([':', '.', '#']).filter(|part| !part.is_empty());
        let (name, parent) = (parts.next().unwrap_or_default(), parts.next());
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
        symbols.iter().filter(is_meant).map(|it| it.lines.clone()).collect()
    }
}

fn lines(text: &str) -> Option<RangeInclusive<usize>> {
    let text = text.trim_start_matches('L');
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(
        first.parse().ok().filter(|first| *first > 0)?
            ..=last.trim_start_matches('L').parse().ok()?,
    )
}
