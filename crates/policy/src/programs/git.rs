//! The git subcommands whose operands decide.

use std::path::Path;

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;
use crate::variables::lists;

const HARMLESS_SETTINGS: &str =
    "color.* core.quotepath=* core.pager=cat advice.* log.decorate=* diff.renames=*";
const LISTS_REFS: &str =
    "-l --list -a --all -r --remotes --contains --no-contains --merged --no-merged --points-at";

pub(super) fn git(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for setting in call.values("-c").filter(|it| !lists(HARMLESS_SETTINGS, &it.to_lowercase())) {
        judge.raise(rule::RUNS_PROGRAM, setting);
        if let Some((_, alias)) =
            setting.split_once('=').filter(|(name, _)| name.starts_with("alias."))
        {
            let line =
                alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), str::to_owned);
            judge.spawn(&["eval".to_owned(), line], state);
        }
    }
    super::subcommand(judge, call, state);
}

/// `git branch` and `git tag` list refs or, given a name, make one.
pub(super) fn branch(judge: &mut Judge<'_>, call: &Call<'_>, _: &mut CallState) {
    if let Some(name) = call.operands.first().filter(|_| !call.has(LISTS_REFS)) {
        judge.raise(rule::OTHER_BRANCH, name);
    }
}

/// `git checkout` and `git switch`. With a path, a checkout overwrites that path's changes.
pub(super) fn checkout(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if let Some(new) = call.values("-b -c --create").last() {
        if judge.context.git.is_base(new) {
            judge.raise(rule::OTHER_BRANCH, new);
        }
        return judge.heads.push(new.to_owned());
    }
    let is_path = |word: &&String| {
        let path = Path::new(word);
        let top = path.iter().next().is_some_and(|top| state.shell.folder.join(top).exists());
        let has_extension = path
            .extension()
            .is_some_and(|it| it.to_string_lossy().starts_with(char::is_alphabetic));
        let is_branch = judge.context.git.is_own(word) || judge.context.git.is_base(word);
        !is_branch
            && (top || has_extension || word.contains(['*', '?']) || word.starts_with([':', '.']))
    };
    let after_dashes = call.before_dashes.and_then(|index| call.operands.get(index));
    let path = after_dashes.or(call.operands.get(1)).or(call.operands.first().filter(is_path));
    match (path.filter(|_| call.name == "git checkout"), call.operands.first()) {
        (Some(path), _) => judge.raise(rule::DISCARD, &format!("git checkout {path}")),
        (None, Some(branch)) if !judge.context.git.is_own(branch) => {
            judge.raise(rule::OTHER_BRANCH, branch);
            judge.heads.push(branch.clone());
        }
        _ => {}
    }
}

/// A patch may delete files, so only looking at one is everyday work.
pub(super) fn apply(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if !call.has("--check --stat") {
        judge.raise(rule::RISKY, call.name);
    }
    judge.operands(call, state);
}

/// Reading a setting is everyday work, but a listing may hold credentials.
pub(super) fn config(judge: &mut Judge<'_>, call: &Call<'_>, _: &mut CallState) {
    match &call.operands[..] {
        [name] if name.contains('.') => {}
        [get, _] if get == "get" => {}
        _ => judge.raise(rule::RECONFIGURE, call.name),
    }
}

pub(super) fn fetch(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let Some((remote, refspecs)) = call.operands.split_first() else { return };
    self::remote(judge, remote, state);
    for refspec in refspecs.iter().filter(|refspec| refspec.contains(':')) {
        judge.raise(
            if refspec.starts_with('+') { rule::DISCARD } else { rule::OTHER_BRANCH },
            refspec,
        );
    }
}

pub(super) fn remote(judge: &mut Judge<'_>, remote: &str, state: &CallState) {
    if !judge.context.git.remotes.iter().any(|known| known == remote) {
        judge.raise(rule::NETWORK, remote);
        judge.mention(remote, &state.shell);
    }
}

/// `git restore` and `git rm` are harmless while they leave the files themselves alone.
pub(super) fn index_only(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if !call.has("-S --staged --cached -n --dry-run") {
        judge.raise(
            if call.name == "git restore" { rule::DISCARD } else { rule::DELETE },
            call.name,
        );
    }
    judge.operands(call, state);
}
