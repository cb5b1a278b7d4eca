//! Programs that run another command, or code.

use crate::call::{CallState, is_installed_tool, program_name};
use crate::judge::{Judge, Stream};
use crate::options::Call;
use crate::table::Role;
use crate::{rule, table};

/// Stands in for the names that `xargs` and `find` fill in.
pub(super) const SOME_FILE: &str = "./some-file";
const MAX_WRAPPER_WORDS: usize = 8;
/// With these options, an interpreter checks a file's syntax and does not run it.
const SYNTAX_CHECKS: &[(&str, &str)] = &[("node", "-c --check"), ("ruby", "-c"), ("php", "-l")];

/// The command follows the operands that the entry lists, such as the time of `timeout`.
pub(super) fn wrapper(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if call.options.iter().any(|option| matches!(option.role, Role::Ruled(_))) {
        return doubtful(judge, call, state);
    }
    judge.spawn(call.operands.get(call.entry.operands.len()..).unwrap_or_default(), state);
}

/// It is not known where the command starts, so it is taken to start at the first known program.
pub(super) fn doubtful(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for (index, word) in call.operands.iter().enumerate().take(MAX_WRAPPER_WORDS) {
        if table::find(program_name(word)).is_some()
            || matches!(word.as_str(), "eval" | "command" | "exec")
        {
            return judge.spawn(&call.operands[index..], state);
        }
        if word.contains(' ') {
            judge.spawn(&["eval".to_owned(), word.clone()], state);
        }
    }
    call.operands.iter().for_each(|word| judge.mention(word, &state.shell));
}

pub(super) fn env(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let operands = call.operands.strip_prefix(&["-".to_owned()]).unwrap_or(&call.operands);
    let assignments = operands.iter().map_while(|word| word.split_once('='));
    let count = assignments.map(|(name, value)| judge.export(name, value, &state.shell)).count();
    if call.has("-S --split-string") {
        let words =
            call.values("--split-string").map(str::to_owned).chain(operands.iter().cloned());
        return judge
            .spawn(&["eval".to_owned()].into_iter().chain(words).collect::<Vec<_>>(), state);
    }
    match &operands[count..] {
        [] => judge.raise(rule::RISKY, "env"),
        command => judge.spawn(command, state),
    }
}

pub(super) fn xargs(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if call.options.iter().any(|option| matches!(option.role, Role::Ruled(_))) {
        return doubtful(judge, call, state);
    }
    let marks = call.values("-I -J --replace").chain(call.has("-i --replace").then_some("{}"));
    let mark = marks.into_iter().find(|mark| !mark.is_empty());
    let mut command = call.operands.clone();
    match mark {
        _ if command.is_empty() => return,
        Some(mark) => command.iter_mut().for_each(|word| *word = filled(judge, word, mark)),
        None => command.push(SOME_FILE.to_owned()),
    }
    fills_in(judge, &call.operands, state.input == Stream::Names);
    let is_bare_shell =
        call.operands.last().is_some_and(|last| last == "-c" || last.ends_with("sh"));
    state.input =
        if is_bare_shell && is_shell(&command[0]) { Stream::Piped } else { Stream::Nothing };
    if state.input == Stream::Piped {
        judge.raise(rule::PIPE_TO_SHELL, &command[0]);
    }
    judge.spawn(&command, state);
    state.output = Stream::Piped;
}

/// `word` with a name for `mark`. Joined to other text, a name such as `.` can make any path.
pub(super) fn filled(judge: &mut Judge<'_>, word: &str, mark: &str) -> String {
    if word != mark && word.contains(mark) {
        judge.raise(rule::UNKNOWN_VALUE, word);
    }
    word.replace(mark, SOME_FILE)
}

/// Asks unless what is filled into `command` is the names of files, and is not read as shell.
pub(super) fn fills_in(judge: &mut Judge<'_>, command: &[String], with_names: bool) {
    if !with_names || command.iter().any(|word| is_shell(word)) {
        judge.raise(rule::UNKNOWN_VALUE, &format!("{} …", command.join(" ")));
    }
}

fn is_shell(program: &str) -> bool {
    matches!(program_name(program), "sh" | "bash" | "dash" | "zsh")
}

pub(super) fn shell(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let reads_input = call.has("-s")
        || call.operands.first().is_none_or(|it| it == "-" || it.starts_with("/dev/"));
    match (call.operands.split_first(), state.input.clone()) {
        (Some((line, rest)), input) if call.has("-c") => {
            judge.line(line, state.shell.clone(), input);
            rest.iter().for_each(|word| judge.mention(word, &state.shell));
        }
        (_, Stream::Piped | Stream::Names) if reads_input => {
            judge.raise(rule::PIPE_TO_SHELL, call.name)
        }
        (_, Stream::Text(script)) if reads_input => {
            judge.line(&script, state.shell.clone(), Stream::Nothing);
            judge.raise(rule::READS_INPUT, call.name);
        }
        (Some((script, rest)), _) if !reads_input && !call.has("-n") => {
            judge.own_file(script, rest, state)
        }
        _ => {
            if !call.has("-n") {
                judge.raise(rule::READS_INPUT, call.name);
            }
            call.operands.iter().for_each(|word| judge.mention(word, &state.shell));
        }
    }
}

/// Runs a file of the project's, like a test does, or a module that has an entry of its own.
pub(super) fn interpreter(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let Some((first, rest)) = call.operands.split_first() else {
        if !call.has("--test -v -V --version --run") {
            judge.raise(rule::READS_INPUT, call.name);
        }
        return;
    };
    if call.has("-m") {
        let module = format!("python -m {first}");
        match table::find(&module) {
            Some(entry) => judge.apply(entry, &module, rest, state),
            None if table::find(first).is_some() => judge.spawn(&call.operands, state),
            None if judge.has_python_module(first, state) => {
                judge.project_program(first, rest, state)
            }
            None => judge.unknown(&module, rest, state),
        }
    } else if first == "-" || first.starts_with("/dev/") || first.starts_with("data:") {
        judge.raise(rule::INLINE_CODE, call.name);
    } else if SYNTAX_CHECKS.iter().any(|(name, options)| call.name == *name && call.has(options)) {
        call.operands.iter().for_each(|file| judge.argument(Role::Read, file, state));
    } else if !call.options.iter().any(|option| option.role == Role::Ruled(rule::INLINE_CODE)) {
        let name = program_name(first);
        match table::find(name).filter(|_| is_installed_tool(first)) {
            Some(entry) => judge.apply(entry, name, rest, state),
            None => judge.project_program(first, rest, state),
        }
        // `php vendor/bin/dep` is no better known than `vendor/bin/dep`.
        if is_installed_tool(first) && table::find(name).is_none() && !judge.declares(name) {
            judge.raise(rule::UNKNOWN_PROGRAM, first);
        }
        judge.argument(Role::Read, first, state);
    }
}

/// `uv run` and its kin take a Python file, or a module after `-m`, as well as a program.
pub(super) fn python_run(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let start: &[&str] = match call.operands.first() {
        Some(_) if call.has("-m --module") => &["python", "-m"],
        Some(first) if first.ends_with(".py") || call.has("--script") => &["python"],
        Some(first)
            if table::find(first).is_none() && judge.has_entry_point(first, &state.shell) =>
        {
            judge.apply_team_rules(&call.operands, state);
            return judge.project_program(first, &call.operands[1..], state);
        }
        _ => return wrapper(judge, call, state),
    };
    let start = start.iter().map(|word| (*word).to_owned());
    judge.spawn(&start.chain(call.operands.iter().cloned()).collect::<Vec<_>>(), state);
}

pub(super) fn pitcrew(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    const STEPS: &[&str] = &[
        "do", "rules", "scope", "distill", "discard", "check", "repair", "commit", "review",
        "publish", "sync",
    ];
    let own = &call.operands[..call.before_dashes.unwrap_or(call.operands.len())];
    let is_one_of = |names: &[&str], word: &String| names.contains(&word.as_str());
    let command = own.first().or(call.operands.first());
    let hidden =
        own.iter().filter(|_| call.options.iter().any(|it| matches!(it.role, Role::Ruled(_))));
    if let Some(word) = command
        .into_iter()
        .chain(hidden)
        .find(|it| is_one_of(&["trust", "allow", "release", "setup"], it))
    {
        return judge.raise(rule::PERSON_ONLY, &format!("pitcrew {word}"));
    }
    match command {
        // These apply the policy themselves, or only read.
        Some(word) if is_one_of(&["exec", "check-command", "status", "audit"], word) => {}
        Some(word) if is_one_of(STEPS, word) => judge.operands(call, state),
        _ => judge.unknown(&format!("pitcrew {}", command.map_or("", |it| it)), own, state),
    }
}
