//! The words of a text that look like paths and modules.

use std::collections::HashSet;

use pitcrew_agent_core::RepoPath;

/// A pasted log can hold thousands.
const MAX_MENTIONS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PathMention {
    pub(crate) path: RepoPath,
    /// Whether it may start above the project, as a link's does.
    pub(crate) absolute: bool,
    /// Whether it stands in a stack trace.
    pub(crate) is_frame: bool,
}

/// In the order of the text, but with a trace's innermost frame first.
pub(crate) fn paths(text: &str) -> Vec<PathMention> {
    let mut lines: Vec<&str> = text.lines().map(str::trim).collect();
    if text.contains("most recent call last") {
        let frames: Vec<_> = lines.extract_if(.., |line| is_frame(line)).collect();
        lines.extend(frames.into_iter().rev());
    }
    let mut seen = HashSet::new();
    lines
        .into_iter()
        .flat_map(in_line)
        .filter(|place| seen.insert(place.path.clone()))
        .take(MAX_MENTIONS)
        .collect()
}

fn in_line(line: &str) -> impl Iterator<Item = PathMention> {
    let words = line.split(|c: char| c.is_whitespace() || "`\"'<>,;:#?|*={}“”".contains(c));
    // Routes such as `app/(shop)/[id]/page.tsx` hold brackets, and so does the prose around a path.
    let words = words.flat_map(|word| {
        let is_route = word.contains("/[") || word.contains("/(");
        word.split(move |c: char| !is_route && "()[]".contains(c))
    });
    let is_frame = is_frame(line);
    words.filter_map(move |word| {
        let word =
            word.trim_end_matches(['.', '!']).trim_start_matches(['@', '~']).replace('\\', "/");
        let is_path = word.contains(['/', '.']) || word.ends_with("file") && word.len() > 4;
        let inner = if is_frame {
            word.trim_start_matches(['.', '/'])
        } else {
            word.trim_start_matches('/')
        };
        Some(PathMention {
            path: RepoPath::new(inner).filter(|_| is_path)?,
            absolute: word.starts_with('/') || is_frame,
            is_frame,
        })
    })
}

fn is_frame(line: &str) -> bool {
    line.starts_with("File \"")
        || line.starts_with("at ") && line.contains(':')
        || line.contains(".py in ")
        || line.contains(": in ")
        || line.contains(" +0x")
}

/// Each chain such as `shop.cart.total` or `shop::cart`, as a path.
pub(crate) fn modules(text: &str) -> Vec<String> {
    let chains = text
        .split(|c: char| !c.is_alphanumeric() && !"_.:".contains(c))
        .map(|chain| chain.trim_matches(['.', ':']));
    let paths = chains
        .map(|chain| chain.replace("::", "/").replace('.', "/").to_lowercase())
        .filter(|path| path.contains('/'));
    let mut seen = HashSet::new();
    paths.filter(|path| seen.insert(path.clone())).take(MAX_MENTIONS).collect()
}
