//! Text as the numbers that stand for its words. `parseURLs` gives parse, url and the whole name.

/// The hash of a word's stem, or of a whole name, without regard to case.
pub(crate) type Term = u32;

const MAX_NAME_BYTES: usize = 64;
const SUFFIXES: &[&str] = &[
    "ations", "ation", "ings", "ing", "ions", "ion", "ies", "ers", "er", "ed", "es", "ly", "s",
    "e", "y",
];
const MIN_STEM_BYTES: usize = 3;

/// The names in `text`: runs of letters, digits and underscores. All beyond ASCII counts as a letter.
pub(crate) fn names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|byte| !is_in_name(*byte));
    words.filter(|word| (2..=MAX_NAME_BYTES).contains(&word.len()) && !word[0].is_ascii_digit())
}

pub(crate) fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The words of a name.
pub(crate) fn parts(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|byte| *byte != b'_')?..];
        let is_start = |at: &usize| {
            let before = rest[at - 1];
            let here = rest[*at];
            let ends_capitals = || {
                rest.get(at + 1).is_some_and(|next| {
                    next.is_ascii_lowercase() && (*next != b's' || rest.len() > at + 2)
                })
            };
            here == b'_'
                || here.is_ascii_digit() != before.is_ascii_digit()
                || here.is_ascii_uppercase() && (!before.is_ascii_uppercase() || ends_capitals())
        };
        let part;
        (part, rest) = rest.split_at((1..rest.len()).find(is_start).unwrap_or(rest.len()));
        Some(part)
    })
}

/// Each term of one name.
pub(crate) fn of_name(name: &[u8], mut take: impl FnMut(Term)) {
    let mut count = 0;
    parts(name)
        .inspect(|_| count += 1)
        .filter(|part| part.len() > 1)
        .for_each(|part| take(stem(part)));
    if count > 1 {
        take(whole(name));
    }
}

pub(crate) fn of_text(text: &[u8], mut take: impl FnMut(Term)) {
    names(text).for_each(|name| of_name(name, &mut take));
}

/// The term for a whole name. It is the same for `max_age`, `maxAge` and `MAX_AGE`, and differs
/// from the term of any word.
pub(crate) fn whole(name: &[u8]) -> Term {
    !hash(name.iter().filter(|byte| **byte != b'_'))
}

pub(crate) fn stem(word: &[u8]) -> Term {
    let ends_in = |suffix: &&str| {
        let at = word.len().checked_sub(suffix.len()).filter(|at| *at >= MIN_STEM_BYTES)?;
        (word[at..].eq_ignore_ascii_case(suffix.as_bytes()) && !word.ends_with(b"ss")).then_some(at)
    };
    hash(&word[..SUFFIXES.iter().find_map(ends_in).unwrap_or(word.len())])
}

/// FNV-1a.
fn hash<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> Term {
    bytes.into_iter().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0193)
    })
}
