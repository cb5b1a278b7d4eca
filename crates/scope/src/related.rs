//! For a text that names no file: those that share its rarer words.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;

use crate::{Found, Scope};

const MAX_WORDS: usize = 40;
const MAX_RELATED: usize = 5;
/// A word in a path says more than one somewhere in the file.
const PATH_WEIGHT: f64 = 3.0;
/// Below this share of the best score, a file is there by chance.
const LEAST_SHARE: f64 = 0.6;
const COMMON: &[&str] = &[
    "the", "and", "for", "with", "that", "when", "fix", "add", "make", "are", "not", "should",
    "from",
];

pub(crate) fn find(scope: &Scope<'_>, text: &str, found: &mut Found) {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 2 && !COMMON.contains(word));
    let words: BTreeSet<&str> = words
        .map(|word| word.strip_suffix('s').filter(|it| it.len() > 2).unwrap_or(word))
        .take(MAX_WORDS)
        .collect();

    let is_source = |path: &&RepoPath| path.is_source() && !path.is_test();
    let weigh = |path: &RepoPath| {
        let (name, content) = (
            path.as_str().to_lowercase(),
            scope.read(path).unwrap_or_default().to_ascii_lowercase(),
        );
        let weight = |word: &&str| {
            f64::from(name.contains(word)) * PATH_WEIGHT + f64::from(content.contains(word))
        };
        words.iter().map(weight).collect::<Vec<f64>>()
    };
    let files: Vec<_> =
        scope.files.iter().filter(is_source).map(|path| (path, weigh(path))).collect();
    let rarity = |word: usize| {
        (1.0 + files.len() as f64 / (1 + files.iter().filter(|it| it.1[word] > 0.0).count()) as f64)
            .ln()
    };
    let rarities: Vec<f64> = (0..words.len()).map(rarity).collect();

    let score = |weights: &[f64]| {
        weights.iter().zip(&rarities).map(|(weight, rarity)| weight * rarity).sum::<f64>()
    };
    let mut scored: Vec<_> = files.iter().map(|(path, weights)| (score(weights), *path)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, path) in
        scored.iter().take(MAX_RELATED).filter(|(score, _)| *score > scored[0].0 * LEAST_SHARE)
    {
        found.add(path, "a guess: it shares the goal's words".to_owned());
    }
}
