//! Task runners and the command lines of frameworks, whose operands are names that a project chose.

use crate::call::CallState;
use crate::judge::{Judge, Stream};
use crate::options::Call;
use crate::table::Role;
use crate::variables::lists;
use crate::{names, rule, syntax, table};

/// Rails migrates backwards if this names an earlier version.
const MIGRATION_TARGET: &str = "VERSION=*";

impl Judge<'_> {
    /// Judges a task of `runner`, or a variable that is set for it. With no runner, it is a package script.
    pub(crate) fn task(&mut self, runner: &str, name: &str, state: &CallState) {
        if let Some((variable, value)) = name.split_once('=') {
            return self.export(variable, value, &state.shell);
        }
        self.job(name, state);
        // sbt takes a task with its arguments in one word, and several tasks after a semicolon.
        let mut commands = name.split(';').map(|it| it.split_whitespace().next().unwrap_or(it));
        let is_known = commands.all(names::is_everyday)
            || runner.is_empty() && self.context.scripts.iter().any(|script| script == name)
            || self.has_task(runner, name, &state.shell);
        if !is_known {
            self.raise(rule::RISKY, name);
        }
    }

    /// Judges a name that passes unless it says that it is more than a build or a test.
    pub(crate) fn job(&mut self, name: &str, state: &CallState) {
        self.mention(name, &state.shell);
        // Gradle's `publishToMavenLocal` reaches no registry.
        if names::has_word(name, "publish* unpublish") && !name.ends_with("MavenLocal") {
            self.raise(rule::NAMED_PUBLISH, name);
        }
        if names::uses_containers(name) {
            self.raise(rule::CONTAINER, name);
        }
        if name.split(',').any(names::is_risky) {
            self.raise(rule::RISKY, name);
        }
    }
}

/// The first operand is a task, and the others are its arguments or further tasks.
pub(super) fn runner(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let program = call.name.split(' ').next().unwrap_or_default();
    let (variables, words): (Vec<_>, Vec<_>) = call
        .operands
        .iter()
        .cloned()
        .partition(|word| word.split_once('=').is_some_and(|(name, _)| syntax::is_name(name)));
    variables.iter().for_each(|word| judge.task(program, word, state));
    if let Some((task, arguments)) = words.split_first() {
        judge.task(program, task, state);
        // Rake reads its own options after a task too.
        if program == "rake" && !arguments.is_empty() {
            return judge.spawn(&[&[program.to_owned()], arguments].concat(), state);
        }
        // Other runners may do so as well, up to `--`.
        for word in arguments.iter().take_while(|word| *word != "--") {
            call.rule_of(word).into_iter().for_each(|rule| judge.raise(rule, word));
        }
        judge.own_arguments(arguments, state);
    }
}

/// The first operand is a subcommand that the tables list under `family`, or else a task.
pub(super) fn framework(
    family: &str,
    judge: &mut Judge<'_>,
    call: &Call<'_>,
    state: &mut CallState,
) {
    let Some((first, rest)) = call.operands.split_first() else {
        // In a Ruby project, `bin/console` is an interpreter.
        if call.name == "console" && state.input != Stream::Nothing {
            judge.raise(rule::READS_INPUT, call.name);
        }
        return;
    };
    // One entry, such as `artisan make:*`, may serve a whole group of subcommands.
    let group = || table::find(&format!("{family} {}:*", first.split_once(':')?.0));
    match table::find(&format!("{family} {first}")).or_else(group) {
        Some(entry) => judge.apply(entry, &format!("{} {first}", call.name), rest, state),
        None => runner(judge, call, state),
    }
}

/// Composer reads its working folder wherever it stands before `--`, even after a script's name.
pub(super) fn composer(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let mut own = call.operands.iter().take_while(|word| *word != "--");
    let place = own.position(|word| lists("-d --working-dir --working-dir=*", word));
    let Some(start) = place.filter(|_| !call.has("-d --working-dir")) else {
        return framework("composer", judge, call, state);
    };
    let length = if call.operands[start].contains('=') { 1 } else { 2 };
    let mut words = call.operands.clone();
    match words.get_mut(..start + length) {
        Some(front) => front.rotate_right(length),
        None => return judge.raise(rule::UNKNOWN_OPTION, &call.operands[start]),
    }
    judge.apply(call.entry.clone(), call.name, &words, state);
}

/// The words after a Rake task are options, variables and further tasks.
pub(super) fn further(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let program = call.name.split(' ').next().unwrap_or_default();
    judge.spawn(&[&[program.to_owned()], &call.operands[..]].concat(), state);
}

/// `hatch run ENVIRONMENT:NAME` runs a script of the project's, or any program.
pub(super) fn hatch(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let Some((first, rest)) = call.operands.split_first() else { return };
    let name = first.rsplit(':').next().unwrap_or(first);
    judge.job(first, state);
    if names::is_everyday(name) && (name == "test" || table::find(name).is_none()) {
        judge.own_arguments(rest, state);
    } else {
        judge.spawn(&[&[name.to_owned()], rest].concat(), state);
    }
}

/// After `test`, Rails takes files, and Rake takes variables and further tasks.
pub(super) fn rake_test(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for word in &call.operands {
        let is_path = !word.contains('=') && word.contains(['/', '.']);
        if is_path {
            judge.argument(Role::Read, word, state);
        } else {
            judge.task("rake", word, state);
        }
    }
}

/// Migrating a development database forwards is everyday work.
pub(super) fn migration(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    // A revision's message is no target.
    let targets = call.options.iter().filter(|option| option.role != Role::Pattern);
    let values = targets.filter_map(|option| option.value);
    let words = call.operands.iter().map(String::as_str).chain(values);
    for word in words.chain(judge.live_setting.clone().as_deref()) {
        if names::is_live(word) || lists(MIGRATION_TARGET, word) {
            judge.raise(rule::DATABASE, word);
        }
    }
    judge.operands(call, state);
}

/// tox and nox take a subcommand, or else arguments for the tests.
pub(super) fn tox(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let is_subcommand = |word: &String| table::find(&format!("{} {word}", call.name)).is_some();
    if call.before_dashes.is_none() && call.operands.first().is_some_and(is_subcommand) {
        super::subcommand(judge, call, state);
    } else {
        // Options may follow an operand, as they do in `tox -p auto -e lint`.
        let (own, passed) =
            call.operands.split_at(call.before_dashes.unwrap_or(call.operands.len()));
        match own.split_first().filter(|_| call.entry.stops) {
            Some((first, rest)) => {
                judge.own_arguments(std::slice::from_ref(first), state);
                judge.spawn(&[&["tox".to_owned()], rest].concat(), state);
            }
            None => judge.own_arguments(own, state),
        }
        judge.passed_on(passed, state);
    }
}
