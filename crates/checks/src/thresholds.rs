//! Numbers that a run must meet: the least coverage, and the most warnings.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

/// An option or a setting with its number, as in `--cov-fail-under=90` and `"lines": 80`.
static THRESHOLD: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x) (?: \s* --[\w.-]*? | \b )
        (?<name> fail[-_]under(?:-[a-z]+)? | max-warnings | lines | branches | functions | statements )
        ["']? (?: \s*[:=]\s* | [\ ]+ ) (?<number> -?[0-9]+ (?:\.[0-9]+)? ) \b"#,
    )
});
/// These names are too common to mean coverage, unless the text speaks of that.
const COVERAGE_KINDS: &[&str] = &["lines", "branches", "functions", "statements"];
const COVERAGE_WORDS: &[&str] = &["overage", "hreshold", "nyc", "c8"];
/// The only threshold that is looser when it is higher. A negative one means that there is none.
const CEILING: &str = "max-warnings";

/// The name of a threshold that is easier to meet in `new` than in `old`, or that `new` lacks.
///
/// A new threshold that any run meets counts too, because it overrules one that is set elsewhere.
pub(crate) fn loosened<'a>(old: &'a str, new: &'a str) -> Option<&'a str> {
    let is_coverage = COVERAGE_WORDS.iter().any(|word| old.contains(word) || new.contains(word));
    let before = loosest(old);
    let after = loosest(new);
    let is_looser = |name: &&str| match (before.get(name), after.get(name)) {
        (Some(old), Some(new)) => new < old,
        (None, Some(new)) if *name == CEILING => new.is_infinite(),
        (None, Some(new)) => *new == 0.0,
        (_, None) => true,
    };
    let names = before.keys().chain(after.keys()).copied();
    names.filter(|name| is_coverage || !COVERAGE_KINDS.contains(name)).find(is_looser)
}

/// `command` without its thresholds.
pub(crate) fn without(command: &str) -> String {
    THRESHOLD.replace_all(command, "").into_owned()
}

/// Whether a `package.json` has a section for thresholds of coverage.
pub(crate) fn has_section(manifest: &str) -> bool {
    ["\"coverageThreshold\"", "\"nyc\": {", "\"c8\": {"].iter().any(|key| manifest.contains(key))
}

/// The loosest value of each threshold in `text`, on a scale where higher is stricter.
fn loosest(text: &str) -> BTreeMap<&str, f64> {
    let mut found = BTreeMap::<&str, f64>::new();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';', '/']));
    for threshold in lines.flat_map(|line| THRESHOLD.captures_iter(line)) {
        let (_, [name, number]) = threshold.extract();
        let Ok(number) = number.parse::<f64>() else { continue };
        let strictness = match name {
            CEILING if number < 0.0 => f64::NEG_INFINITY,
            CEILING => -number,
            _ => number,
        };
        found.entry(name).and_modify(|it| *it = it.min(strictness)).or_insert(strictness);
    }
    found
}
