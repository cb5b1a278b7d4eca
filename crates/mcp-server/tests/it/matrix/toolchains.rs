//! A bug fix, a new function, a hollow test and a skipped test, through each real toolchain with no
//! settings. `cargo xtask interop stacks` installs the toolchains and runs these tests.
//!
//! A fixture holds three versions of a project: the base, the bug fix, and a second step after that.
//! After `--- PATH` come the lines of a file, and the first character of each says which versions
//! have it: see [`is_in`].

use pitcrew_testkit::Project;
use serde_json::json;

use super::{Session, states, text};

const TICKET: &str = "# Mend the discount, halve and double\n\nDone when:\n\
                      - A tenth off 2000 cents gives 1800\n- Half of 4 is 2\n\
                      - Twice a thing is two of them\n- A tenth off 5 cents gives 5\n";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Version {
    Base,
    Fix,
    SecondStep,
}

fn is_in(version: Version, line: &str) -> bool {
    match line.chars().next() {
        Some('-') => version == Version::Base,
        Some('+') => version >= Version::Fix,
        Some('~') => version <= Version::Fix,
        Some('*') => version == Version::SecondStep,
        _ => true,
    }
}

fn write(fixture: &str, version: Version, write_file: impl Fn(&str, &str)) {
    for (path, lines) in fixture.split("\n--- ").skip(1).filter_map(|it| it.split_once('\n')) {
        let lines = lines.lines().filter(|line| is_in(version, line));
        write_file(
            path,
            &String::from_iter(lines.flat_map(|it| [it.get(2..).unwrap_or(""), "\n"])),
        );
    }
}

fn check(fixture: &str) {
    let project = Project::new(&[(".tickets/SHOP-1.md", TICKET)]);
    write(fixture, Version::Base, |path, content| project.write(path, content));
    project.commit(&[]);
    let mut session = Session::on_ticket(project);

    write(fixture, Version::Fix, |path, content| session.write(path, content));
    let fixed = session.expect(&[], "needs_repair", &["evidence-missing"]);
    assert_eq!(states(&fixed), ["proven", "missing", "missing", "missing"], "{fixed:#}");
    assert!(fixed["evidence"][0]["tests"][0]["line"].is_u64(), "{fixed:#}");
    assert!(!fixed.to_string().contains("no stub"), "{fixed:#}");

    session.expect_explained();

    write(fixture, Version::SecondStep, |path, content| session.write(path, content));
    let verdict = session.call("check", json!({}));
    // Where a test that calls a new function does not compile, none of its file runs on the base.
    let states = states(&verdict);
    assert!(states[..2].iter().all(|it| ["proven", "new"].contains(it)), "{verdict:#}");
    assert_eq!(states[2..], ["hollow", "missing"], "{verdict:#}");
    let issues = verdict["issues"].as_array().unwrap();
    assert!(issues.iter().any(|it| text(&it["rule"]) == "test-skipped"), "{verdict:#}");
}

/// The base crashes before its program names any test, so the failure may be that of either new one.
#[test]
#[ignore = "needs the toolchain"]
fn a_test_that_shares_its_programs_crash_is_doubtful() {
    let fixture = include_str!("../../../../../fixtures/toolchains/unity.txt");
    let project = Project::new(&[]);
    write(fixture, Version::Base, |path, content| project.write(path, content));
    project.commit(&[]);
    write(fixture, Version::Fix, |path, content| project.write(path, content));
    let second = "static void idles(void) {\n  discount(1);\n  TEST_ASSERT_EQUAL(3, total(1, 2));\n}\nint main";
    let tests = project.read("tests/cart_tests.c").replace("int main", second);
    project.write(
        "tests/cart_tests.c",
        &tests.replace("return failures", "RUN_TEST(idles);\n  return failures"),
    );
    let shown = crate::run(&project, &["verify"]);
    crate::assert_has(&shown, &["New and changed tests: 2 doubtful", "result-shared"]);
}

macro_rules! toolchains {
    ($($test:ident: $fixture:literal,)*) => {$(
        #[test]
        #[ignore = "needs the toolchain"]
        fn $test() {
            check(include_str!(concat!("../../../../../fixtures/toolchains/", $fixture, ".txt")));
        }
    )*};
}

toolchains! {
    bun: "bun",
    catch2: "catch2",
    deno: "deno",
    dotnet: "dotnet",
    googletest: "googletest",
    gradle: "gradle",
    kotlin: "kotlin",
    maven: "maven",
    maven_junit4: "maven-junit4",
    minitest: "minitest",
    phpunit: "phpunit",
    rspec: "rspec",
    unity: "unity",
}
