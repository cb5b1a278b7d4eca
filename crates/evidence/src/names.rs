//! Matches the test names that an author gives, however they are spelt, and makes names fit to
//! show.

use pitcrew_agent_core::{secret, text};
use pitcrew_checks::folded;
use pitcrew_ecosystems::reports::TestResult;

const MAX_NAME_CHARS: usize = 200;

/// How loosely a given name fits a test. The least is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fit {
    is_spelt_otherwise: bool,
    leaves_out_suites: bool,
}

/// How well `given` names the test at `path` or a suite around it. Any of the suites, and the
/// test's `file`, may stand before the name.
pub(crate) fn fit(given: &str, path: &[String], file: &str) -> Option<Fit> {
    // A doctest is `src/lib.rs - Cart::total (line 3)`, which also goes by `Cart::total`.
    let joined = path.join("::");
    if let Some((item, _)) =
        joined.split_once(".rs - ").and_then(|(_, it)| it.split_once(" (line "))
        && format!("::{item}").ends_with(&format!("::{given}"))
    {
        return Some(Fit { is_spelt_otherwise: true, leaves_out_suites: true });
    }

    let plain = folded(given);
    let parts: Vec<_> = path.iter().map(|part| folded(part)).collect();
    let is_place = |before: &str| {
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        before.len() > 3 && [file, stem].iter().any(|it| folded(it).ends_with(before))
    };
    let fit_of = |(from, to): (usize, usize)| {
        let name = parts[from..to].concat();
        let before = plain.strip_suffix(&name).filter(|_| !name.is_empty())?;
        (before.is_empty() || is_place(before)).then(|| Fit {
            is_spelt_otherwise: !given.ends_with(&path[to - 1]),
            leaves_out_suites: from > 0,
        })
    };
    let spans =
        (0..parts.len()).flat_map(|from| (from + 1..=parts.len()).map(move |to| (from, to)));
    spans.filter_map(fit_of).min()
}

/// The same for a result, whose class may also be given with its package, as in
/// `shop.CartTest#adds`.
pub(crate) fn fit_of_result(given: &str, result: &TestResult) -> Option<Fit> {
    let dotted = given.trim_start_matches('\\').replace('\\', ".");
    let package = result.unit.rsplit_once('.').map(|(package, _)| package);
    let in_package = package.and_then(|it| dotted.strip_prefix(it)?.strip_prefix('.'));
    let file = result.file.as_ref().unwrap_or(&result.unit);
    fit(given, &result.path, file).or_else(|| fit(in_package?, &result.path, file))
}

/// The name of the test that is most like `given`.
pub(crate) fn nearest<'a>(
    given: &str,
    tests: impl Iterator<Item = &'a TestResult>,
) -> Option<String> {
    let given = folded(given);
    let likeness = |name: &str| strsim::sorensen_dice(&given, &folded(name));
    let scored = tests.filter_map(|test| {
        let name = test.name();
        Some((likeness(test.path.last()?).max(likeness(&name)), name))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// `name`, which comes from outside, as one short line with no secret in it.
pub(crate) fn printable(name: &str) -> String {
    text::clip(&text::one_line(&secret::redact(name)), MAX_NAME_CHARS).into_owned()
}
