//! Package scripts, build targets and the programs that packages bring.
//!
//! What a script does is the coder's to edit, so it is judged by its name alone.

use crate::call::{CallState, program_name};
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;
use crate::table::{self, Role};
use crate::variables::lists;

const EVERYDAY: &str = "all build* test* check* lint* fmt format* type* tsc vet verify validate compile* assemble \
    classes package jar unit integration e2e spec cover* bench* doc docs javadoc generate gen codegen ci help \
    dev start preview tasks dependencies dependency tree spotless* jacoco* clippy mypy";
const NEVER_EVERYDAY: &str = "deploy* ship upload* push destroy* nuke drop* wipe purge* delete* remove* rm \
    uninstall reset* migrate* migration* rollback exec login";
/// These words are everyday work only as a kind of build or test, as in `build:release`.
const DOUBTFUL: &str = "release* prod production clean* distclean install prune seed";

/// Packages whose program has another name.
const PROGRAMS: &[(&str, &str)] = &[
    ("tsc", "typescript"),
    ("playwright", "@playwright/test"),
    ("biome", "@biomejs/biome"),
    ("ng", "@angular/cli"),
];

impl Judge<'_> {
    pub(crate) fn task(&mut self, name: &str, state: &CallState) {
        if let Some((variable, value)) = name.split_once('=') {
            return self.export(variable, value, &state.shell);
        }
        self.mention(name, &state.shell);
        if has_word(name, "publish* unpublish") {
            self.raise(rule::PUBLISH, name);
        }
        let is_declared = self.context.scripts.iter().any(|script| script == name);
        if is_risky(name) || !is_declared && !has_word(name, EVERYDAY) {
            self.raise(rule::RISKY, name);
        }
    }

    /// A module that a tool is told to load: only a declared package's, or the tool's own by name.
    pub(crate) fn module(&mut self, name: &str) {
        let is_of = |package: &String| {
            name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let is_declared = self.context.dependencies.iter().any(is_of) && !name.contains("..");
        if !is_declared && !name.starts_with("no:") {
            self.raise(rule::RUNS_PROGRAM, name);
        }
    }

    /// A program of the project's own, whose options the policy cannot know.
    pub(crate) fn project_program(
        &mut self,
        name: &str,
        arguments: &[String],
        state: &mut CallState,
    ) {
        // `node_modules/rimraf/bin.js` is rimraf.
        let package = name
            .rsplit_once("node_modules/")
            .and_then(|(_, it)| it.trim_start_matches(".bin/").split('/').next());
        if let Some(rule) = package.and_then(|package| table::find(package)?.always) {
            self.raise(rule, name);
        }
        let subcommands = arguments
            .iter()
            .take_while(|word| !word.starts_with('-') && !word.contains(['/', '.']));
        let words = [program_name(name)].into_iter().chain(subcommands.map(String::as_str));
        words
            .filter(|word| is_risky(word) && !has_word(word, "test spec"))
            .for_each(|it| self.raise(rule::RISKY, it));
        self.passed_on(arguments, state);
    }

    pub(super) fn passed_on(&mut self, arguments: &[String], state: &mut CallState) {
        let arguments: Vec<_> = arguments.iter().filter(|word| *word != "--").cloned().collect();
        if let Some(entry) = table::find("(passed on)") {
            self.apply(entry, "", &arguments, state);
        }
    }

    fn declares(&self, program: &str) -> bool {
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
        && (judge.declares(first) || table::find(first).is_some() && !has_word(first, EVERYDAY))
    {
        run_package(judge, &call.operands, state);
    } else {
        judge.task(first, state);
        judge.passed_on(rest, state);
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

fn is_risky(name: &str) -> bool {
    has_word(name, NEVER_EVERYDAY)
        || has_word(name, "publish*")
        || has_word(name, DOUBTFUL)
            && !["build", "test", "check", "lint", "assemble"].iter().any(|it| {
                name.trim_start_matches(':').starts_with(it) || name.contains(&format!(":{it}"))
            })
}

/// Whether `list` has one of the words of `db:reset`, `test-all` or `spotlessCheck`.
fn has_word(name: &str, list: &str) -> bool {
    let spaced: String = name
        .chars()
        .flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase()))
        .collect();
    spaced.split(|c: char| !c.is_alphanumeric()).any(|word| lists(list, word))
}
