//! Chooses the options without which a project's tests would not be built.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::commands::manifests::captures;
use crate::commands::workflows::Job;
use crate::regex;

static ORDINARY_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)^([a-z0-9]+_)?([a-z0-9_]+_)??((BUILD|ENABLE|WITH)_)(UNIT_?)?TEST(S|ING)?$|^([a-z0-9]+_)?(UNIT_?)?TEST(S|ING)?$",
    )
});
static UNWANTED: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)(^|_)(NO|SKIP|DISABLE|INSTALL|CUDA|FUZZ|LONG|SLOW)_|VALGRIND|SANITIZ|COVERAGE|BENCH",
    )
});

/// The options to switch on in a project whose CMake files have this `text`. They are those for its
/// ordinary tests, such as `SHOP_BUILD_TESTS`, and those for optional parts that have tests, that its
/// CI always builds, and that need nothing else installed.
pub(super) fn for_tests(text: &str, jobs: &[Job]) -> impl Iterator<Item = String> {
    let set_in_ci = |values: &str| -> BTreeSet<String> {
        let pattern = format!(r"(?i)-D *(\w+)(?::BOOL)?=(?:{values})\b");
        jobs.iter().flat_map(|job| captures(&pattern, &job.text)).collect()
    };
    let always_on = &set_in_ci("ON|TRUE|1") - &set_in_ci("OFF|FALSE|0");
    let declared = captures(r"(?im)^\s*(?:cmake_dependent_)?option\s*\([[:space:]]*(\w+)", text);
    declared.into_iter().filter(move |name| {
        !UNWANTED.is_match(name)
            && (ORDINARY_TESTS.is_match(name)
                || always_on.contains(name) && adds_tests_that_need_nothing(name, text))
    })
}

fn adds_tests_that_need_nothing(option: &str, text: &str) -> bool {
    let guarded = lines_guarded_by(option, text).to_lowercase();
    let needs =
        ["find_", "pkg_check_modules", "enable_language", "fetchcontent", "externalproject"];
    ["add_test", "_discover_tests"].iter().any(|it| guarded.contains(it))
        && !needs.iter().any(|it| guarded.contains(it))
}

/// The lines of each block that starts with `if(OPTION)`.
fn lines_guarded_by(option: &str, text: &str) -> String {
    let opening = format!("if({})", option.to_lowercase());
    let mut guarded = String::new();
    let mut depth = 0;
    for line in text.lines() {
        let bare = line.to_lowercase().replace(char::is_whitespace, "");
        if bare.starts_with(if depth == 0 { &opening } else { "if(" }) {
            depth += 1;
        } else if depth > 0 && bare.starts_with("endif(") {
            depth -= 1;
        } else if depth > 0 {
            guarded += line;
        }
    }
    guarded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_optional_part_is_built_if_it_has_tests_that_ci_always_runs() {
        let text = "option(SHOP_BUILD_TESTS)\noption(WITH_TAX)\noption(WITH_TLS)\noption(WITH_GUI)\n\
            option(WITH_LOG)\nif (WITH_TAX)\n if(MSVC)\n endif()\n add_test(tax)\nendif()\n\
            if(WITH_TLS)\n find_package(OpenSSL)\n add_test(tls)\nendif()\n\
            if(WITH_GUI)\n add_test(gui)\nendif()\nif(WITH_LOG)\nendif()\nadd_test(cart)\n";
        let job = |text: &str| Job { calls: Vec::new(), text: text.to_owned() };
        let jobs = [
            job("cmake -DWITH_TAX=ON -DWITH_TLS=ON -DWITH_GUI=ON -DWITH_LOG=ON"),
            job("cmake -DWITH_GUI=OFF"),
        ];
        assert_eq!(Vec::from_iter(for_tests(text, &jobs)), ["SHOP_BUILD_TESTS", "WITH_TAX"]);
    }
}
