//! Do a criterion's tests use its examples?
//!
//! A criterion that says 1500, with a test that says 1800, has been shown for some other number.
//! The comparison is generous: a number may be in another unit, in a table, or behind a constant.

use std::sync::LazyLock;

use pitcrew_checks::folded;
use pitcrew_ecosystems::regex;
use regex::Regex;

use crate::wording;

/// Groups of units that can be turned into one another, each unit with its size.
const UNITS: &[&[(&str, f64)]] = &[
    &[
        ("cent", 1.0),
        ("pence", 1.0),
        ("dollar", 100.0),
        ("euro", 100.0),
        ("eur", 100.0),
        ("usd", 100.0),
        ("pound", 100.0),
        ("$", 100.0),
        ("€", 100.0),
        ("£", 100.0),
    ],
    &[("bp", 0.01), ("%", 1.0), ("percent", 1.0), ("whole", 100.0)],
    &[
        ("ms", 0.001),
        ("millisecond", 0.001),
        ("s", 1.0),
        ("sec", 1.0),
        ("second", 1.0),
        ("min", 60.0),
        ("minute", 60.0),
        ("h", 3600.0),
        ("hour", 3600.0),
        ("day", 86_400.0),
        ("week", 604_800.0),
    ],
    &[("day", 1.0), ("month", 30.0), ("year", 360.0), ("year", 365.0)],
    &[("byte", 1.0), ("kb", 1e3), ("mb", 1e6), ("gb", 1e9)],
    &[
        ("byte", 1.0),
        ("kb", 1024.0),
        ("kib", 1024.0),
        ("mb", 1_048_576.0),
        ("mib", 1_048_576.0),
        ("gb", 1_073_741_824.0),
        ("gib", 1_073_741_824.0),
    ],
    &[("mm", 0.001), ("cm", 0.01), ("m", 1.0), ("metre", 1.0), ("meter", 1.0), ("km", 1e3)],
    &[("mg", 0.001), ("g", 1.0), ("gram", 1.0), ("kg", 1e3), ("kilo", 1e3), ("kilogram", 1e3)],
];
/// After one of these a number is a limit, and a test rightly uses some value beyond it.
const LIMITS: &[&str] =
    &["over", "under", "above", "below", "than", "exceeds", "beyond", "after", "before"];
/// After one of these a number is the name of something.
const LABELS: &[&str] =
    &["rfc", "iso", "pep", "issue", "ticket", "version", "section", "step", "python", "node"];

/// The examples in `criterion` that `code` lacks, as they are written.
pub(crate) fn missing(criterion: &str, code: &str) -> Vec<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?:(\w+) +|^|[ (\[=,])-?([$€£]?)([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)*)([-/:]?[0-9]*) ?(%|[A-Za-z]*)",
        )
    });
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| regex(r#""([^"]*)"|“([^”]+)”|\b([A-Z]\w+(?:Error|Exception))\b"#));

    let criterion = wording::demands(criterion);
    let in_code = numbers_in(code);
    let mut missing = Vec::new();
    let mut rest = 0;
    while let Some(found) = NUMBER.captures_at(criterion, rest) {
        let part = |at: usize| found.get(at).map_or("", |it| it.as_str());
        rest = found.get(3).map_or(criterion.len(), |it| it.end());
        let before = part(1).to_lowercase();
        let is_label = LABELS.contains(&before.as_str()) || part(4).len() > 1;
        // 0 and 1 are often written as `is_empty` or `once`.
        let number = part(3).replace(',', "").parse::<f64>().ok();
        let Some(number) = number.filter(|it| !is_label && *it != 0.0 && *it != 1.0) else {
            continue;
        };
        let unit = if part(2).is_empty() { part(5) } else { part(2) };
        let is_limit = LIMITS.contains(&before.as_str());
        let is_meant = |wanted: f64| {
            let is_near = |it: f64| is_limit && (it - wanted).abs() <= (wanted / 10.0).max(1.0);
            in_code.iter().any(|it| (it - wanted).abs() < 1e-9 || is_near(*it))
        };
        if !in_other_units(number, unit, part(3).contains('.')).into_iter().any(is_meant) {
            missing.push(format!("{}{}", part(2), part(3)));
        }
    }

    let plain_code = folded(code);
    let quoted = QUOTED.captures_iter(criterion).map(|found| found.extract::<1>().1[0]);
    let is_absent =
        |text: &&str| !wording::words(text).all(|word| plain_code.contains(&folded(word)));
    // A test shows that no error is thrown by not mentioning it.
    let is_wanted = |text: &&str| !wording::asks_for_absence(criterion) || text.contains(' ');
    missing.extend(quoted.filter(is_wanted).filter(is_absent).map(|text| format!("{text:?}")));
    missing.dedup();
    missing
}

/// Whether `criterion` has any example that [`missing`] would look for.
pub(crate) fn has_any(criterion: &str) -> bool {
    !missing(criterion, "").is_empty()
}

/// Whether `code` does anything about an error.
pub(crate) fn expects_error(code: &str) -> bool {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)throw|raise|err|reject|panic|catch|except|recover|fail(s|ed|ure)|invalid|exit|status|\b[45][0-9]{2}\b",
        )
    });
    ERROR.is_match(code)
}

/// The numbers in `code`, also those that it writes as a product such as `24 * 60`.
pub(crate) fn numbers_in(code: &str) -> Vec<f64> {
    static PRODUCT: LazyLock<Regex> =
        LazyLock::new(|| regex(r"[0-9][0-9_]*(?:\.[0-9]+)?(?: ?\* ?[0-9][0-9_]*(?:\.[0-9]+)?)*"));
    let of_product = |product: regex::Match<'_>| {
        let factors = product.as_str().split('*');
        let mut all: Vec<f64> =
            factors.filter_map(|it| it.trim().replace('_', "").parse().ok()).collect();
        all.push(all.iter().product());
        all
    };
    // A number in a string may have separators, and a list may have no spaces.
    let joined = code.replace(',', "");
    PRODUCT.find_iter(code).chain(PRODUCT.find_iter(&joined)).flat_map(of_product).collect()
}

fn in_other_units(number: f64, unit: &str, has_decimals: bool) -> Vec<f64> {
    let unit = unit.to_lowercase();
    let is_unit =
        |name: &str| name == unit || Some(name) == unit.strip_suffix('s').filter(|it| it.len() > 1);
    let mut forms = vec![number];
    forms.extend(has_decimals.then_some(number * 100.0));
    for group in UNITS {
        for (_, size) in group.iter().filter(|(name, _)| is_unit(name)) {
            forms.extend(group.iter().map(|(_, other)| number * size / other));
        }
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_may_be_written_in_many_ways() {
        for (criterion, code, absent) in [
            ("600 minutes cost the cap of 1500 cents", "fare(600) == 1800", "1500"),
            ("1000 between 3 gives 334, 333 and 333", "split(1_000, 3) == [334,333,333]", ""),
            ("2 months late costs $10.00", "fee(60) == 1000", ""),
            ("15% off 2,000 cents", "off(2000, 0.15)", ""),
            ("It expires in 2 hours", "wait(2 * 60 * 60)", ""),
            ("Over 1440 minutes is an error", "fare(1441)", ""),
            ("Free from exactly 5000, and 4999 pays", "ship(5500); ship(4999)", "5000"),
            ("Dates follow RFC 3339 in UTF-8 since 1.2.3, as on 2024-01-05", "", ""),
            (r#"It ends with "Total due""#, "text == 'Sum'", r#""Total due""#),
            ("-1 throws a RangeError", "fee(-1) == 0", r#""RangeError""#),
            (r#"`f("")` is empty, unlike `f("boom")`"#, r#"f(""); f("boom")"#, ""),
            ("It does not raise a KeyError", "get('a')", ""),
        ] {
            assert_eq!(missing(criterion, code).join(" "), absent, "{criterion}");
        }
    }
}
