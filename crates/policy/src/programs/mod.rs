//! What the tables cannot say: programs whose operands decide, or are commands themselves.

mod builds;
mod files;
mod find;
mod forges;
mod git;
mod hooks;
mod jvm;
mod mise;
mod own;
mod packages;
mod push;
mod scripts;
mod tasks;
mod wrappers;

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::table;

/// Judges the operands of a call.
pub(crate) type Handler = fn(&mut Judge<'_>, &Call<'_>, &mut CallState);

pub(crate) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "subcommand" => subcommand,
        "wrapper" => wrappers::wrapper,
        "doubtful-wrapper" => wrappers::doubtful,
        "env" => wrappers::env,
        "xargs" => wrappers::xargs,
        "shell" => wrappers::shell,
        "interpreter" => wrappers::interpreter,
        "pitcrew" => wrappers::pitcrew,
        "names" => files::names,
        "filter" => files::filter,
        "copy" => files::copy,
        "move" => files::r#move,
        "test" => files::test,
        "chmod" => files::chmod,
        "git-apply" => git::apply,
        "date" => files::date,
        "cargo-run" => builds::cargo_run,
        "cargo" => builds::cargo,
        "cmake" => builds::cmake,
        "dotnet" => builds::dotnet,
        "dotnet-add" => builds::dotnet_add,
        "tasks" => tasks::runner,
        "rake-test" => tasks::rake_test,
        "hatch" => tasks::hatch,
        "composer" => tasks::composer,
        "further-tasks" => tasks::further,
        "mise" => mise::mise,
        "mise-tasks" => mise::tasks,
        "hook" => hooks::hook,
        "overcommit" => hooks::overcommit,
        "tox" => tasks::tox,
        "migration" => tasks::migration,
        "framework" => |judge, call, state| tasks::framework(call.name, judge, call, state),
        "django" => |judge, call, state| tasks::framework("django-admin", judge, call, state),
        "rails" => |judge, call, state| tasks::framework("rails", judge, call, state),
        "forge-read" => forges::read,
        "forge-api" => forges::api,
        "pip-install" => packages::pip_install,
        "deno" => packages::deno,
        "python-run" => wrappers::python_run,
        "tee" => files::tee,
        "lints" => builds::lints,
        "go" => builds::go,
        "make" => builds::make,
        "maven" => jvm::maven,
        "gradle" => jvm::gradle,
        "java" => jvm::java,
        "passed-on" => packages::passed_on,
        "audit" => packages::audit,
        "git-log" => |judge, call, state| judge.operands(call, state),
        "find" => find::find,
        "sed" => scripts::sed,
        "awk" => scripts::awk,
        "jq" => scripts::jq,
        "package-manager" => packages::manager,
        "script" => packages::script,
        "npx" => packages::npx,
        "git" => git::git,
        "git-branch" => git::branch,
        "git-checkout" => git::checkout,
        "git-config" => git::config,
        "git-fetch" => git::fetch,
        "git-index-only" => git::index_only,
        "git-push" => push::push,
        _ => return None,
    })
}

/// The first operand picks another entry, such as `cargo test`.
fn subcommand(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    // `cargo +nightly test`
    let skipped = call
        .operands
        .iter()
        .take_while(|word| word.starts_with('+') && !word.contains('/'))
        .count();
    let Some((first, rest)) = call.operands[skipped..].split_first() else { return };
    if skipped > 0 {
        return judge.apply(call.entry.clone(), call.name, &call.operands[skipped..], state);
    }
    let name = format!("{} {first}", call.name);
    match table::find(&name) {
        Some(entry) => judge.apply(entry, &name, rest, state),
        None => {
            judge.unknown(&name, &call.operands, state);
            hidden_subcommand(judge, call, state);
        }
    }
}

/// After an option that the table lacks, the first operand may be its value and not the subcommand.
fn hidden_subcommand(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let has_ruled_option = call.options.iter().any(|it| matches!(it.role, table::Role::Ruled(_)));
    let find = |index: usize| {
        Some((index, table::find(&format!("{} {}", call.name, call.operands[index]))?))
    };
    if let Some((index, entry)) =
        (1..call.operands.len()).find_map(find).filter(|_| has_ruled_option)
    {
        judge.apply(
            entry,
            &format!("{} {}", call.name, call.operands[index]),
            &call.operands[index + 1..],
            state,
        );
    }
}
