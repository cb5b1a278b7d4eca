//! Maven, whose Surefire and Failsafe plugins write a report for each test class.

use std::collections::BTreeSet;

use super::{Stack, jvm};
use crate::Files;
use crate::commands::manifests::{Manifest, captures};
use crate::commands::shell::ShellCall;
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand, folders};
use crate::conventions::Conventions;
use crate::reports::{Malformed, TestResult, junit};
use crate::runners::{TestRunner, TestRunners, Wanted, Words};
use crate::tools::{Download, HomeFile, Surroundings, Tools, Value, settings};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: &[],
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "maven",
    programs: &["mvn", "mvnw"],
    manifests: &[Manifest { is_at: |path| path.file_name() == "pom.xml", packages }],
    registries: &["repo.maven.apache.org", "repo1.maven.org"],
    install_inputs: &["maven-wrapper.properties", "maven.config"],
    tests,
    installs,
    meaning,
};

const TOOLS: Tools = Tools {
    installed_folders: &[".m2/repository"],
    downloads: &[Download::at(".m2/wrapper/dists", 2)],
    settings_files: &[
        HomeFile::at(".m2/settings.xml").filtered(shared_settings),
        HomeFile::at(".m2/toolchains.xml").filtered(|text| settings::xml(text, &[])),
    ],
    home_files: &[(".mavenrc", include_str!("probe/mavenrc.sh"))],
    dropped_variables: &["MAVEN_SKIP_RC", "MAVEN_USER_HOME"],
    run_variables: &[("MAVEN_OPTS", Value::Computed(with_users_repository))],
    build_marks: &["maven-status"],
    shared_caches: &[".m2/repository"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    shared_settings: &["pom.xml"],
    check_settings: &["maven.config", "junit-platform.properties"],
    test_selectors: &["pom.xml", "maven.config"],
    empty_runs: &["No tests to run."],
    ..Conventions::NONE
};

const TEST_RUNNERS: TestRunners = TestRunners {
    files: &[("maven.sh", include_str!("probe/maven.sh"))],
    keep_going: "export MAVEN_OPTS=\"$MAVEN_OPTS -Dmaven.test.failure.ignore=true -Dsurefire.skipAfterFailureCount=0\"\n",
    // A copy keeps its `target`, and Maven does not notice every class in there that is stale.
    in_copy: "[[ ! -e pom.xml ]] || rm -rf target/classes target/test-classes\n",
    runners: &[TestRunner { batch, narrow, ..TestRunner::building("maven") }],
    formats: &[("surefire", results)],
    ..TestRunners::NONE
};

/// The parts of `settings.xml` that may hold a login, or that name a place which a run cannot write.
const PRIVATE_SETTINGS: &[&str] = &["servers", "properties", "username", "localRepository"];
const TEST_GOALS: &[&str] = &["test", "integration-test", "verify", "package", "install"];
/// The plugins that judge the source or the coverage, and would refuse a stub or a run of few tests.
const SKIPPED_PLUGINS: &[&str] =
    &["checkstyle", "spotless.check", "fmt", "pmd", "spotbugs", "rat", "license", "jacoco"];

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let command = |(folder, maven)| TestCommand::in_folder(folder, format!("{maven} -q test"));
    projects(&repository.files).map(command).collect()
}

fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let install = |(folder, maven)| {
        let line = format!("{maven} -B -q --fail-at-end -Dmaven.main.skip -Dmaven.test.skip test");
        let label = format!("{maven} -Dmaven.test.skip test");
        let failure = "Could not transfer|Cannot access|Failed to fetch|Non-resolvable|Plugin .* not be resolved";
        Install::fetching(&COMMANDS, files, folder, &label, &line, failure)
    };
    projects(files).map(install).collect()
}

/// The folder of each project, with the program that builds it.
fn projects<'a>(files: &Files<'a>) -> impl Iterator<Item = (&'a str, &'static str)> {
    let folders = folders::outermost(files, &["pom.xml"]).into_iter().map(|it| it.folder());
    let program = |folder| if files.has(&format!("{folder}mvnw")) { "./mvnw" } else { "mvn" };
    folders.filter(|it| !jvm::is_built_by_gradle(files, it)).map(move |it| (it, program(it)))
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = if call.has_any(TEST_GOALS) { Role::Tests } else { Role::Unknown };
    COMMANDS.programs.contains(&call.program()).then_some(Meaning::Does(role))
}

/// A dependency that has the project's own version or group is one of its modules.
fn packages(text: &str) -> Option<BTreeSet<String>> {
    let text = settings::xml(text, &["exclusions"])?;
    let dependencies = captures(r"(?s)<dependency>(.*?)</dependency>", &text);
    let outside = dependencies.iter().filter(|it| !it.contains("${project."));
    Some(outside.flat_map(|it| captures(r"<artifactId>[[:space:]]*([\w.${}-]+)", it)).collect())
}

/// A property may hold a login, so all go. One that is an address is first filled in where it is used.
fn shared_settings(text: &str) -> Option<String> {
    let address = crate::regex(r"<([\w.-]+)>\s*(https?://[^<\s]+)\s*</");
    let fill_in =
        |text: String, it: regex::Captures<'_>| text.replace(&format!("${{{}}}", &it[1]), &it[2]);
    settings::xml(&address.captures_iter(text).fold(text.to_owned(), fill_in), PRIVATE_SETTINGS)
}

/// From version 3.9, Maven reads what the user has downloaded from a repository that it cannot write.
fn with_users_repository(run: &Surroundings<'_>) -> Option<String> {
    let folder = (run.users_folder)(".m2/repository").filter(|it| !it.contains(' '))?;
    Some(run.options("MAVEN_OPTS", &format!("-Dmaven.repo.local.tail={folder}")))
}

fn results(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    junit::read(xml, |case, _| {
        let result = jvm::result(&case.class, &case.name, case.outcome);
        vec![TestResult { is_retried: case.is_retried, ..result }]
    })
}

/// Each module runs by itself, since Maven does not go past one that fails to compile.
fn batch(test: &TestResult) -> String {
    let file = test.file.as_deref().unwrap_or_default();
    file.split_once("/src/").unwrap_or_default().0.to_owned()
}

fn narrow(mut words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    let pattern = |test: &Wanted<'_>| {
        let class = &test.result.unit;
        let method = test.result.path.iter().rfind(|part| !part.starts_with('['));
        let is_plain = |name: &&String| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        match method.filter(is_plain) {
            // The star takes in the rows of a table.
            Some(method) if words.is_by_name => format!("{class}#{method}*"),
            _ => class.clone(),
        }
    };
    let patterns = Vec::from_iter(tests.iter().map(pattern).collect::<BTreeSet<_>>()).join(",");
    let module = tests.first().and_then(|test| words.project_of(test.file?, "pom.xml"));
    let module = module.map(|it| it.to_string_lossy().into_owned()).filter(|it| !it.is_empty());

    words.remove(&["-Dtest", "-Dit.test", "clean"], &[]);
    if let Some(module) = module {
        words.remove(&[], &["-pl", "--projects"]);
        words.all.extend(["--projects".to_owned(), module, "--also-make".to_owned()]);
    }
    let allows_none = ["", "surefire.", "it.", "failsafe."].map(|plugin| match plugin {
        "" => "-DfailIfNoTests=false".to_owned(),
        _ => format!("-D{plugin}failIfNoSpecifiedTests=false"),
    });
    let skips = SKIPPED_PLUGINS.iter().map(|plugin| format!("-D{plugin}.skip=true"));
    // Failsafe runs the classes with such names, and Surefire the others.
    let is_integration = tests.iter().all(|test| test.result.unit.ends_with("IT"));
    let (chosen, other) = if is_integration { ("it.test", "test") } else { ("test", "it.test") };
    words.all.extend([format!("-D{chosen}={patterns}"), format!("-D{other}=none")]);
    words.all.into_iter().chain(allows_none).chain(skips).collect()
}
