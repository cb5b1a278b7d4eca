//! Package managers, their scripts, and the programs that packages bring.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::table::{self, Role};
use crate::variables::lists;
use crate::{names, rule};

/// Packages whose program has another name.
const PROGRAMS: &[(&str, &str)] = &[
    ("tsc", "typescript"),
    ("playwright", "@playwright/test"),
    ("biome", "@biomejs/biome"),
    ("ng", "@angular/cli"),
];

/// Ruby's tools load these by name, from the project or its bundle.
const RUBY_MODULES: &str = "spec_helper rails_helper test_helper rubocop-* minitest/*";

impl Judge<'_> {
    /// A module that a tool is told to load: only a declared package's, or the tool's own by name.
    pub(crate) fn module(&mut self, name: &str) {
        let is_of = |package: &String| {
            name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let is_declared = (self.context.dependencies.iter().any(is_of)
            || lists(RUBY_MODULES, name))
            && !name.contains("..");
        if !is_declared && !name.starts_with("no:") {
            self.raise(rule::LOADS_MODULE, name);
        }
    }

    pub(super) fn passed_on(&mut self, arguments: &[String], state: &mut CallState) {
        let arguments: Vec<_> = arguments.iter().filter(|word| *word != "--").cloned().collect();
        if let Some(entry) = table::find("(passed on)") {
            self.apply(entry, "", &arguments, state);
        }
    }

    pub(crate) fn declares(&self, program: &str) -> bool {
        let package =
            PROGRAMS.iter().find(|(name, _)| *name == program).map(|(_, package)| *package);
        self.context.dependencies.iter().any(|it| it == program || Some(it.as_str()) == package)
    }
}

/// pnpm, yarn and bun take a script or a dependency's program in place of a subcommand.
pub(super) fn manager(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let Some((first, rest)) = call.operands.split_first() else { return };
    let name = format!("{} {first}", call.name);
    if let Some(entry) = table::find(&name).or_else(|| table::find(&format!("npm {first}"))) {
        judge.apply(entry, &name, rest, state);
    } else if matches!(first.as_str(), "workspace" | "workspaces" | "recursive") {
        let skipped = usize::from(first != "recursive").min(rest.len());
        judge.apply(call.entry.clone(), call.name, &rest[skipped..], state);
    } else if call.name == "npm" {
        super::subcommand(judge, call, state);
    } else {
        script(judge, call, state);
    }
}

pub(super) fn script(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let Some((first, rest)) = call.operands.split_first() else { return };
    let is_script = call.name.starts_with("npm") || judge.context.scripts.contains(first);
    if !is_script && first.contains('.') && call.name.starts_with("bun") {
        judge.argument(Role::Read, first, state);
        judge.project_program(first, rest, state);
    } else if !is_script
        && (judge.declares(first) || table::find(first).is_some() && !names::is_everyday(first))
    {
        run_package(judge, &call.operands, state);
    } else {
        judge.task("", first, state);
        // A test script takes filters, which may say anything. Another may wrap a tool, as in `npm run cdk deploy`.
        if names::is_everyday(first) {
            judge.passed_on(rest, state);
        } else {
            judge.own_arguments(rest, state);
        }
    }
}

/// What follows `--` is options again, for the script.
pub(super) fn passed_on(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    match call.before_dashes {
        Some(_) => judge.passed_on(&call.operands, state),
        None => judge.operands(call, state),
    }
}

pub(super) fn audit(judge: &mut Judge<'_>, call: &Call<'_>, _: &mut CallState) {
    let changes = |word: &&String| *word == "fix" || word.contains(':');
    call.operands.iter().filter(changes).for_each(|word| judge.raise(rule::NETWORK, word));
}

pub(super) fn npx(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if call.has("-c --call --shell-mode") {
        let lines = call.values("--call").map(str::to_owned).chain(call.operands.iter().cloned());
        return lines.for_each(|line| judge.spawn(&["eval".to_owned(), line], state));
    }
    match call.operands.first() {
        Some(program) if judge.declares(program) => run_package(judge, &call.operands, state),
        Some(program) => judge.raise(rule::UNDECLARED, program),
        None => judge.raise(rule::INLINE_CODE, call.name),
    }
}

fn run_package(judge: &mut Judge<'_>, command: &[String], state: &mut CallState) {
    match table::find(&command[0]) {
        Some(_) => judge.spawn(command, state),
        None => {
            judge.apply_team_rules(command, state);
            judge.project_program(&command[0], &command[1..], state);
        }
    }
}

/// Installing the project itself, or what its files declare, brings no new package.
pub(super) fn pip_install(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    // A list that is piped in is not one that the project declares.
    for list in call.values("-r --requirement").filter(|it| lists("- /dev/*", it)) {
        judge.raise(rule::NETWORK, &format!("{} -r {list}", call.name));
    }
    for target in call.operands.iter().map(String::as_str).chain(call.values("-e --editable")) {
        let folder = target.split('[').next().unwrap_or(target);
        let is_local =
            folder.starts_with('.') || folder.contains('/') && !folder.contains([':', '@']);
        if is_local {
            judge.read(folder, &state.shell);
        } else {
            judge.raise(rule::NETWORK, &format!("{} {target}", call.name));
        }
    }
}

/// Deno fetches and runs an operand that is an address.
pub(super) fn deno(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let is_remote = |word: &&String| lists("npm:* jsr:* http:* https:* data:*", word);
    // Where options end at the first operand, the later ones are the script's arguments.
    let runs_one = call.entry.stops;
    let modules = call.operands.iter().take(if runs_one { 1 } else { usize::MAX });
    modules.filter(is_remote).for_each(|word| judge.raise(rule::UNDECLARED, word));
    if runs_one {
        super::wrappers::interpreter(judge, call, state);
    } else {
        judge.operands(call, state);
    }
}
