//! PHP, with Composer and PHPUnit.

mod editing;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::Language;
use serde_json::Value as Json;

use super::Stack;
use crate::Files;
use crate::commands::manifests::{self, Manifest};
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{self, Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand, folders};
use crate::conventions::Conventions;
use crate::reports::{Malformed, Outcome, TestResult, junit};
use crate::runners::{TestRunner, TestRunners, Wanted, Words};
use crate::source::Syntax;
use crate::tools::{HomeFile, Tools, Value, settings};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: &[Syntax::new(&["php"], Language::Php, include_str!("php.scm"))
        .with_test_classes()
        .with_editing(&editing::EDITING)],
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "php",
    programs: &["composer", "php", "phpunit", "pest"],
    manifests: &[Manifest {
        is_at: |path| path.file_name() == "composer.json",
        packages: manifests::in_json,
    }],
    registries: &["repo.packagist.org", "api.github.com", "codeload.github.com"],
    install_inputs: &["composer.lock"],
    tests,
    installs,
    meaning,
};

const TOOLS: Tools = Tools {
    installed_folders: &[".composer/vendor", ".config/composer/vendor", ".phpenv"],
    settings_files: &[
        HomeFile::at(".composer/config.json").moved_by("COMPOSER_HOME").filtered(only_repositories),
        HomeFile::at(".config/composer/config.json").filtered(only_repositories),
    ],
    credentials_files: &[HomeFile::at(".composer/auth.json").moved_by("COMPOSER_HOME")],
    dropped_variables: &["COMPOSER_HOME", "COMPOSER_CACHE_DIR"],
    run_variables: &[
        ("COMPOSER_NO_INTERACTION", Value::Text("1")),
        ("COMPOSER_ALLOW_SUPERUSER", Value::Text("1")),
        // Composer would end a script after five minutes.
        ("COMPOSER_PROCESS_TIMEOUT", Value::Text("0")),
    ],
    project_programs: &["vendor/bin"],
    litter: &[".phpunit.result.cache", ".phpunit.cache/"],
    dependency_folders: &["vendor"],
    self_locating: &[("vendor", &["autoload.php", "composer", "bin"])],
    shared_caches: &[".cache/composer"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["composer.lock"],
    check_settings: &["phpunit.", "phpstan.", "psalm.xml"],
    shared_settings: &["composer.json"],
    test_selectors: SETTINGS_FILES,
    is_test_code: |path| {
        (path.extension() == "php" && path.folder().split('/').any(|it| it == "Tests"))
            .then_some(true)
    },
    import_words: &["use", "namespace", "require_once"],
    tag_examples: &[(&["php"], "`function test{Key}Ac1…()`, or `// {KEY} AC1` above it")],
    empty_runs: &["No tests executed!"],
    ..Conventions::NONE
};

const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["php", "phpunit"],
    shim: include_str!("probe/php.sh"),
    // Composer starts what this names for a script's `@php`.
    prelude: "[[ ! -e $PITCREW_REPORTS/bin/php ]] || export PHP_BINARY=$PITCREW_REPORTS/bin/php\n",
    runners: &[TestRunner { batch: TestRunner::by_file, narrow, ..TestRunner::new("phpunit") }],
    formats: &[("phpunit", results)],
    ..TestRunners::NONE
};

const SETTINGS_FILES: &[&str] = &["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
/// Options that take no value.
const FLAGS: &[&str] =
    &["--colors", "--do-not-cache-result", "--no-coverage", "--testdox", "--verbose", "-v"];

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let files = &repository.files;
    let command = |folder| Some(TestCommand::in_folder(folder, line(files, folder)?));
    projects(files).filter_map(command).collect()
}

fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let install = |folder| {
        let manifest = files.read(&format!("{folder}composer.json"))?;
        let script = "preserving composer.lock composer install --no-progress";
        // A class map is made from the source, so it is stale once a class is added.
        let may_build = manifest.contains("classmap") || manifest.contains("post-autoload-dump");
        Some(Install { may_build, ..Install::new(folder, "composer install", script) })
    };
    let needed = projects(files).filter(|it| !files.has(&format!("{it}vendor/autoload.php")));
    needed.filter_map(install).collect()
}

fn projects<'a>(files: &Files<'a>) -> impl Iterator<Item = &'a str> {
    folders::outermost(files, &[SETTINGS_FILES, &["composer.json"]].concat())
        .into_iter()
        .map(RepoPath::folder)
}

/// The project's `test` script serves if it runs nothing but tests, or if nothing else is known.
fn line(files: &Files<'_>, folder: &str) -> Option<String> {
    let manifest = files.json(&format!("{folder}composer.json"));
    let needs = |package: &str| !manifest["require-dev"][package].is_null();
    let has_settings = SETTINGS_FILES.iter().any(|name| files.has(&format!("{folder}{name}")));
    let has_tests = |name: &&str| {
        files.below(&format!("{folder}{name}/")).iter().any(|it| it.as_str().ends_with("Test.php"))
    };
    let program = if needs("pestphp/pest") { "pest" } else { "phpunit" };
    let plain = match ["tests", "test"].into_iter().find(has_tests) {
        _ if has_settings => Some(program.to_owned()),
        inner => inner.map(|inner| format!("{program} {inner}")),
    };
    let steps = trace::follow_line(files, folder, "composer test");
    let is_simple = steps
        .iter()
        .all(|it| it.runs_tests() && it.call.is_plain && !it.call.text.contains("--coverage"));
    let has_script = !manifest["scripts"]["test"].is_null();
    if has_script && (is_simple || plain.is_none()) {
        Some("composer test".to_owned())
    } else {
        plain
    }
}

fn meaning(files: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = match (call.program().trim_start_matches('@'), &call.arguments()[..]) {
        ("phpunit" | "phpunit.phar", _) => Role::Tests,
        ("pest" | "paratest" | "phpspec" | "behat" | "codecept" | "artisan", _) => {
            Role::TestsWithoutResults
        }
        ("phpstan" | "psalm" | "phpcs", _) => Role::Lint,
        ("php", [script, ..]) if !script.starts_with('-') => {
            return Some(Meaning::Runs(vec![call.inner(1)]));
        }
        ("composer", ["install" | "update" | "require", ..]) => Role::Unfit,
        ("composer", ["run" | "run-script", name, ..] | [name, ..]) => {
            return script(files, call, name);
        }
        (name, _) if call.program().starts_with('@') => return script(files, call, name),
        _ => return None,
    };
    Some(Meaning::Does(role))
}

/// The calls of the script `name` in `composer.json`.
fn script(files: &Files<'_>, call: &ShellCall, name: &str) -> Option<Meaning> {
    let lines =
        folders::strings(&files.json(&format!("{}composer.json", call.folder))["scripts"][name]);
    let calls: Vec<_> = lines.iter().flat_map(|line| shell::calls(&call.folder, line)).collect();
    (!calls.is_empty()).then_some(Meaning::Runs(calls))
}

/// Of Composer's settings, only the addresses of repositories stay. The rest may hold logins.
fn only_repositories(text: &str) -> Option<String> {
    let mut all: Json = serde_json::from_str(&settings::without_logins(text)).ok()?;
    let mut repositories = all.get_mut("repositories")?.take();
    let listed: Vec<&mut Json> = match &mut repositories {
        Json::Array(list) => list.iter_mut().collect(),
        Json::Object(table) => table.values_mut().collect(),
        _ => return None,
    };
    listed.into_iter().filter_map(Json::as_object_mut).for_each(|it| _ = it.remove("options"));
    Some(serde_json::json!({"repositories": repositories}).to_string())
}

fn results(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    junit::read(xml, |mut case, suites| {
        // PHPUnit 9 writes a test that asserts nothing as an error, although it lets the run pass.
        if case.fault_type.contains("Risky") {
            case.outcome = Outcome::Passed;
        }
        // The case itself names the file of its method, which may be that of a parent class.
        case.file = suites.iter().rev().find_map(|it| it.file.clone()).or(case.file);
        let (method, row) = match case.name.split_once(" with data set ") {
            Some((method, row)) => (method, format!("[{}]", row.trim_matches('"'))),
            None => (case.name.as_str(), String::new()),
        };
        let class = case.class.rsplit(['.', '\\']).next().unwrap_or_default();
        vec![case.result([class, method, &row], &case.class)]
    })
}

fn narrow(mut words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    words.remove(
        &["--coverage-text"],
        &["--testsuite", "--filter", "--log-junit", "--coverage-clover", "--coverage-html"],
    );
    let methods: Vec<_> =
        tests.iter().filter_map(|test| test.result.path.get(1).cloned()).collect();
    if words.is_by_name {
        words.all.push(format!("--filter=/::({})( with data set .*)?$/", methods.join("|")));
    }
    words.all.push("--no-coverage".to_owned());
    let fixed = words.count_through(|word| shell::file_name(word).starts_with("phpunit"));
    words.with_files(tests, fixed, FLAGS)
}
