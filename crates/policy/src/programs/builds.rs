//! Build tools, whose operands are targets, packages, or options for the tool behind them.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;
use crate::table::{self, Role};
use crate::variables::lists;

const MSBUILD_TARGETS: &str = "build rebuild restore clean compile test pack";

/// What follows `--` goes to the project's own program or test harness.
pub(super) fn cargo_run(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if !matches!(call.name, "cargo run" | "cargo r") {
        return judge.passed_on(&call.operands, state);
    }
    let program = call.values("--bin --example").chain(call.values("-p --package")).next();
    judge.project_program(program.unwrap_or_default(), &call.operands, state);
}

/// What follows `--` goes to the compiler, where only lint levels are harmless.
pub(super) fn lints(judge: &mut Judge<'_>, call: &Call<'_>, _: &mut CallState) {
    let is_level = |word: &str| {
        ["-D", "-W", "-A", "-F", "--deny", "--warn", "--allow"]
            .iter()
            .any(|it| word.starts_with(it))
    };
    for word in call.operands.iter().filter(|word| word.starts_with(['-', '@']) && !is_level(word))
    {
        judge.raise(rule::UNKNOWN_OPTION, word);
    }
}

pub(super) fn go(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let is_remote = |package: &&String| {
        let host = package.split_once('/').map_or("", |(host, _)| host);
        package.contains('@')
            || call.name == "go run" && host.contains('.') && !host.starts_with('.')
    };
    call.operands.iter().filter(is_remote).for_each(|package| judge.raise(rule::NETWORK, package));
    // The linker may strip symbols and set variables. Its other options can name a program.
    let is_harmless =
        |word: &str| lists("-s -w -X", word) || !word.starts_with(['-', '@', '"', '\'']);
    if !call.values("-ldflags").flat_map(str::split_whitespace).all(is_harmless) {
        let given = call.options.iter().find(|option| option.name == "-ldflags");
        judge.raise(rule::RUNS_PROGRAM, given.map_or("-ldflags", |option| &option.written));
    }
    match call.operands.split_first().filter(|_| call.name == "go run") {
        Some((package, rest)) => {
            judge.argument(Role::Read, package, state);
            judge.project_program(package, rest, state);
        }
        None => judge.operands(call, state),
    }
}

pub(super) fn make(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for target in call.operands.iter().filter(|word| word.parse::<u32>().is_err()) {
        // Make expands `$(shell …)` in a variable, and puts its value into recipes as it is.
        if target.contains(['$', ';', '`', '|', '&', '>']) {
            judge.raise(rule::INLINE_CODE, target);
        }
        judge.task(call.name, target, state);
    }
}

/// A subcommand that Cargo lacks may be an alias in the project's `.cargo/config.toml`.
pub(super) fn cargo(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let unlisted = call.operands.split_first().filter(|(first, _)| {
        !first.starts_with('+') && table::find(&format!("cargo {first}")).is_none()
    });
    let Some((name, rest)) = unlisted else { return super::subcommand(judge, call, state) };
    match judge.cargo_alias(name, &state.shell) {
        Some(words) => {
            let passed = words.iter().skip_while(|word| *word != "--").skip(1);
            let passed: Vec<_> = passed.chain(rest).cloned().collect();
            judge.spawn(&[&["cargo".to_owned()], &words[..], rest].concat(), state);
            let runs_own_program = words.first().is_some_and(|it| lists("run r", it));
            judge.project_program(name, if runs_own_program { &passed } else { &[] }, state);
        }
        None if name == "xtask" => judge.project_program(name, rest, state),
        None => super::subcommand(judge, call, state),
    }
}

/// What follows `--` goes to the project's own program, and so do the operands of `dotnet run`.
pub(super) fn dotnet(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let (own, passed) = call.operands.split_at(call.before_dashes.unwrap_or(call.operands.len()));
    for word in own {
        // A response file holds further options.
        if word.starts_with('@') {
            judge.raise(rule::UNKNOWN_OPTION, word);
        }
        judge.argument(Role::Read, word, state);
    }
    for target in call.values("-t -target").flat_map(|it| it.split([';', ','])) {
        if !lists(MSBUILD_TARGETS, &target.to_lowercase()) {
            judge.raise(rule::RISKY, target);
        }
    }
    // A logger's settings may name its file, as in `trx;LogFileName=out.trx`.
    for setting in call.values("-l -logger").flat_map(|it| it.split(';')) {
        judge.mention(setting, &state.shell);
    }
    for log in call.values("-bl").flat_map(|it| it.split([';', '='])) {
        judge.write(log, &state.shell);
    }
    if lists("run watch", call.name.rsplit(' ').next().unwrap_or_default()) {
        for program in call.values("-project").chain(own.iter().map(String::as_str)) {
            judge.project_program(program.trim_end_matches('/'), &[], state);
        }
    }
    judge.own_arguments(passed, state);
}

/// A reference to another project fetches nothing, and a package does.
pub(super) fn dotnet_add(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let kind = call.operands.iter().find(|word| lists("reference package", word));
    if kind.is_none_or(|it| it != "reference") {
        judge.raise(rule::NETWORK, call.name);
    }
    judge.operands(call, state);
}

/// What follows `--` goes to make or Ninja, and `--target` takes any number of names.
pub(super) fn cmake(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let builds = call.has("-build");
    // A build's first operand is its folder, unless a preset gives that.
    let folders = usize::from(builds && !call.has("-preset")).min(call.operands.len());
    let (folder, words) = call.operands.split_at(folders);
    folder.iter().for_each(|it| judge.argument(Role::Write, it, state));
    for word in words.iter().filter(|it| it.trim_start_matches("-j").parse::<u32>().is_err()) {
        match word.starts_with('-') {
            true if word == "-j" => {}
            true => judge.raise(rule::UNKNOWN_OPTION, word),
            false if builds && word.contains('=') => judge.task("", word, state),
            false if builds => judge.job(word, state),
            false => judge.argument(Role::Write, word, state),
        }
    }
}
