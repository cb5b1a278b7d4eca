//! mise, which takes a task's name in the place of a subcommand.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::table;
use crate::variables::lists;

/// mise's own subcommands and their aliases. Each wins over a task of the same name.
const SUBCOMMANDS: &str = "a activate alias aliases asdf b backend backends bin-paths bootstrap cache cfg complete \
    completion completions config current deactivate dep deps direnv doctor dotfiles dr e edit en env exec fmt g gen \
    generate github global help hook-env hook-not-found i implode install install-into l latest link list list-all \
    list-remote ln local lock ls ls-remote mcp oci outdated p packages patrons plugin plugins prep prepare prune r \
    registry remove render-help reshim rm run search self-update set settings sh shell shell-alias sponsors sync \
    system t task tasks test-tool token toml tool tool-alias tool-stub trust u uninstall unset untrust unuse up \
    upgrade usage use v version w watch where which x";
/// The subcommands of `mise tasks` that write a task.
const TASK_EDITS: &str = "add edit";

/// `mise TASK` is short for `mise run TASK`.
pub(super) fn mise(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if names_task(judge, call, SUBCOMMANDS, state) {
        judge.spawn(&[&["mise".to_owned(), "run".to_owned()], &call.operands[..]].concat(), state);
    } else {
        super::subcommand(judge, call, state);
    }
}

/// `mise tasks TASK` is short for `mise tasks info TASK`.
pub(super) fn tasks(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if names_task(judge, call, TASK_EDITS, state) {
        let info = ["mise", "tasks", "info"].map(str::to_owned);
        judge.spawn(&[&info[..], &call.operands[..]].concat(), state);
    } else {
        super::subcommand(judge, call, state);
    }
}

/// Whether the first operand is a task of the project's, and not a subcommand.
fn names_task(
    judge: &mut Judge<'_>,
    call: &Call<'_>,
    subcommands: &str,
    state: &CallState,
) -> bool {
    call.operands.first().is_some_and(|first| {
        !lists(subcommands, first)
            && table::find(&format!("{} {first}", call.name)).is_none()
            && judge.has_task("mise", first, &state.shell)
    })
}
