//! The tests that need real test runners and toolchains.

use std::env;
use std::path::PathBuf;

use anyhow::Result;

use crate::{peers, toolbox, workspace};

/// The toolchains that are quick to install and to run.
const QUICK_TOOLCHAINS: &[&str] = &[
    "bun",
    "googletest",
    "maven_junit4",
    "minitest",
    "phpunit",
    "rspec",
    "unity",
    "a_test_that_shares_its_programs_crash_is_doubtful",
];
const WITH_NODE: &[&str] = &[
    "confined::shared_install::a_second_ticket_on_the_same_base_gets_the_whole_install_with_its_own_paths",
    "confined::shared_install::a_ticket_has_what_an_install_writes_to_a_tracked_file",
    "matrix::speed::runs_that_are_made_side_by_side_do_not_meet",
];
const DEBIAN: &[&str] = &[
    "bundler",
    "catch2",
    "cmake",
    "composer",
    "default-jdk-headless",
    "g++",
    "junit4",
    "junit5",
    "libgtest-dev",
    "libmaven-compiler-plugin-java",
    "libmaven-resources-plugin-java",
    "libsurefire-java",
    "make",
    "maven",
    "phpunit",
    "rake",
    "ruby-minitest",
    "ruby-rspec",
];

/// One runner for each language, which is what CI has time for.
pub(super) fn of_each_language() -> Result<()> {
    let runners = ["cargo_nextest", "go_test", "mocha", "node_test", "unittest"];
    let runners = runners.iter().map(|runner| format!("matrix::runners::{runner}"));
    let toolchains = QUICK_TOOLCHAINS.iter().map(|name| format!("matrix::toolchains::{name}"));
    let others = WITH_NODE.iter().map(|name| (*name).to_owned());
    let filters = ["--exact".to_owned()].into_iter().chain(runners).chain(toolchains).chain(others);
    run(&Vec::from_iter(filters), quick_toolchains()?)
}

pub(super) fn of_all_tools() -> Result<()> {
    let gradle = peers::conda(&["gradle=9.3.1", "kotlin=2.3.20"])?;
    let dotnet = peers::conda(&["dotnet-sdk=10.0.401", "dotnet-runtime=10.0.12"])?;
    // The programs in `bin` for Kotlin and .NET work only in an activated environment.
    let slow = [gradle.join("../libexec/kotlin/bin"), gradle, dotnet.join("../lib/dotnet")];
    let slow: Vec<_> = slow.iter().map(std::fs::canonicalize).collect::<Result<_, _>>()?;
    let filters = ["matrix::runners", "matrix::stacks", "matrix::toolchains"].map(str::to_owned);
    run(&filters, [quick_toolchains()?, slow].concat())?;
    super::trx::run()
}

/// It prints the verdict on each hollow and each honest change.
pub(super) fn of_labelled_changes() -> Result<()> {
    run(&["--nocapture", "matrix::proof"].map(str::to_owned), Vec::new())
}

pub(super) fn with_databases() -> Result<()> {
    let servers = peers::conda(&["postgresql=18.6", "redis-server=8.8.0"])?;
    run(&["confined::databases".to_owned()], vec![servers])
}

fn quick_toolchains() -> Result<Vec<PathBuf>> {
    peers::system(DEBIAN)?;
    Ok(vec![peers::conda(&["bun=1.3.11", "deno=2.8.0"])?])
}

/// The folders of `toolchains` come last on the `PATH`, since they hold libraries' programs too.
fn run(filters: &[String], toolchains: Vec<PathBuf>) -> Result<()> {
    let nextest = peers::conda(&["cargo-nextest=0.9.132"])?;
    let tools = toolbox::path()?;
    let folders = [nextest].into_iter().chain(env::split_paths(&tools)).chain(toolchains);
    let tests = ["test", "--workspace", "--test=it", "--", "--ignored"];
    workspace::run(
        workspace::cargo().args(tests).args(filters).env("PATH", env::join_paths(folders)?),
    )
}
