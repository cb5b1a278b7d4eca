//! Build tools, whose operands are targets, packages, or options for the tool behind them.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;
use crate::table::Role;

/// What follows `--` goes to the project's own program or test harness.
pub(super) fn cargo_run(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    judge.passed_on(&call.operands, state);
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
    judge.operands(call, state);
}

pub(super) fn make(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for target in call.operands.iter().filter(|word| word.parse::<u32>().is_err()) {
        // Make expands `$(shell …)` in a variable, and puts its value into recipes as it is.
        if target.contains(['$', ';', '`', '|', '&', '>']) {
            judge.raise(rule::INLINE_CODE, target);
        }
        judge.argument(Role::Task, target, state);
    }
}

/// To Maven and Gradle, `clean` is the build folder alone, `install` a local cache, and `deploy` a registry.
pub(super) fn jvm(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for task in call
        .operands
        .iter()
        .filter(|task| *task != "install" && (*task != "clean" || call.operands.len() == 1))
    {
        if task.starts_with("deploy") || task.starts_with("release:") {
            judge.raise(rule::PUBLISH, task);
        }
        // `group:artifact:goal` fetches a plugin.
        if task.contains('.') {
            judge.raise(rule::NETWORK, task);
        }
        judge.argument(Role::Task, task, state);
    }
}
