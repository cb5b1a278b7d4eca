//! Java and Kotlin, and what Maven and Gradle have in common.

mod java;
mod kotlin;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::Language;

use super::Stack;
use crate::Files;
use crate::conventions::Conventions;
use crate::reports::{Outcome, TestResult};
use crate::runners::TestRunners;
use crate::source::Syntax;
use crate::tools::{Surroundings, Tools, Value};

pub(super) const STACK: Stack = Stack {
    commands: None,
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: SYNTAX,
    runners: &TestRunners { test_file, ..TestRunners::NONE },
};

const TOOLS: Tools = Tools {
    installed_folders: &[".sdkman", ".jdks", ".jenv", "Library/Java/JavaVirtualMachines"],
    run_variables: &[("JAVA_TOOL_OPTIONS", Value::Computed(options))],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    packages_by_folder: &["java", "kt"],
    is_test_code,
    import_words: &["import", "package"],
    tag_examples: &[(
        &["java", "kt"],
        r#"`@DisplayName("{KEY} AC1 …")`, or `// {KEY} AC1` above its `@Test`"#,
    )],
    ..Conventions::NONE
};

const SYNTAX: &[Syntax] = &[
    Syntax::new(&["java"], Language::Java, include_str!("java.scm"))
        .with_test_classes()
        .with_editing(&java::EDITING),
    Syntax::new(&["kt"], Language::Kotlin, include_str!("kotlin.scm"))
        .with_test_classes()
        .with_editing(&kotlin::EDITING),
    Syntax::new(&["kts"], Language::Kotlin, include_str!("kotlin.scm")),
];

/// The folders of a source set, as in `src/test/java`.
const SOURCE_FOLDERS: &[&str] = &["java", "kotlin", "groovy", "scala", "resources"];

/// The JVM takes its home from the account and its temporary folder from the system, whatever
/// `HOME` and `TMPDIR` say. It passes over the variables for a proxy too.
fn options(run: &Surroundings<'_>) -> Option<String> {
    let (home, temp) = (run.home.display(), run.temp.display());
    let mut options = format!(r#"-Duser.home="{home}" -Djava.io.tmpdir="{temp}""#);
    if let Some(port) = run.proxy_port {
        let for_scheme = |it| format!(" -D{it}.proxyHost=127.0.0.1 -D{it}.proxyPort={port}");
        options.extend(["http", "https"].map(for_scheme));
        options += " -Daether.connector.http.useSystemProperties=true";
    }
    Some(run.options("JAVA_TOOL_OPTIONS", &options))
}

/// A file's source set decides, since a package or a class of the product may well be called `test`.
fn is_test_code(path: &RepoPath) -> Option<bool> {
    let parts: Vec<_> = path.folder().split('/').collect();
    let at = parts.windows(3).position(|it| it[0] == "src" && SOURCE_FOLDERS.contains(&it[2]))?;
    let source_set = parts[at + 1];
    let is_sample = RepoPath::new(parts[..=at].join("/"))?.is_test_code();
    Some(is_sample || source_set == "it" || source_set.to_lowercase().contains("test"))
}

/// The result of the test `name` of `class`, as JUnit's launchers write those.
pub(super) fn result(class: &str, name: &str, outcome: Outcome) -> TestResult {
    // A failure of the class itself, as in `@BeforeAll`, takes the place of its tests' results.
    let is_of_class = ["", class, "initializationError", "classMethod"].contains(&name);
    if is_of_class && outcome == Outcome::Failed {
        return TestResult::crashed(class);
    }
    // `adds(int, int)[1]` is the first row of `adds`. A name in Kotlin may have brackets of its own.
    let is_end = |(at, _): &(usize, &str)| *at > 0 && !name[..*at].ends_with(' ');
    let end = name.match_indices(['(', '{', '[']).find(is_end);
    let end = end.filter(|_| name.ends_with([')', '}', ']'])).map_or(name.len(), |(at, _)| at);
    let (method, rest) = name.split_at(end);
    let row = rest.find('[').filter(|_| rest.ends_with(']')).map_or("", |at| &rest[at..]);
    let classes = class.rsplit('.').next().unwrap_or(class).split('$');
    let path = classes.chain([method, row]).filter(|part| !part.is_empty());
    TestResult::new(path, class, outcome)
}

/// The file of the result's class, if exactly one has the path that the class's name suggests.
fn test_file(result: &TestResult, files: &Files<'_>) -> Option<String> {
    let class = result.unit.split('$').next()?;
    let is_class = class.rsplit('.').next()?.starts_with(char::is_uppercase);
    let ending = is_class.then(|| format!("/{}", class.replace('.', "/")))?;
    let mut found = files.paths().iter().filter(|file| {
        let (stem, extension) = file.as_str().rsplit_once('.').unwrap_or_default();
        stem.ends_with(&ending) && ["java", "kt", "groovy", "scala"].contains(&extension)
    });
    found.next().filter(|_| found.next().is_none()).map(RepoPath::to_string)
}

/// Whether Gradle builds the project in `folder`, which may have files for Maven too. Then the
/// tool that comes with a wrapper is the one in use.
pub(super) fn is_built_by_gradle(files: &Files<'_>, folder: &str) -> bool {
    let has = |name: &str| files.has(&format!("{folder}{name}"));
    !has("pom.xml") || has("gradlew") && !has("mvnw")
}
