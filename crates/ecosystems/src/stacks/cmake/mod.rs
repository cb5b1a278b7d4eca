//! C and C++, built by CMake and tested by CTest, with GoogleTest, Catch2 or Unity.

mod editing;
mod options;
mod reports;

use std::collections::BTreeSet;

use pitcrew_distiller::Language;

use super::Stack;
use crate::Files;
use crate::commands::manifests::{self, Manifest, captures};
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Repository, TestCommand, folders};
use crate::conventions::Conventions;
use crate::runners::{TestRunner, TestRunners, Wanted, Words, without};
use crate::source::{ResultMatching, Syntax};
use crate::tools::{Tools, Value};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: SYNTAX,
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "cmake",
    programs: &["cmake", "ctest"],
    manifests: &[
        Manifest { is_at: |path| path.file_name() == "CMakeLists.txt", packages },
        Manifest { is_at: |path| path.file_name() == "vcpkg.json", packages: manifests::in_json },
        Manifest {
            is_at: |path| path.file_name() == "conanfile.txt",
            packages: |text| Some(captures(r"(?m)^\s*([\w.+-]+)/[\w\[]", text)),
        },
    ],
    registries: &[],
    install_inputs: &[],
    tests,
    // CMake fetches what it needs when it configures, and keeps that in the build folder.
    installs: |_| Vec::new(),
    meaning,
};

const TOOLS: Tools = Tools {
    run_variables: &[
        ("CMAKE_BUILD_PARALLEL_LEVEL", Value::Computed(|run| Some(run.processors.to_string()))),
        ("CCACHE_DIR", Value::InHome(".cache/ccache")),
    ],
    litter: &["cmake-build-test/"],
    cache_folders: &["cmake-build-*"],
    generated_folders: &["cmake-build-*"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    test_selectors: &["CMakeLists.txt", "*.cmake"],
    test_lists: &["CMakeLists.txt"],
    is_test_code: |path| {
        let stem = path.file_name().split('.').next().unwrap_or_default();
        (stem.ends_with("_unittest") || path.folder().split('/').any(|it| it == "unittests"))
            .then_some(true)
    },
    parameters_by_position: &["c", "cc", "cpp", "cxx", "h", "hpp"],
    import_words: &["#include"],
    tag_examples: &[(
        &["c", "cc", "cpp", "cxx", "h", "hpp"],
        "`/* {KEY} AC1 */` above it, or `{Key}Ac1` in its name",
    )],
    empty_runs: &["No tests were found!!!"],
    ..Conventions::NONE
};

/// The grammar of C++ reads C well enough, and a header may be in either.
const SYNTAX: &[Syntax] = &[
    syntax(&["c"]).with_editing(&editing::C),
    syntax(&["cc", "cpp", "cxx", "h", "hh", "hpp", "hxx"]).with_editing(&editing::CPP),
];

const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["cmake", "ctest"],
    shim: include_str!("probe/cmake.sh"),
    kept_in_copy: &[BUILD_FOLDER],
    runners: &[TestRunner { narrow, ..TestRunner::building("ctest") }],
    formats: &[("ctest", reports::ctest), ("catch2", reports::catch2)],
    ..TestRunners::NONE
};

/// It is not `build`, which a project may have in git or may fill in its own way.
const BUILD_FOLDER: &str = "cmake-build-test";
/// In a recorded call, this word comes before each call of CMake that led up to it.
const EARLIER_CALL: &str = "--pitcrew-after";

const fn syntax(extensions: &'static [&'static str]) -> Syntax {
    let result_matching =
        ResultMatching { has_whole_programs: true, ..ResultMatching::BY_FILE_STEM };
    Syntax { result_matching, ..Syntax::new(extensions, Language::Cpp, include_str!("cpp.scm")) }
}

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let files = &repository.files;
    let command = |folder: &str| {
        let lists = files
            .below(folder)
            .iter()
            .filter(|it| it.file_name() == "CMakeLists.txt" || it.extension() == "cmake");
        let lists = lists.filter(|it| folders::is_product(it.folder()));
        let text: String = lists.map(|it| files.text(it.as_str())).collect();
        let has_tests =
            crate::regex(r"(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest)").is_match(&text);
        let options = options::for_tests(&text, &repository.jobs);
        let options: String = options.map(|name| format!(" -D{name}=ON")).collect();
        let line = format!(
            "cmake -S . -B {BUILD_FOLDER}{options} && cmake --build {BUILD_FOLDER} && \
             ctest --test-dir {BUILD_FOLDER} --output-on-failure"
        );
        has_tests.then(|| TestCommand::in_folder(folder, line))
    };
    folders::outermost(files, &["CMakeLists.txt"])
        .iter()
        .filter_map(|it| command(it.folder()))
        .collect()
}

fn packages(text: &str) -> Option<BTreeSet<String>> {
    let calls = "find_package|FetchContent_Declare|ExternalProject_Add|CPMAddPackage";
    Some(captures(
        &format!(r#"(?im)^\s*(?:{calls})\s*\([[:space:]]*(?:NAME\s+)?"?([\w:/.+-]+)"#),
        text,
    ))
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = match call.program() {
        "ctest" => Role::Tests,
        "cmake" if call.has_any(&["--install"]) => Role::Unfit,
        "cmake" => Role::Build,
        _ => return None,
    };
    Some(Meaning::Does(role))
}

/// CTest builds nothing, so the calls of CMake that came before it are repeated too.
fn narrow(words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    let mut calls = words.all.split(|word| word == EARLIER_CALL);
    let mut ctest =
        without(calls.next().unwrap_or_default(), &[], &["-R", "--tests-regex", "--output-junit"]);
    let names: BTreeSet<_> = tests.iter().map(|test| regex::escape(&test.result.unit)).collect();
    ctest.extend(["-R".to_owned(), format!("^({})$", Vec::from_iter(names).join("|"))]);
    if words.is_by_name {
        let filter = |test: &Wanted<'_>| match &test.result.path[..] {
            [suite, name, ..] => format!("*{suite}*.{name}:*{suite}*.{name}/*"),
            _ => "*".to_owned(),
        };
        let filters: Vec<_> = tests.iter().map(filter).collect();
        ctest.splice(..0, ["env".to_owned(), format!("GTEST_FILTER={}", filters.join(":"))]);
    }
    let in_its_folder = |call: &[String]| {
        let (folder, line) = call.split_first()?;
        Some(format!("(mkdir -p {0} && cd {0} && {1}) && ", shell::word(folder), shell::line(line)))
    };
    let script: String = calls.filter_map(in_its_folder).chain([shell::line(&ctest)]).collect();
    ["bash", "-c", &script].map(str::to_owned).into()
}
