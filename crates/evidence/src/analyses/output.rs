//! A step with no tests in it, such as a linter, fails on both sides. Does it report anything new?
//!
//! There is no format that such tools share, so the two outputs are compared line by line, without
//! what an edit elsewhere would change: positions, quoted source and times. The answer is "nothing
//! new" only if the step names files of the project or of its dependencies, and each of its lines is
//! also in the output of the base.

use std::collections::HashMap;
use std::sync::LazyLock;

use anstream::adapter::strip_str;
use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::{regex, runners, tools};
use regex::Regex;

use crate::trial_run::FailedStep;

/// How a failed step on the change differs from the same step on the base.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Difference {
    /// It reports nothing that it did not on the base.
    None,
    /// It reports something new. These are the new lines, unless the step passed on the base.
    New(Option<Vec<String>>),
    /// The two outputs do not show whether anything is new.
    Unclear {
        /// The rest of a sentence that starts with the step.
        why: &'static str,
        /// Its output, if that is the same on both sides.
        same_output: Option<String>,
    },
}

/// One line of output, in a form that can be compared.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Line {
    text: String,
    /// Whether it is about a file of the project, or reports a fault in a dependency.
    names_file: bool,
}

pub(super) fn compare(old: &FailedStep, new: &FailedStep, files: &[RepoPath]) -> Difference {
    if [old, new].iter().all(|step| runners::has_nothing_to_test(&step.output)) {
        return Difference::None;
    }
    let old_lines = lines(old, files);
    let new_lines = lines(new, files);
    let unclear = |why| Difference::Unclear {
        why,
        same_output: (old_lines == new_lines && old.exit_code == new.exit_code)
            .then(|| new_lines.iter().map(|line| format!("{}\n", line.text)).collect()),
    };
    if new.starts_runner {
        return unclear("fails outside any test");
    }

    let added = without(&new_lines, &old_lines);
    let removed = without(&old_lines, &new_lines);
    let reports: Vec<_> =
        added.iter().filter(|it| it.names_file).map(|it| it.text.clone()).collect();
    if !reports.is_empty() {
        Difference::New(Some(reports))
    } else if !new_lines.iter().any(|line| line.names_file) {
        unclear("names no file in what it prints")
    } else if old.exit_code != new.exit_code
        || !added
            .iter()
            .all(|line| removed.iter().any(|old| is_same_summary(&old.text, &line.text)))
    {
        unclear("prints other things than on the base")
    } else {
        Difference::None
    }
}

/// Whether `step` starts a shell script with several commands, of which a later one may not have
/// run.
pub(super) fn is_long_script(
    step: &FailedStep,
    read: &dyn Fn(&RepoPath) -> Option<String>,
) -> bool {
    let mut words = step.line.split_whitespace().skip_while(|word| word.contains('='));
    let has_shell = words.clone().next().is_some_and(|word| ["sh", "bash"].contains(&word));
    let word = words.nth(has_shell.into()).filter(|word| has_shell || word.contains('/'));
    let script = word.and_then(|word| read(&RepoPath::new(step.folder.join(word))?));
    let script =
        script.filter(|text| has_shell || text.lines().next().is_some_and(|it| it.contains("sh")));
    let is_command = |line: &&str| !["#", "set ", "cd "].iter().any(|it| line.starts_with(it));
    script.is_some_and(|text| {
        let commands = text.lines().flat_map(|line| line.split([';', '&'])).map(str::trim);
        commands.filter(|it| !it.is_empty()).filter(is_command).count() > 1
    })
}

/// The lines that `step` printed, in sorted order, since many tools work on files side by side.
fn lines(step: &FailedStep, files: &[RepoPath]) -> Vec<Line> {
    static QUOTED_SOURCE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^[> ]*[0-9]*\s*[|│]|^[ ~^]*$"));
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^[0-9]+:[0-9]+|:[0-9]+|\([0-9]+, ?[0-9]+\)|\blines? [0-9]+|[0-9][0-9.]* ?(?:ms|µs|s)\b",
        )
    });
    // rustc and Ruff name the file on the line after the message.
    static PLACE_BELOW: LazyLock<Regex> = LazyLock::new(|| regex(r"\r?\n\s*--> "));
    static TIME_OR_TEMP: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"([0-9]{4}-[0-9]{2}-[0-9]{2}[T ])?[0-9]{2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?Z?|/tmp/[!-~]*",
        )
    });
    let is_file = |word: &str| {
        let candidates = [step.folder.join(word), word.into()];
        candidates.iter().filter_map(RepoPath::new).any(|path| files.binary_search(&path).is_ok())
    };

    let output = strip_str(&step.output).to_string();
    let output = PLACE_BELOW.replace_all(&output, " at ");
    let output = TIME_OR_TEMP.replace_all(&output, "");
    let mut lines = Vec::new();
    // ESLint names a file on a line of its own, and indents what it says about that file.
    let mut heading = None;
    for line in output.lines().filter(|line| !QUOTED_SOURCE.is_match(line)) {
        let text = VARYING.replace_all(line.trim(), "");
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if !line.starts_with([' ', '\t']) {
            heading = (is_file(&text) || is_in_dependency(&text)).then(|| text.clone());
        }
        let mut words = text.split(|c: char| c.is_whitespace() || ":,()[]'\"`".contains(c));
        let names_file = heading.is_some()
            || text.split(' ').next().is_some_and(is_in_dependency)
            || words.any(|word| word.contains('.') && is_file(word));
        let text = match &heading {
            Some(file) if *file != text => format!("{file}: {text}"),
            _ => text,
        };
        lines.push(Line { text, names_file });
    }
    lines.sort();
    lines
}

/// Whether `word` is a relative path to a file of a dependency, with which a type checker may start
/// a report. A stack trace names such files too, but by an absolute path or after other words.
fn is_in_dependency(word: &str) -> bool {
    let Some((top, rest)) = word.split_once('/') else { return false };
    tools::is_dependency_folder(top) && rest.contains('.') && !rest.contains(' ')
}

/// The `lines` that are not among `others`. A line that is there twice needs two to match it.
fn without<'a>(lines: &'a [Line], others: &[Line]) -> Vec<&'a Line> {
    let mut counts = HashMap::<&Line, usize>::new();
    for line in others {
        *counts.entry(line).or_default() += 1;
    }
    let is_left = |line: &&Line| match counts.get_mut(*line) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    lines.iter().filter(is_left).collect()
}

/// Whether two lines such as `Found 3 errors in 12 files` differ only in their numbers, and the new
/// one counts no more problems than the old. A tool may count problems that it does not print.
fn is_same_summary(old: &str, new: &str) -> bool {
    static NUMBER_OR_PLURAL: LazyLock<Regex> = LazyLock::new(|| regex(r"[0-9]+|s\b"));
    static PROBLEMS: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)([0-9]+) (?:error|warning|problem|issue|diagnostic|violation|fail|previous)")
    });
    let problems = |line: &str| -> Vec<u64> {
        PROBLEMS.captures_iter(line).filter_map(|found| found[1].parse().ok()).collect()
    };
    NUMBER_OR_PLURAL.replace_all(old, "") == NUMBER_OR_PLURAL.replace_all(new, "")
        && problems(new).iter().zip(problems(old)).all(|(new, old)| *new <= old)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_faults_in_dependencies_are_known_and_a_crash_there_is_not() {
        let files = Vec::from_iter(RepoPath::new("cart.ts"));
        let step = |output: &str| FailedStep::new("tsc", 1, output);
        for old in [
            "  node_modules/a/b.d.ts:14:70\n  14:70 Cannot find name\n",
            "node_modules/a/b.d.ts(1,2): error TS1005\n",
        ] {
            assert_eq!(compare(&step(old), &step(old), &files), Difference::None);
            let new = step(&format!("{old}cart.ts(3,1): error TS2304\n"));
            assert!(matches!(compare(&step(old), &new, &files), Difference::New(_)));
        }
        let crash =
            step("/shop/node_modules/a/b.js:3\nTypeError\n    at node_modules/a/b.js:3:1\n");
        assert!(matches!(compare(&crash, &crash, &files), Difference::Unclear { .. }));
    }

    #[test]
    fn colours_make_no_difference_and_indentation_is_kept() {
        let files = Vec::from_iter(RepoPath::new("cart.js"));
        let step = |output: &str| FailedStep::new("eslint .", 1, output);
        let plain = step("cart.js\n\t3:1 no-undef\n");
        let coloured = "\x1b[4mcart.js\x1b[24m\n\t4:1 \x1b[1;31mno-undef\x1b[0m\n";
        assert_eq!(compare(&plain, &step(coloured), &files), Difference::None);
        assert_eq!(
            compare(&plain, &step(&coloured.replace("no-undef", "semi")), &files),
            Difference::New(Some(vec!["cart.js: semi".to_owned()]))
        );
    }
}
