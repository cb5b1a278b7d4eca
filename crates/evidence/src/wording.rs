//! What the words of a criterion say about the evidence that it needs.

use std::sync::LazyLock;

use pitcrew_agent_core::Criterion;
use pitcrew_ecosystems::regex;
use regex::Regex;

use crate::no_change::asks_for_no_change;

/// The words of the criterion `text` that say what a test must do. The one criterion of a bug
/// report has none: its title tells what is wrong, with versions and results that a right test
/// leaves out. So it asks for new behaviour, and for nothing more exact.
pub(crate) fn demands(text: &str) -> &str {
    if Criterion::stands_for_ticket(text) { "" } else { text }
}

/// Whether `text` asks the product to do something that it did not do before.
pub(crate) fn asks_for_new_behaviour(text: &str) -> bool {
    static UPKEEP: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)\b(is|are) (bumped|upgraded|tested)\b|\b(bump|upgrad|updat|pin)\w* .*\bv?[0-9]+\.[0-9]|\b(lockfile|dependency|dependencies|lint|linter|clippy|renamed|refactor\w*|test coverage)\b|\b(a|new|unit|regression|add|adds) tests? (for|covers?|that|is added|are added|exists?)\b|\bcovered by (a |unit )?tests?\b",
        )
    });
    !asks_to_stay(text) && !is_about_docs(text) && !UPKEEP.is_match(demands(text))
}

/// Whether it asks for something to stay as it is.
pub(crate) fn asks_to_stay(text: &str) -> bool {
    static STAYS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)\b(still|unchanged|unaffected|untouched|(remains?|stays?)\s+(the same|as|intact|compatible|green)|as (before|today|it (is|was|does|did))|continues? to|keeps? (work|pass)\w*|(not|never) (be )?(chang|affect|break|regress)\w*|no (behaviou?r(al)? )?(changes?|regressions?)|backwards?.compatib\w+)\b",
        )
    });
    STAYS.is_match(demands(text)) || asks_for_no_change(text, true)
}

/// Whether it is about prose, which a test seldom shows.
pub(crate) fn is_about_docs(text: &str) -> bool {
    static DOCS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)\b(readme|changelog|docs|documentation|documented|docstrings?|doc comments?|jsdoc|rustdoc|godoc|code comments?|release notes|typos?)\b|\.(md|rst)\b",
        )
    });
    DOCS.is_match(demands(text))
}

/// Whether it asks only that something does not happen, or is let through, which a body that does
/// nothing achieves.
pub(crate) fn asks_for_absence(text: &str) -> bool {
    static ABSENCE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)\b(not|never|nothing|without|no longer|ignored|no-op|accept(s|ed)|allowed|succeeds|is valid)\b|n't\b",
        )
    });
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)(\bnot|\bnever|n't|\bno longer) (be )?(allow|accept|valid|permit)")
    });
    static CRASH: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)\b(crash|panic|throw|raise|hang|segfault|abort)\w*|(error|exception)s?\b")
    });
    if Criterion::stands_for_ticket(text) {
        // A test of a crash may rightly do no more than make the call.
        return CRASH.is_match(text);
    }
    ABSENCE.is_match(text) && !REFUSAL.is_match(text)
}

/// Whether it asks for a name to be offered, which a test can show without calling anything.
pub(crate) fn asks_for_export(text: &str) -> bool {
    static EXPORT: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)\b(re-?exported|exported from|importable|can be imported)\b"));
    EXPORT.is_match(demands(text))
}

/// Whether it asks for an error.
pub(crate) fn asks_for_error(text: &str) -> bool {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)\b(throws?|raises|panics?|(is|returns?|gives?|with) an? (error|exception))\b")
    });
    ERROR.is_match(demands(text)) && !asks_for_absence(text)
}

/// The words that may be the names of functions: those in backticks, and those that look like code.
pub(crate) fn code_names(text: &str) -> Vec<&str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"`(?:\w+(?:\.|::))*(\w+)[`(]|\b(\w+)\(|\b([a-z]+(?:_[a-z0-9]+|[A-Z][a-z0-9]+)+)\b")
    });
    NAME.captures_iter(demands(text)).map(|found| found.extract::<1>().1[0]).collect()
}

/// The identifiers and numbers in a piece of code.
pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_some_criteria_ask_for_new_behaviour() {
        for text in [
            "A stay of 600 minutes costs 1500",
            "A fee that remains unpaid is doubled",
            "A member who upgrades pays 5",
            "An empty cart does not crash",
        ] {
            assert!(asks_for_new_behaviour(text), "{text}");
        }
        for text in [
            "A stay of 120 minutes still costs 400",
            "Other orders are not affected",
            "README.md gives the new rate",
            "`greet` is bumped to 2.0",
            "All existing tests pass",
        ] {
            assert!(!asks_for_new_behaviour(text), "{text}");
        }
    }

    #[test]
    fn a_bug_report_asks_for_new_behaviour_whatever_its_title_says() {
        for title in ["README.md is still skipped", "`parse()` raises since the upgrade to 2.1"] {
            let text = Criterion::text_for_fault(title);
            assert!(asks_for_new_behaviour(&text) && !asks_for_error(&text), "{text}");
            assert_eq!(code_names(&text), [""; 0]);
        }
    }

    #[test]
    fn names_are_told_from_prose() {
        let text = "`Cart::total` and price() use late_fee or mayBorrow (not the rest)";
        assert_eq!(code_names(text), ["total", "price", "late_fee", "mayBorrow"]);
    }
}
