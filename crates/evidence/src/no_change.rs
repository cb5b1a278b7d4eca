//! Criteria that ask for nothing new, and so need no test of their own.

const ABOUT_TESTS: &[&str] = &["test", "tests", "suite"];
const PASSING: &[&str] = &["pass", "passes", "passing", "green"];
const UNTOUCHED: &[&str] = &["unchanged", "unmodified", "untouched"];
const ABOUT_BEHAVIOUR: &[&str] =
    &["api", "behavior", "behaviour", "behavioral", "behavioural", "functional", "interface"];
const CONSTANT: &[&str] = &["unchanged", "same", "identical", "preserved", "no", "not"];
const FILLERS: &[&str] = &[
    "all",
    "and",
    "are",
    "be",
    "change",
    "changes",
    "continue",
    "current",
    "do",
    "does",
    "existing",
    "in",
    "is",
    "keep",
    "must",
    "observable",
    "or",
    "public",
    "remain",
    "remains",
    "should",
    "stay",
    "stays",
    "still",
    "the",
    "there",
    "to",
    "unit",
];

/// Whether `text` says no more than that the tests still pass or, in a refactoring, that behaviour
/// and API stay. One word about anything else makes it a criterion like any other.
pub(super) fn asks_for_no_change(text: &str, is_refactoring: bool) -> bool {
    let text = text.to_lowercase();
    let words =
        Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let of_refactoring =
        if is_refactoring { [ABOUT_BEHAVIOUR, CONSTANT].concat() } else { Vec::new() };
    let known = [ABOUT_TESTS, PASSING, UNTOUCHED, FILLERS, &of_refactoring].concat();
    words.iter().all(|word| known.contains(word))
        && (has(ABOUT_TESTS) && has(PASSING) || has(ABOUT_BEHAVIOUR) && has(CONSTANT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_word_about_anything_else_needs_a_test() {
        for (text, in_any, in_refactoring) in [
            ("All existing tests still pass.", true, true),
            ("Existing tests pass unchanged", true, true),
            ("No behaviour change; existing tests pass", false, true),
            ("The public API and behaviour are unchanged", false, true),
            ("The new tests pass", false, false),
            ("Totals are rounded and existing tests pass", false, false),
            ("The public API changes", false, false),
        ] {
            assert_eq!(
                [false, true].map(|it| asks_for_no_change(text, it)),
                [in_any, in_refactoring],
                "{text}"
            );
        }
    }
}
