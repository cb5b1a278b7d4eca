//! Warns about a project's test commands before anything is run.

use pitcrew_ecosystems::Files;
use pitcrew_ecosystems::commands::{self, TestResults};
use pitcrew_sandbox::Tree;

use crate::error::Error;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// It is this large for the sake of lockfiles.
const MAX_FILE_BYTES: u64 = 16 << 20;
const NONE_FOUND: &str = "no test command was found, so no criterion can be proven. \
    Add tests that a usual runner finds, or set `checks` in .mcp-agent.json";
const NONE_SET: &str = "`checks` in .mcp-agent.json is empty, so no criterion can be proven";
const REMEDY: &str = "A criterion is proven only by a test's own result. \
    If a check then finds no result, have the command print TAP or write JUnit XML into $PITCREW_REPORTS";

/// Hands `work` the files of `tree` as they are now.
pub(crate) fn with_files<T>(
    workspace: &Workspace,
    tree: &Tree,
    work: impl FnOnce(&Files<'_>) -> T,
) -> Result<T, Error> {
    let root = tree.root()?;
    let paths = tree.files(&workspace.git())?;
    let read = |path: &str| root.read_text(path, MAX_FILE_BYTES).ok();
    Ok(work(&Files::new(&paths, &read)))
}

/// The commands that check a project with these `files`.
pub(crate) fn of(settings: &Settings, files: &Files<'_>) -> Vec<String> {
    settings.checks().map_or_else(|| commands::test_commands(files), <[_]>::to_vec)
}

/// What keeps the commands in `lines` from proving a criterion, if anything does.
pub(crate) fn warning(settings: &Settings, files: &Files<'_>, lines: &[String]) -> Option<String> {
    if lines.is_empty() {
        return Some(if settings.checks().is_some() { NONE_SET } else { NONE_FOUND }.to_owned());
    }
    let results: Vec<_> = lines.iter().map(|line| commands::test_results(files, line)).collect();
    // Beside a command that gives results, a linter or a team's own script is no surprise.
    let has_results = results.contains(&TestResults::PerTest);
    let is_chosen = settings.checks().is_some();
    let fault = |(line, results): (&String, TestResults)| match results {
        TestResults::PerTest => None,
        TestResults::NoTests if has_results => None,
        TestResults::UnknownRunner if has_results && is_chosen => None,
        TestResults::NoTests => {
            Some(format!("`{line}` runs no tests, so it gives no result per test"))
        }
        TestResults::ExitCodeOnly => Some(format!("`{line}` gives no result per test")),
        TestResults::UnknownRunner => Some(format!(
            "`{line}` calls no test runner that pitcrew knows, so it may give no result per test"
        )),
    };
    let faults: Vec<String> = lines.iter().zip(results).filter_map(fault).collect();
    (!faults.is_empty()).then(|| format!("{}. {REMEDY}", faults.join("; ")))
}
