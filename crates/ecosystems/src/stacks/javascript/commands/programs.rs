//! What the programs in a package's scripts do.

use super::package::Package;
use crate::Files;
use crate::commands::folders;
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{Meaning, Role};

const TEST_RUNNERS: &[&str] = &[
    "_mocha",
    "ava",
    "borp",
    "jasmine",
    "jest",
    "karma",
    "mocha",
    "qunit",
    "tap",
    "tape",
    "vitest",
    "web-test-runner",
    "wtr",
];
/// Their subcommand `test` starts Jest, which watches unless `CI` is set.
pub(super) const JEST_LAUNCHERS: &[&str] = &["craco", "react-app-rewired", "react-scripts"];
const RUNNERS_WITHOUT_RESULTS: &[&str] = &["cypress", "testem", "uvu"];
const BUILDERS: &[&str] = &[
    "babel",
    "bunchee",
    "esbuild",
    "microbundle",
    "rollup",
    "swc",
    "tsdown",
    "tshy",
    "tsup",
    "unbuild",
    "webpack",
];
const LINTERS: &[&str] = &[
    "attw",
    "biome",
    "dtslint",
    "eslint",
    "flow",
    "jshint",
    "knip",
    "oxlint",
    "prettier",
    "publint",
    "size-limit",
    "standard",
    "stylelint",
    "tsd",
    "tslint",
    "vue-tsc",
    "xo",
];
const CHORES: &[&str] = &["del", "del-cli", "mkdirp", "premove", "rimraf", "shx"];
/// They start a program that is named among their arguments.
const WRAPPERS: &[&str] =
    &["bunx", "c8", "dotenv", "env-cmd", "istanbul", "node", "npx", "nyc", "tsx"];
const MANAGERS: &[&str] = &["bun", "npm", "pnpm", "yarn"];
pub(super) const WATCH_OPTIONS: &[&str] =
    &["--watch", "--watchAll", "--watch=true", "--watchAll=true", "--ui"];
/// With these a runner tests only part of the project, or rewrites its snapshots.
const UNFIT_OPTIONS: &[&str] =
    &["--onlyChanged", "--changed", "--updateSnapshot", "--update-snapshots"];
const FOLDER_OPTIONS: &[&str] = &["--prefix", "--dir", "-C", "--cwd"];
const FILTER_OPTIONS: &[&str] = &["--filter", "-F", "--workspace", "--include", "--scope"];
const EVERY_MEMBER: &[&str] =
    &["-r", "--recursive", "--workspaces", "-ws", "workspaces", "workspace"];

pub(super) fn meaning(files: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let program = name(call.program());
    let package = || Package::open(files, &call.folder);
    let calls = match program {
        _ if MANAGERS.contains(&program) => return Some(of_manager(files, call)),
        "nx" if call.has_any(&["affected", "watch"]) => return Some(Meaning::Does(Role::Unfit)),
        "turbo" | "lerna" | "nx" => {
            let package = package();
            let words = call.words.iter().skip(1).flat_map(|word| word.split(['=', ',']));
            words.flat_map(|task| in_members(files, &package, call, task)).collect()
        }
        "npm-run-all" | "npm-run-all2" | "run-p" | "run-s" => {
            let package = package();
            call.arguments()
                .iter()
                .flat_map(|pattern| matching_scripts(&package, pattern))
                .collect()
        }
        "concurrently" => {
            let package = package();
            let of_argument = |argument: &&str| match argument.split_once(':') {
                Some((manager, pattern)) if MANAGERS.contains(&manager) => {
                    matching_scripts(&package, pattern)
                }
                _ if argument.contains(' ') => shell::calls(&call.folder, argument),
                _ => Vec::new(),
            };
            call.arguments().iter().flat_map(of_argument).collect()
        }
        "node" | "tsx" if call.has_any(&["--test"]) => {
            return Some(Meaning::Does(runner_role(call)));
        }
        "node" if call.has_any(&["--run"]) => {
            script(&package(), call.values(&["--run"]).first()?, &[])
        }
        "node" | "tsx" if runs_test_file(files, call) => {
            return Some(Meaning::Does(runner_role(call)));
        }
        "npx" if call.has_any(&["-c"]) => shell::calls(&call.folder, call.values(&["-c"]).first()?),
        _ if WRAPPERS.contains(&program) => {
            let at = call.words.iter().skip(1).position(|word| is_known(name(word)))?;
            vec![call.inner(at + 1)]
        }
        _ => return role(call).map(Meaning::Does),
    };
    Some(runs(calls))
}

/// The calls of a script, between those of its `pre` and `post` scripts.
pub(super) fn script(package: &Package, name: &str, arguments: &[&str]) -> Vec<ShellCall> {
    let calls =
        |name: &str| shell::calls(&package.folder, package.script(name).unwrap_or_default());
    let mut main = calls(name);
    if let Some(last) = main.last_mut() {
        last.words.extend(arguments.iter().filter(|it| **it != "--").map(|it| (*it).to_owned()));
    }
    [calls(&format!("pre{name}")), main, calls(&format!("post{name}"))].concat()
}

/// The program that a word such as `node_modules/jest/bin/jest.js` or `npm@10` stands for.
fn name(word: &str) -> &str {
    let file_name = shell::file_name(word);
    file_name
        .split('@')
        .next()
        .unwrap_or(file_name)
        .trim_end_matches(".js")
        .trim_end_matches(".mjs")
}

/// Whether `call` names a file that runs its own tests, and prints TAP as it does.
fn runs_test_file(files: &Files<'_>, call: &ShellCall) -> bool {
    let paths = call.words.iter().skip(1).filter_map(|word| folders::resolve(&call.folder, word));
    let mut texts = paths.map(|path| files.text(&path).replace('"', "'"));
    texts.any(|text| ["'node:test'", "'tape'", "'tap'"].iter().any(|it| text.contains(it)))
}

fn is_known(program: &str) -> bool {
    let others = ["node", "nx", "playwright", "tsc", "tsx", "turbo", "lerna"];
    let lists = [TEST_RUNNERS, JEST_LAUNCHERS, RUNNERS_WITHOUT_RESULTS, LINTERS, MANAGERS, &others];
    lists.iter().any(|list| list.contains(&program))
}

fn runs(calls: Vec<ShellCall>) -> Meaning {
    if calls.is_empty() { Meaning::Does(Role::Unknown) } else { Meaning::Runs(calls) }
}

fn role(call: &ShellCall) -> Option<Role> {
    let program = name(call.program());
    let subcommand = call.words.get(1).map_or("", String::as_str);
    Some(match (program, subcommand) {
        ("vitest", "watch" | "dev" | "bench") | ("nodemon", _) | ("cypress", "open") => Role::Unfit,
        ("playwright", "install" | "install-deps") => Role::Unfit,
        ("playwright", "test") => runner_role(call),
        (_, "test") if JEST_LAUNCHERS.contains(&program) => runner_role(call),
        _ if TEST_RUNNERS.contains(&program) => runner_role(call),
        _ if call.has_any(WATCH_OPTIONS) && is_known(program) => Role::Unfit,
        _ if RUNNERS_WITHOUT_RESULTS.contains(&program) => Role::TestsWithoutResults,
        _ if LINTERS.contains(&program) && call.has_any(&["--fix", "--write", "-w"]) => Role::Unfit,
        _ if LINTERS.contains(&program) => Role::Lint,
        ("tsc", _) if call.has_any(&["--noEmit"]) => Role::Lint,
        ("tsc", _) | ("vite" | "next", "build") => Role::Build,
        _ if BUILDERS.contains(&program) => Role::Build,
        _ if CHORES.contains(&program) => Role::Chore,
        _ => return None,
    })
}

fn runner_role(call: &ShellCall) -> Role {
    let has_short_watch =
        call.has_any(&["-w"]) && matches!(name(call.program()), "mocha" | "vitest" | "ava");
    let is_unfit = has_short_watch || call.has_any(WATCH_OPTIONS) || call.has_any(UNFIT_OPTIONS);
    if is_unfit { Role::Unfit } else { Role::Tests }
}

/// What a call of npm, pnpm, Yarn or Bun does.
fn of_manager(files: &Files<'_>, call: &ShellCall) -> Meaning {
    let elsewhere = call.values(FOLDER_OPTIONS);
    let Some(folder) = folders::enter(&call.folder, elsewhere.first().unwrap_or(&"")) else {
        return Meaning::Does(Role::Unknown);
    };
    let package = Package::open(files, &folder);
    let Some(at) = subject(call) else { return Meaning::Does(Role::Unfit) };
    let subject = if call.words[at] == "t" { "test" } else { &call.words[at] };
    let is_filtered =
        !call.values(FILTER_OPTIONS).is_empty() || call.program() == "npm" && call.has_any(&["-w"]);
    match subject {
        "install" | "i" | "ci" | "add" | "audit" | "update" | "publish" => {
            Meaning::Does(Role::Unfit)
        }
        "exec" | "dlx" | "x" => {
            let rest = call.words[at + 1..].iter().position(|word| !word.starts_with('-'));
            let inner = rest.map(|rest| call.inner(at + 1 + rest));
            match inner {
                Some(line) if line.words.len() == 1 => runs(shell::calls(&folder, &line.words[0])),
                inner => runs(inner.into_iter().collect()),
            }
        }
        _ if is_filtered || call.has_any(EVERY_MEMBER) => {
            runs(in_members(files, &package, call, subject))
        }
        _ if package.script(subject).is_some() => {
            runs(script(&package, subject, &call.arguments()[at..]))
        }
        // pnpm runs every script that matches a regular expression between slashes.
        _ if subject.starts_with('/') => {
            let pattern = regex::Regex::new(subject.trim_matches('/')).ok();
            let names = package
                .script_names()
                .filter(|name| pattern.as_ref().is_some_and(|it| it.is_match(name)));
            runs(names.map(|name| script_call(&package, name)).collect())
        }
        // pnpm and Yarn also start a dependency's program by its name.
        _ if call.program() != "npm" && subject != "test" => {
            runs(vec![ShellCall { folder, ..call.inner(at) }])
        }
        _ => Meaning::Does(Role::Unknown),
    }
}

/// The place of the word that says what a package manager is to do, such as a script's name.
fn subject(call: &ShellCall) -> Option<usize> {
    (1..call.words.len()).find(|at| {
        let word = call.words[*at].as_str();
        let before = call.words[at - 1].as_str();
        let is_value = FOLDER_OPTIONS.contains(&before)
            || FILTER_OPTIONS.contains(&before)
            || ["workspace", "--exclude"].contains(&before)
            || before == "-w" && call.program() == "npm";
        let is_filler = ["run", "run-script", "workspace", "workspaces", "foreach"].contains(&word);
        !word.starts_with('-') && !is_value && !is_filler
    })
}

/// The calls of the script `task` in the members that `call` selects. A filter that is not a plain
/// name, folder or pattern selects all of them.
fn in_members(files: &Files<'_>, root: &Package, call: &ShellCall, task: &str) -> Vec<ShellCall> {
    let mut members = root.members(files);
    members.retain(|member| member.script(task).is_some());
    let filters = [call.values(FILTER_OPTIONS), call.values(&["workspace", "-w"])].concat();
    let is_selected = |member: &Package| {
        let folder = member.folder.trim_end_matches('/');
        filters.iter().any(|filter| {
            folders::matches(filter, member.name(), ' ')
                || folders::matches(filter.trim_start_matches("./"), folder, '/')
        })
    };
    if members.iter().any(is_selected) {
        members.retain(is_selected);
    }
    members.iter().map(|member| script_call(member, task)).collect()
}

/// The calls of the scripts that match a pattern such as `test:*`.
fn matching_scripts(package: &Package, pattern: &str) -> Vec<ShellCall> {
    let names = package.script_names().filter(|name| folders::matches(pattern, name, ':'));
    names.map(|name| script_call(package, name)).collect()
}

fn script_call(package: &Package, name: &str) -> ShellCall {
    let words = [package.manager.program(), "run", name];
    ShellCall::new(&package.folder, words.map(str::to_owned).into())
}
