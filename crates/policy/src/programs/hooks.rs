//! The managers of git hooks.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;
use crate::variables::lists;

/// These hooks check work before git accepts it. `pre-push` pushes nothing.
const CHECKING_HOOKS: &str =
    "pre-commit pre-push pre-merge-commit pre-rebase commit-msg prepare-commit-msg";

/// The first operand is a git hook or a name that the project chose, and the others are files.
pub(super) fn hook(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    match call.operands.first() {
        // The hooks that follow a checkout or a merge usually install and migrate.
        Some(name) if name.starts_with("post") => judge.raise(rule::RISKY, name),
        Some(name) if !lists(CHECKING_HOOKS, &name.replace('_', "-")) => {
            judge.task(call.name, name, state)
        }
        _ => {}
    }
    judge.operands(call, state);
}

/// Unless an option says otherwise, Overcommit installs its hooks.
pub(super) fn overcommit(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if !call.has("-r --run --diff -l --list-hooks") {
        judge.raise(rule::RECONFIGURE, call.name);
    }
    if let Some(name) =
        call.values("--run").find(|it| !lists(CHECKING_HOOKS, &it.replace('_', "-")))
    {
        judge.raise(rule::RISKY, name);
    }
    hook(judge, call, state);
}
