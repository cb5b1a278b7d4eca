//! Gradle. An init script in the run's home listens to every test task, whichever way Gradle starts.

use std::collections::BTreeSet;

use super::{Stack, jvm};
use crate::Files;
use crate::commands::folders::{self, entries};
use crate::commands::manifests::{Manifest, captures};
use crate::commands::shell::ShellCall;
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand};
use crate::conventions::Conventions;
use crate::reports::{Malformed, Outcome, TestResult, lines};
use crate::runners::{TestRunner, TestRunners, Wanted, Words};
use crate::tools::{Download, HomeFile, Tools, Value, settings};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: &[],
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "gradle",
    programs: &["gradle", "gradlew"],
    manifests: &[
        Manifest {
            is_at: |path| path.file_name().starts_with("build.gradle"),
            packages: |text| Some(captures(COORDINATES, text)),
        },
        Manifest {
            is_at: |path| path.file_name().ends_with(".versions.toml"),
            packages: in_catalog,
        },
    ],
    registries: &["repo.maven.apache.org", "repo1.maven.org", "*.gradle.org", "dl.google.com"],
    install_inputs: &["gradle-wrapper.properties", "settings.gradle", "settings.gradle.kts"],
    tests,
    installs,
    meaning,
};

const TOOLS: Tools = Tools {
    installed_folders: &[".gradle/caches/modules-2"],
    downloads: &[
        // The wrapper locks a file beside each version, even if it has nothing to download.
        Download { unlinked: &["lck"], ..Download::at(".gradle/wrapper/dists", 3) },
        Download { unlinked: &["lock"], ..Download::at(".gradle/jdks", 1) },
    ],
    settings_files: &[
        HomeFile::at(".gradle/gradle.properties")
            .filtered(|text| settings::lines(text, is_shared_property)),
        HomeFile::at(".gradle/init.gradle").filtered(without_login),
        HomeFile::at(".gradle/init.gradle.kts").filtered(without_login),
        HomeFile::at(".gradle/init.d").filtered(without_login),
    ],
    home_files: &[(".gradle/init.d/pitcrew.gradle", include_str!("probe/init.gradle"))],
    dropped_variables: &["GRADLE_USER_HOME"],
    run_variables: &[
        ("GRADLE_OPTS", Value::Computed(|run| Some(run.options("GRADLE_OPTS", OPTIONS)))),
        ("GRADLE_RO_DEP_CACHE", Value::Computed(|run| (run.users_folder)(".gradle/caches"))),
    ],
    litter: &[".gradle/", ".kotlin/"],
    cache_folders: &[".gradle", ".kotlin"],
    build_marks: &["classes/java", "classes/kotlin", "tmp/compileJava", "test-results/test"],
    shared_caches: &[".gradle/caches/modules-2"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["gradle.lockfile"],
    shared_settings: &["build.gradle"],
    test_selectors: &["*.gradle", "*.gradle.kts"],
    ..Conventions::NONE
};

const TEST_RUNNERS: TestRunners = TestRunners {
    files: &[("probe.gradle", include_str!("probe/probe.gradle"))],
    keep_going: "export GRADLE_OPTS=\"$GRADLE_OPTS -Dorg.gradle.continue=true\"\n",
    runners: &[TestRunner { narrow, ..TestRunner::building("gradle") }],
    formats: &[("gradle-tests", results)],
    ..TestRunners::NONE
};

const BUILD_FILES: &[&str] =
    &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts", "gradlew"];
/// Finds the artifact in `group:artifact:version`. A platform may supply the version.
const COORDINATES: &str = r#"["'][\w.-]+:([\w.-]+)(?::[^"']+)?["']"#;
/// No daemon may outlive a run, and a cached configuration would leave the probe out.
const OPTIONS: &str = "-Dorg.gradle.daemon=false -Dorg.gradle.configuration-cache=false \
                       -Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process";

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let command = |(folder, gradle)| TestCommand::in_folder(folder, format!("{gradle} test"));
    projects(&repository.files).map(command).collect()
}

fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let install = |(folder, gradle)| {
        let line = format!("{gradle} testClasses");
        let failure = r"Could not (GET|HEAD|get resource)|java\.net\.";
        Install::fetching(&COMMANDS, files, folder, &line, &line, failure)
    };
    projects(files).map(install).collect()
}

/// The folder of each project, with the program that builds it.
fn projects<'a>(files: &Files<'a>) -> impl Iterator<Item = (&'a str, &'static str)> {
    let folders = folders::outermost(files, BUILD_FILES).into_iter().map(|it| it.folder());
    let program =
        |folder| if files.has(&format!("{folder}gradlew")) { "./gradlew" } else { "gradle" };
    // React Native and Flutter keep a shell for Android there, which needs its SDK and has no tests.
    let is_shell = |folder: &str| {
        folder.ends_with("android/") && !files.below(folder).iter().any(crate::paths::is_test_code)
    };
    let built = folders.filter(move |it| jvm::is_built_by_gradle(files, it) && !is_shell(it));
    built.map(move |it| (it, program(it)))
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let runs_tests = |word: &&str| {
        let task = word.rsplit(':').next().unwrap_or(word);
        ["test", "check", "build"].contains(&task) || task.ends_with("Test")
    };
    let role = match call.arguments().iter().any(runs_tests) {
        _ if call.has_any(&["--continuous", "-t"]) => Role::Unfit,
        true => Role::Tests,
        false => Role::Unknown,
    };
    COMMANDS.programs.contains(&call.program()).then_some(Meaning::Does(role))
}

fn in_catalog(text: &str) -> Option<BTreeSet<String>> {
    let catalog: serde_json::Value = toml_edit::de::from_str(text).ok()?;
    let artifact = |(_, library): (_, &serde_json::Value)| {
        let coordinates = library.as_str().or(library["module"].as_str());
        coordinates
            .and_then(|it| it.split(':').nth(1))
            .or(library["name"].as_str())
            .map(str::to_owned)
    };
    Some(entries(&catalog["libraries"]).filter_map(artifact).collect())
}

/// Any property may hold a login, so only those stay that are known to name a server or a JDK.
fn is_shared_property(line: &str) -> bool {
    let mirror = r"(repo|mirror|nexus|artifactory|maven)[\w.]*url\s*[=:]\s*https?\\?://";
    let known = format!(
        r"(?i)^\s*([\w.]*{mirror}|[\w.]*proxy(host|port|hosts)\s*[=:]|org\.gradle\.java\.)"
    );
    crate::regex(&known).is_match(line)
}

/// A script cannot be cut safely, so one that mentions a login is left out whole.
fn without_login(script: &str) -> Option<String> {
    let has_login =
        crate::regex(r"(?i)credential|pass|pwd|pw\b|auth|token|secret|key").is_match(script);
    (!has_login).then(|| settings::without_logins(script).into_owned())
}

/// The retry plugin runs a failed test again within the task, and then the last try counts.
fn results(text: &str) -> Result<Vec<TestResult>, Malformed> {
    let mut results = Vec::<TestResult>::new();
    let mut failed = Vec::<usize>::new();
    for line in lines::lines(text)? {
        let result = jvm::result(&line.unit, &line.path.concat(), line.outcome);
        match failed
            .iter()
            .find(|at| results[**at].path == result.path && results[**at].unit == result.unit)
        {
            Some(at) if line.is_retried => results[*at] = TestResult { is_retried: true, ..result },
            _ => {
                failed.extend((result.outcome == Outcome::Failed).then_some(results.len()));
                results.push(result);
            }
        }
    }
    Ok(results)
}

/// The probe has recorded a command line that ends with the one task.
fn narrow(words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    let pattern = |test: &Wanted<'_>| {
        let class = &test.result.unit;
        match test.result.path.iter().rfind(|part| !part.starts_with('[')) {
            Some(method) if words.is_by_name => format!("--tests={class}.{method}"),
            _ => format!("--tests={class}"),
        }
    };
    let patterns: BTreeSet<_> = tests.iter().map(pattern).collect();
    words.all.into_iter().chain(patterns).collect()
}
