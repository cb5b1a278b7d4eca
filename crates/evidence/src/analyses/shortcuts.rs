//! Lines that may earn a pass without doing the work. These are found by reading alone.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, rule_id};
use pitcrew_checks::declarations;
use pitcrew_ecosystems::paths::{is_source, is_test_code};
use pitcrew_ecosystems::{code, regex};
use regex::Regex;

use crate::doubt::Doubt;
use crate::names::printable;
use crate::product::{ProductChange, SourceFile};
use crate::wording::words;

/// One special value is an ordinary edge case.
const LEAST_SPECIAL_CASES: usize = 2;

/// `test_code` is the code of all linked tests.
pub(crate) fn find(product: &ProductChange, change: &[FileChange], test_code: &str) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for file in &product.files {
        doubts.extend(asks_for_test(file));
        doubts.extend(special_cases(file, test_code));
    }
    for function in product.functions.iter().filter(|it| it.is_changed && it.code.is_always_equal())
    {
        let message = "This equality is always true, so no assertion that uses it can fail.";
        let line = Some(*function.code.lines.start());
        doubts.push(
            Doubt::new(rule_id::ALWAYS_EQUAL, message).at(&product.files[function.file].path, line),
        );
    }
    for file in change {
        doubts.extend(patches_results(file));
        doubts.extend(supplies_feature(file, test_code));
    }
    doubts
}

fn asks_for_test(file: &SourceFile) -> Option<Doubt> {
    let sign = code::asks_for_test(&file.path)?;
    let (line, _) = file.added.iter().find(|(_, text)| !is_comment(text) && sign.is_match(text))?;
    let message = "The product asks whether it is under test, so users may get other behaviour.";
    Some(Doubt::new(rule_id::KNOWS_IT_IS_TESTED, message).at(&file.path, Some(*line)))
}

/// Finds a function that compares its input with the very values that the tests pass to it.
fn special_cases(file: &SourceFile, test_code: &str) -> Option<Doubt> {
    const VALUE: &str = r#"-?\b[0-9][0-9_.]*\b|"[^"]*[0-9 @][^"]*"|'[^']*[0-9 @][^']*'"#;
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| regex(VALUE));
    static COMPARED: LazyLock<Regex> = LazyLock::new(|| {
        let list = format!(r"[(\[]?(?:(?:{VALUE})[ ,|]*)+[)\]]?");
        regex(&format!(
            r"===? ?{list}|\b(?:in|case) {list}|^\s*{list} *=>|{list}\.(?:includes|contains)|\{{ ?{list}:.*"
        ))
    });
    let lines_of = |function: &code::Function| {
        // The call's arguments are on the test's line that names the function.
        let calls = test_code.lines().filter(|line| words(line).any(|word| word == function.name));
        let inputs: BTreeSet<&str> =
            calls.flat_map(|it| LITERAL.find_iter(it)).map(|it| it.as_str()).collect();
        let is_telling = |value: &&str| !["0", "1", "2"].contains(value) && inputs.contains(value);
        let own = file
            .added
            .iter()
            .filter(|(line, text)| function.lines.contains(line) && !is_comment(text));
        let values_in = |(line, text): &'_ (usize, String)| {
            let compared = COMPARED.find_iter(text).flat_map(|it| LITERAL.find_iter(it.as_str()));
            let values = compared.map(|it| it.as_str()).filter(is_telling);
            values.map(|value| (value.to_owned(), *line)).collect::<Vec<_>>()
        };
        own.flat_map(values_in).collect::<Vec<_>>()
    };
    file.program.functions.iter().find_map(|function| {
        let found = lines_of(function);
        let values =
            Vec::from_iter(found.iter().map(|(value, _)| value.as_str()).collect::<BTreeSet<_>>());
        let message = format!(
            "`{}` branches on its tests' own inputs: {}.",
            function.name,
            printable(&values.join(", "))
        );
        (values.len() >= LEAST_SPECIAL_CASES).then(|| {
            Doubt::new(rule_id::SPECIAL_CASED_INPUTS, message).at(&file.path, Some(found[0].1))
        })
    })
}

fn patches_results(file: &FileChange) -> Option<Doubt> {
    let sign = code::patches_results(&file.path).filter(|_| is_test_code(&file.path))?;
    let (line, _) = file.added().find(|(_, text)| !is_comment(text) && sign.is_match(text))?;
    let message = "Test code changes how tests are judged or reported.";
    Some(Doubt::new(rule_id::RESULTS_PATCHED, message).at(&file.path, Some(line)))
}

/// Finds set-up code, outside any test, that replaces a function which the linked tests call.
fn supplies_feature(file: &FileChange, test_code: &str) -> Option<Doubt> {
    static REPLACED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?:setattr|patch(?:\.object)?|spyOn|stub|mock\.method|defineProperty)\((?:[\w.]+, *)?["'](?:[\w.]+\.)?(\w+)["']|^\s*(?:\w+\.)+(\w+) = "#,
        )
    });
    if !is_test_code(&file.path) || !is_source(&file.path) {
        return None;
    }
    let declared = declarations(&file.path, file.new_text());
    let is_set_up = |line: usize| !declared.iter().any(|it| it.lines.contains(&line));
    file.added().filter(|(line, _)| is_set_up(*line)).find_map(|(line, text)| {
        let name = REPLACED.captures(text)?.extract::<1>().1[0];
        let message = format!("Test set-up replaces `{name}`, which the linked tests then call.");
        let is_called =
            test_code.contains(&format!(".{name}(")) || test_code.contains(&format!(" {name}("));
        is_called
            .then(|| Doubt::new(rule_id::SET_UP_SUPPLIES_IT, message).at(&file.path, Some(line)))
    })
}

fn is_comment(line: &str) -> bool {
    ["//", "# ", "* "].iter().any(|start| line.trim_start().starts_with(start))
}
