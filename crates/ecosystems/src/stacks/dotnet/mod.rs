//! .NET. `dotnet test` writes TRX for xUnit, NUnit and MSTest alike.

mod editing;

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::Language;

use super::Stack;
use crate::Files;
use crate::commands::manifests::{Manifest, captures};
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand, folders};
use crate::conventions::Conventions;
use crate::reports::TestResult;
use crate::runners::{TestRunner, TestRunners, Wanted, Words};
use crate::source::Syntax;
use crate::tools::{HomeFile, Tools, Value, settings};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: &[Syntax::new(&["cs"], Language::CSharp, include_str!("csharp.scm"))
        .with_test_classes()
        .with_editing(&editing::EDITING)],
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "dotnet",
    programs: &["dotnet"],
    manifests: &[Manifest {
        is_at: |path| {
            is_project(path)
                || path.file_name().starts_with("Directory.") && path.extension() == "props"
        },
        packages: |text| {
            let text = settings::xml(text, &[])?;
            Some(captures(
                r#"(?i)<(?:Global)?Package(?:Reference|Version)\b[^>]*\bInclude\s*=\s*["']([^"']+)"#,
                &text,
            ))
        },
    }],
    registries: &["api.nuget.org"],
    install_inputs: &[
        "global.json",
        "nuget.config",
        "NuGet.config",
        "NuGet.Config",
        "packages.lock.json",
    ],
    tests,
    installs,
    meaning,
};

const TOOLS: Tools = Tools {
    installed_folders: &[
        ".dotnet/host",
        ".dotnet/packs",
        ".dotnet/sdk",
        ".dotnet/shared",
        ".nuget/packages",
    ],
    settings_files: &[HomeFile::at(".nuget/NuGet/NuGet.Config")
        .filtered(|text| settings::xml(text, PRIVATE_SETTINGS))],
    // Without this mark, the first start makes a lock below `/tmp`, whatever `TMPDIR` says.
    home_files: &[(".local/share/NuGet/Migrations/1", "")],
    is_login_variable: |name| {
        name.starts_with("NUGETPACKAGESOURCECREDENTIALS_") || name.ends_with("_FEED_ENDPOINTS")
    },
    dropped_variables: &[
        "DOTNET_CLI_HOME",
        "NUGET_PACKAGES",
        "NUGET_HTTP_CACHE_PATH",
        "NUGET_SCRATCH",
    ],
    run_variables: &[
        // MSBuild's further processes meet in `/tmp`. With one processor it starts none.
        ("DOTNET_PROCESSOR_COUNT", Value::Text("1")),
        // No server may outlive a run.
        ("UseSharedCompilation", Value::Text("false")),
        ("MSBUILDDISABLENODEREUSE", Value::Text("1")),
        ("DOTNET_CLI_USE_MSBUILD_SERVER", Value::Text("0")),
        ("DOTNET_CLI_TELEMETRY_OPTOUT", Value::Text("1")),
        ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", Value::Text("1")),
        ("DOTNET_GENERATE_ASPNET_CERTIFICATE", Value::Text("false")),
        ("DOTNET_NOLOGO", Value::Text("1")),
        ("NUGET_FALLBACK_PACKAGES", Value::Computed(|run| (run.users_folder)(".nuget/packages"))),
    ],
    cache_folders: &["obj", "TestResults"],
    generated_folders: &["obj"],
    build_marks: &["project.assets.json", "Debug", "Release"],
    shared_caches: &[".nuget/packages"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["packages.lock.json"],
    packages_by_folder: &["cs"],
    test_selectors: &[
        "*.csproj",
        "*.fsproj",
        "*.sln",
        "*.slnx",
        "*.runsettings",
        "Directory.Build.*",
    ],
    is_test_code,
    import_words: &["using"],
    tag_examples: &[(&["cs"], "`{Key}Ac1_…` as its name, or `// {KEY} AC1` above its attributes")],
    empty_runs: &["No test is available in", "No test matches the given testcase filter"],
    ..Conventions::NONE
};

const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["dotnet"],
    shim: include_str!("probe/dotnet.sh"),
    runners: &[TestRunner {
        batch: |test| test.package.clone(),
        narrow,
        ..TestRunner::building("dotnet")
    }],
    package_folder,
    ..TestRunners::NONE
};

/// The parts of `NuGet.Config` that hold a login, or that name a place which a run cannot write.
const PRIVATE_SETTINGS: &[&str] = &[
    "packageSourceCredentials",
    "apikeys",
    "clientCertificates",
    "http_proxy.user",
    "http_proxy.password",
    "globalPackagesFolder",
    "repositoryPath",
];
/// A project file with one of these words, in lower case, holds tests.
const TEST_SIGNS: &[&str] =
    &["microsoft.net.test.sdk", "<istestproject>true", "mstest", "xunit", "nunit"];

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let command = |file: &RepoPath| {
        TestCommand::in_folder("", shell::line(&["dotnet", "test", file.as_str()]))
    };
    targets(&repository.files).into_iter().map(command).collect()
}

fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let install = |file: &RepoPath| {
        let line = shell::line(&["dotnet", "restore", file.as_str()]);
        Install::new("", &line, &line)
    };
    targets(&repository.files).into_iter().map(install).collect()
}

/// The outermost solutions or, if there is none, the test projects.
fn targets<'a>(files: &Files<'a>) -> Vec<&'a RepoPath> {
    let names = ["*.sln", "*.slnx"];
    let all = folders::manifests(files, &names);
    // Beside `Shop.sln`, a solution such as `Shop.Samples.sln` is for a part or for extras.
    let main_one = |first: &'a RepoPath| {
        let beside = all.iter().copied().filter(|it| it.folder() == first.folder());
        beside.min_by_key(|it| it.as_str().len()).unwrap_or(first)
    };
    if !all.is_empty() {
        return folders::outermost(files, &names).into_iter().map(main_one).collect();
    }
    let has_tests = |file: &&RepoPath| {
        let text = files.text(file.as_str()).to_lowercase();
        is_test_code(file).is_some() || TEST_SIGNS.iter().any(|sign| text.contains(sign))
    };
    let projects =
        files.paths().iter().filter(|it| is_project(it) && folders::is_product(it.folder()));
    projects.filter(has_tests).collect()
}

fn is_project(file: &RepoPath) -> bool {
    ["csproj", "fsproj", "vbproj"].contains(&file.extension())
}

/// All of a project such as `Shop.Tests` or `Shop.UnitTests` serves the tests.
fn is_test_code(path: &RepoPath) -> Option<bool> {
    let is_dotnet = is_project(path) || ["cs", "fs", "vb"].contains(&path.extension());
    let is_for_tests = |folder: &str| {
        let last = folder.rsplit('.').next().unwrap_or(folder);
        (is_dotnet || last != folder)
            && (last.ends_with("Tests") || ["Test", "Specs"].contains(&last))
    };
    path.folder().split('/').any(is_for_tests).then_some(true)
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = match (call.program(), &call.arguments()[..]) {
        ("dotnet", ["test", ..]) => Role::Tests,
        ("dotnet", ["build" | "restore", ..]) => Role::Build,
        ("dotnet", ["clean" | "--info" | "--version", ..]) => Role::Chore,
        ("dotnet", ["format", ..]) if call.has_any(&["--verify-no-changes"]) => Role::Lint,
        ("dotnet", ["format" | "watch" | "publish" | "nuget", ..]) => Role::Unfit,
        _ => return None,
    };
    Some(Meaning::Does(role))
}

/// The folder of the project that is named like the result's assembly.
fn package_folder(result: &TestResult, files: &Files<'_>) -> Option<String> {
    let is_named = |file: &&RepoPath| {
        is_project(file)
            && file.file_name().rsplit_once('.').is_some_and(|(it, _)| it == result.package)
    };
    files.paths().iter().find(is_named).map(|file| file.folder().to_owned())
}

fn narrow(mut words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    let condition = |test: &Wanted<'_>| {
        let method = test.result.path.iter().rfind(|part| !part.starts_with(['(', '<']));
        let is_plain = |name: &&String| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let class = format!("FullyQualifiedName~{}", test.result.unit);
        match method.filter(is_plain) {
            Some(method) if words.is_by_name => format!("({class}&FullyQualifiedName~.{method})"),
            _ => class,
        }
    };
    let filter = Vec::from_iter(tests.iter().map(condition).collect::<BTreeSet<_>>()).join("|");
    words
        .remove(&["--no-build", "--no-restore"], &["--filter", "--collect", "--results-directory"]);
    let project = tests.first().and_then(|test| test.result.folder.as_ref());
    let project = project.map(|folder| words.top.join(folder).to_string_lossy().into_owned());
    let mut line =
        if project.is_some() { words.without_paths(2, &["--nologo"]) } else { words.all };
    line.splice(2..2, project.into_iter().chain(["--filter".to_owned(), filter]));
    line
}
