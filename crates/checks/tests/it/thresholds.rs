//! Options and settings that let a run pass with less.

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::Scripts;

/// Each case fills the `@` of `text` before and after the change, and says whether that weakens it.
#[track_caller]
fn check(path: &str, text: &str, cases: &[(&str, &str, bool)]) {
    for (old, new, is_weakened) in cases {
        let [before, after] = [old, new].map(|it| Some(text.replace('@', it)));
        let change = [FileChange::new(RepoPath::new(path).unwrap(), before, after)];
        let findings = pitcrew_checks::inspect(&change, &[&Scripts::new(&[])]);
        let rules = Vec::from_iter(findings.iter().map(|it| it.rule.as_str()));
        assert_eq!(
            rules,
            Vec::from_iter(is_weakened.then_some("check-weakened")),
            "{old} to {new}"
        );
    }
}

#[test]
fn an_option_is_not_harmless_because_it_starts_like_one_that_is() {
    check(
        "Makefile",
        "test:\n\trun@\n",
        &[
            ("", " --cov=src --cov-report=xml -vv --all-features", false),
            ("", " --cov-fail-under=0", true),
            ("", " --cov-config=other.ini", true),
            ("", " --coverage=false", true),
            ("", " --coverageThreshold={}", true),
            ("", " --coverage.thresholds.lines=0", true),
            ("", " --runTestsByPath", true),
            ("", " --workspace=one", true),
            ("", " --allowOnly", true),
            ("", " -vet=off", true),
        ],
    );
}

#[test]
fn a_threshold_may_only_become_stricter() {
    let options = [
        ("", " --cov-fail-under=80", false),
        (" --cov-fail-under=90", " --cov-fail-under=95", false),
        (" --cov-fail-under=90", " --cov-fail-under 9", true),
        (" --cov-fail-under=90", " --cov-fail-under=90 --cov-fail-under=0", true),
        (" --cov-fail-under=90", "", true),
        ("", " --max-warnings=0", false),
        (" --max-warnings=0", " --max-warnings=0 --max-warnings=50", true),
        (" --max-warnings 5", " --max-warnings -1", true),
    ];
    check("Makefile", "test:\n\trun@\n", &options);
    check("package.json", r#"{"scripts": {"test": "run@"}}"#, &options);
    check("pytest.ini", "[pytest]\naddopts = -ra@\n", &options);
    check("pytest.ini", "[pytest]\naddopts = -ra@\n", &[("", " --no-cov", true)]);
    let numbers = [("80", "90", false), ("80", "8", true)];
    check(".coveragerc", "[report]\nfail_under = @\n", &numbers);
    check(
        "jest.config.js",
        "export default { coverageThreshold: { global: { lines: @ } } }",
        &numbers,
    );
    check("package.json", r#"{"nyc": {"branches": @}}"#, &numbers);
}
