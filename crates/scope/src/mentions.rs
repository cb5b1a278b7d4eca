//! The words of a text that look like paths and like names in code.

use std::collections::HashSet;
use std::sync::LazyLock;

use pitcrew_agent_core::RepoPath;
use regex::Regex;

/// Of each sort. A pasted log can hold thousands, and the first ones matter most.
const MAX_MENTIONS: usize = 200;

/// A name, and what stood before it: `send` after `mpsc` and `Sender`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name<'t> {
    pub(crate) name: &'t str,
    pub(crate) qualifiers: Vec<&'t str>,
}

/// A path, and whether it may start above the project, as a stack trace's or a link's does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) path: RepoPath,
    pub(crate) absolute: bool,
}

pub(crate) fn paths(text: &str) -> Vec<Place> {
    let words = text.split(|c: char| c.is_whitespace() || "`\"'<>,;:#?|*={}“”".contains(c));
    // Routes such as `app/(shop)/[id]/page.tsx` hold brackets, and so does the prose around a path.
    let bracketed = words.flat_map(|word| {
        let parts = word
            .split(['(', ')', '[', ']'])
            .filter(move |_| !word.contains("/[") && !word.contains("/("));
        [word].into_iter().filter(|word| word.contains("/[") || word.contains("/(")).chain(parts)
    });
    let places = bracketed.filter_map(|word| {
        let word = word.trim_end_matches(['.', '!']).trim_start_matches('@').replace('\\', "/");
        let is_path = word.contains(['/', '.']) || word.ends_with("file") && word.len() > 4;
        let path = RepoPath::new(word.trim_start_matches('/')).filter(|_| is_path)?;
        Some(Place { path, absolute: word.starts_with('/') })
    });
    first_distinct(places)
}

/// Names in backticks, and those whose spelling no prose has.
pub(crate) fn symbols(text: &str) -> Vec<Name<'_>> {
    static CHAIN: LazyLock<Regex> = LazyLock::new(|| {
        let name = "[A-Za-z_$][A-Za-z0-9_$]*";
        Regex::new(&format!(r"{name}(?:(?:::|\.|#){name})*")).expect("the pattern is tested")
    });
    let chains = CHAIN.find_iter(text).filter(|chain| {
        let (before, word, after) = (&text[..chain.start()], chain.as_str(), &text[chain.end()..]);
        let has_hump = word
            .as_bytes()
            .windows(2)
            .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
        let is_quoted = before.ends_with('`') && after.starts_with(['`', '(', '<', '!']);
        let is_in_path = before.ends_with(['/', '-']) || after.starts_with(['/', '-']);
        !is_in_path
            && (has_hump || is_quoted || word.contains(['_', ':']) || after.starts_with("()"))
    });
    let names = chains.flat_map(|chain| {
        let parts: Vec<&str> =
            chain.as_str().split([':', '.', '#']).filter(|it| !it.is_empty()).collect();
        // The type counts too: the method may be what the ticket asks for.
        let wanted = (0..parts.len()).rev().take(2).filter(|&index| {
            index + 1 == parts.len() || parts[index].starts_with(char::is_uppercase)
        });
        let name = |index: usize| Name { name: parts[index], qualifiers: parts[..index].to_vec() };
        wanted.map(name).collect::<Vec<_>>()
    });
    first_distinct(names.filter(|it| it.name.len() > 2))
}

fn first_distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).take(MAX_MENTIONS).collect()
}
