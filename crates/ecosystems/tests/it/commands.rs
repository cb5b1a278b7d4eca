//! A project's files in, its test commands and installs out. The cases are in `fixtures/discovery/`.

use std::collections::BTreeMap;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::Files;
use pitcrew_ecosystems::commands::{self, Install, TestResults};

type Save = fn(&str) -> String;

/// Ways in which an editor may save a file that must not change what is found.
const VARIANTS: &[(&str, Save)] = &[
    ("as written", str::to_owned),
    ("with CRLF", |text| text.replace('\n', "\r\n")),
    ("with a byte order mark", |text| format!("\u{FEFF}{text}")),
    ("with both", |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n"))),
    ("with blank lines at the end", |text| format!("{text}\n\n")),
    ("with no last line break", |text| text.trim_end().to_owned()),
];

fn with_files<T>(files: &[(&str, impl AsRef<str>)], work: impl FnOnce(&Files<'_>) -> T) -> T {
    let texts: BTreeMap<&str, &str> =
        files.iter().map(|(path, text)| (*path, text.as_ref())).collect();
    let paths: Vec<RepoPath> = texts.keys().map(|path| RepoPath::new(path).unwrap()).collect();
    work(&Files::new(&paths, &|path| texts.get(path).map(|text| (*text).to_owned())))
}

/// Checks each case of `fixture`. A case starts with `=== title` and the lines that are expected,
/// and each of its files starts with `--- path`. `test:` and `install:` give all commands and labels
/// in order. `script has:` and `script lacks:` give part of a line of the install scripts.
fn check(fixture: &str) {
    let mut faults = Vec::new();
    let cases: Vec<&str> = fixture.split("=== ").skip(1).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let mut parts = case.split("\n--- ");
        let head = parts.next().unwrap();
        let files: Vec<_> = parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect();
        let fault = VARIANTS.iter().find_map(|(variant, save)| {
            let saved: Vec<_> =
                files.iter().map(|(path, text)| (*path, save(&format!("{text}\n")))).collect();
            let fault = with_files(&saved, |files| fault_in(head, files))?;
            Some(format!("{}, {variant}: {fault}", head.lines().next().unwrap()))
        });
        faults.extend(fault);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fault_in(head: &str, files: &Files<'_>) -> Option<String> {
    let expected =
        |key: &str| Vec::from_iter(head.lines().filter_map(|line| line.strip_prefix(key)));
    let tests = commands::test_commands(files);
    let installs = commands::installs(files);
    let labels: Vec<&str> = installs.iter().map(|install| install.label.as_str()).collect();
    if tests != expected("test: ") || labels != expected("install: ") {
        return Some(format!("found {tests:?} and {labels:?}"));
    }
    // What stands before the end of the last function is the same for every project.
    let own_parts = installs.iter().map(|install| install.script.rsplit("\n}\n").next().unwrap());
    let script: String = own_parts.collect();
    let is_right = expected("script has: ").iter().all(|part| script.contains(part))
        && !expected("script lacks: ").iter().any(|part| script.contains(part));
    (!is_right).then(|| format!("the script is {script}"))
}

#[test]
fn javascript() {
    check(include_str!("../../../../fixtures/discovery/javascript.txt"));
}

#[test]
fn python() {
    check(include_str!("../../../../fixtures/discovery/python.txt"));
}

#[test]
fn other_stacks_and_several_together() {
    check(include_str!("../../../../fixtures/discovery/others.txt"));
}

#[test]
fn the_jvm_dotnet_ruby_php_cmake_bun_and_deno() {
    check(include_str!("../../../../fixtures/discovery/toolchains.txt"));
}

#[test]
fn each_manifest_gives_its_outside_packages() {
    let pom = "<project><dependency><artifactId>guava</artifactId></dependency>
        <!-- <dependency><artifactId>old</artifactId></dependency> -->
        <dependency><artifactId>core</artifactId><version>${project.version}</version></dependency></project>";
    for (name, text, packages) in [
        ("pom.xml", pom, "guava"),
        (
            "build.gradle.kts",
            "api(\"a.b:okio:3\")\napi(\"a.b:slf4j\")\napi(project(\":core\"))",
            "okio slf4j",
        ),
        (
            "libs.versions.toml",
            "[libraries]\na = 'a.b:okio:3'\nb = { module = 'a.b:slf4j' }",
            "okio slf4j",
        ),
        (
            "Shop.csproj",
            "<Project>\n<PackageReference Version='1' Include=\"Polly\"/></Project>",
            "Polly",
        ),
        ("Gemfile", "gem 'rake'\n# gem 'old'\n  gem(\"pg\")", "pg rake"),
        ("shop.gemspec", "  s.add_runtime_dependency 'rack', '~> 3'", "rack"),
        ("composer.json", r#"{"require": {"php": "^8", "psr/log": "^3"}}"#, "psr/log"),
        ("CMakeLists.txt", "find_package(ZLIB)\nFetchContent_Declare(\n  fmt URL x)", "ZLIB fmt"),
        ("deno.json", r#"{"imports": {"a": "jsr:@std/path@^1", "b": "./b.ts"}}"#, "jsr:@std/path"),
    ] {
        for (variant, save) in VARIANTS {
            let found = commands::declared_packages(&RepoPath::new(name).unwrap(), &save(text));
            assert_eq!(Vec::from_iter(found.unwrap()).join(" "), packages, "{name}, {variant}");
        }
    }
}

#[test]
fn a_command_is_followed_to_its_runner() {
    let scripts = r#"{"scripts": {"test": "npm run lint && c8 mocha", "lint": "eslint .",
        "browser": "cypress run", "own": "node check.js", "one": "node a.test.js", "loop": "npm run loop"}}"#;
    let files = [
        ("package.json", scripts),
        ("a.test.js", "require('node:test')"),
        ("Makefile", "test:\n\tuv run pytest\n"),
        ("tox.ini", "[testenv]\ncommands = pytest\n"),
    ];
    for (command, expected) in [
        ("npm test", TestResults::PerTest),
        ("npm run one", TestResults::PerTest),
        ("make test", TestResults::PerTest),
        ("tox -e py", TestResults::PerTest),
        ("cd api && go test ./...", TestResults::PerTest),
        ("phpunit --log-junit report.xml", TestResults::PerTest),
        ("npm run browser", TestResults::ExitCodeOnly),
        ("npm run own", TestResults::UnknownRunner),
        ("npm run loop", TestResults::UnknownRunner),
        ("npm run lint", TestResults::NoTests),
        ("true", TestResults::NoTests),
    ] {
        let found = with_files(&files, |files| commands::test_results(files, command));
        assert_eq!(found, expected, "{command}");
    }
}

#[test]
fn each_install_depends_on_its_own_stacks_files() {
    let files = [
        ("Gemfile", ""),
        ("api/requirements.txt", "flask\n"),
        ("api/requirements/test.txt", "pytest\n"),
        ("tests/fixtures/package.json", "{}"),
        ("web/index.js", ""),
        ("web/package-lock.json", "{}"),
        ("web/package.json", "{}"),
    ];
    let listed = |paths: &[RepoPath]| Vec::from_iter(paths.iter().map(RepoPath::as_str)).join(" ");
    let of_install = |install: &Install| listed(&install.inputs);
    let web = "web/package-lock.json web/package.json";
    let api = "api/requirements.txt api/requirements/test.txt";
    with_files(&files, |files| {
        assert_eq!(Vec::from_iter(commands::installs(files).iter().map(of_install)), [web, api]);
        assert_eq!(listed(&commands::install_inputs(files)), format!("Gemfile {api} {web}"));
    });
}

#[test]
fn a_change_adds_commands_only_for_a_stack_that_had_none() {
    let lines = |lines: &[&str]| Vec::from_iter(lines.iter().map(|line| (*line).to_owned()));
    let found = lines(&["pnpm test", "cd ./api && python3 -m pytest -q"]);
    assert_eq!(commands::completed(&lines(&["npm test"]), found.clone()), ["npm test", &found[1]]);
    assert_eq!(commands::completed(&lines(&["make test"]), found), ["make test"]);
}

#[test]
fn broken_files_never_cause_a_panic() {
    let names = [
        ".github/workflows/ci.yml",
        ".gitlab-ci.yml",
        "Cargo.toml",
        "Makefile",
        "Pipfile",
        "Pipfile.lock",
        "go.mod",
        "justfile",
        "noxfile.py",
        "package.json",
        "pnpm-workspace.yaml",
        "pyproject.toml",
        "setup.cfg",
        "setup.py",
        "tests/test_a.py",
        "tox.ini",
    ];
    for text in [
        "",
        "[1]",
        "\"é",
        "{{{",
        "test: test\n\t$(A)\nA = $(A)$(A)",
        "[testenv]\ncommands={[testenv]commands}é{",
    ] {
        let files = names.map(|name| (name, text));
        let installs = with_files(&files, |files| {
            assert!(!commands::test_commands(files).is_empty(), "{text}");
            commands::installs(files)
        });
        assert!(installs.iter().all(|install| !install.label.is_empty()));
    }
}
