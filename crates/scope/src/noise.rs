//! The parts of a ticket that are about its form or its author's machine, and not about the code.

const BOILERPLATE: &[&str] = &[
    "platform ",
    "rootdir:",
    "plugins:",
    "cachedir:",
    "os:",
    "type \"",
    "co-authored-by",
    "signed-off-by",
];
const MAX_VERSION_LINE_WORDS: usize = 5;

/// `text` without a template's comments, links, lists of versions, and the folders of absolute paths.
pub(crate) fn remove(text: &str) -> String {
    let mut parts = text.split("<!--");
    let first = parts.next().unwrap_or_default();
    let shown: String = [first]
        .into_iter()
        .chain(parts.map(|part| part.split_once("-->").map_or(part, |(_, after)| after)))
        .collect();
    let lines = shown
        .trim_start()
        .lines()
        .enumerate()
        .filter(|(at, line)| *at == 0 || !is_noise(line.trim()));
    lines
        .map(|(_, line)| {
            line.split_whitespace().map(last_name).collect::<Vec<_>>().join(" ") + "\n"
        })
        .collect()
}

fn is_noise(line: &str) -> bool {
    let is_version = |word: &str| {
        word.split('.').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()))
    };
    let lists_version = line.split_whitespace().count() <= MAX_VERSION_LINE_WORDS
        && !line.contains(['(', '`'])
        && line.split_whitespace().any(is_version);
    let is_declaration = line.starts_with("- [")
        && ["I have", "I've", "I am", "I confirm"].iter().any(|it| line.contains(it));
    lists_version
        || is_declaration
        || BOILERPLATE
            .iter()
            .any(|it| line.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it)))
}

fn last_name(word: &str) -> &str {
    let is_outside = word.contains("://")
        || word.contains(":\\")
        || word.trim_start_matches(['"', '(', '~', '.']).starts_with('/')
            && word.matches('/').count() > 2;
    if is_outside { word.rsplit(['/', '\\']).next().unwrap_or(word) } else { word }
}
