//! Programs that list, filter, copy and move files.

use crate::call::CallState;
use crate::judge::{Judge, Stream};
use crate::options::Call;
use crate::rule;
use crate::variables::lists;

const LISTS_ALWAYS: &[&str] = &["fd", "git ls-files"];
const LISTS_WITH: &str = "--name-only --files --files-with-matches --files-without-match";
/// With these, the output is no longer whole lines of the input.
const REWRITES: &str =
    "-o --only-matching -r --replace -c --bytes --label --format --pretty -H --with-filename";

/// May print the names of files, which `xargs` can be trusted with.
pub(super) fn names(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    judge.operands(call, state);
    let is_search = call.entry.operands.contains(&crate::table::Role::Pattern);
    let is_plain_ls = call.name == "ls" && call.options.iter().all(|option| option.name == "-1");
    if LISTS_ALWAYS.contains(&call.name)
        || is_plain_ls
        || call.has(LISTS_WITH)
        || is_search && call.has("-l")
    {
        state.output = Stream::Names;
    } else if is_search {
        pass_through(call, state);
    }
}

/// Prints some of the lines that it reads.
pub(super) fn filter(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    judge.operands(call, state);
    pass_through(call, state);
}

fn pass_through(call: &Call<'_>, state: &mut CallState) {
    let reads_files = call.roles().any(|(role, _)| role != crate::table::Role::Pattern);
    let rewrites = call.has(REWRITES) && !(call.name == "sort" && call.has("-r"));
    if state.input == Stream::Names && !reads_files && !rewrites {
        state.output = Stream::Names;
    }
}

pub(super) fn copy(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let (target, sources) =
        match (call.values("-t --target-directory").last(), call.operands.split_last()) {
            (Some(target), _) => (target, &call.operands[..]),
            (None, Some((target, sources))) => (target.as_str(), sources),
            (None, None) => return,
        };
    if call.operands.iter().any(|path| path == "/dev/null") {
        judge.raise(rule::DELETE, &format!("{} /dev/null", call.name));
    }
    if target == super::wrappers::SOME_FILE {
        judge.raise(rule::DELETE, &format!("{} onto every file", call.name));
    }
    judge.write(target, &state.shell);
    for source in sources {
        judge.read(source, &state.shell);
        // What a folder already holds under that name may be a link, or guarded.
        if let Some(name) = std::path::Path::new(source).file_name() {
            judge.write(&format!("{target}/{}", name.to_string_lossy()), &state.shell);
        }
    }
}

pub(super) fn r#move(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    copy(judge, call, state);
    call.operands.iter().for_each(|path| judge.write(path, &state.shell));
    judge.has_moved_files = true;
}

pub(super) fn tee(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    judge.operands(call, state);
    call.operands.iter().for_each(|path| judge.note_redirect(path, &state.shell));
}

/// The word after `-f` and its like is a path.
pub(super) fn test(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for pair in call.operands.windows(2) {
        if lists("-e -f -d -r -w -x -s -L -h -nt -ot -ef", &pair[0]) {
            judge.read(&pair[1], &state.shell);
        }
    }
    // Bash evaluates a subscript in a name or a number, substitutions and all.
    for word in call.operands.iter().filter(|word| word.contains('[') && word.contains(['$', '`']))
    {
        judge.raise(rule::INLINE_CODE, word);
    }
    if call.name == "[["
        && call.operands.iter().any(|word| lists("-v -eq -ne -lt -le -gt -ge", word))
    {
        judge.raise(rule::UNKNOWN_OPTION, call.name);
    }
}

/// Making a script executable is everyday work.
pub(super) fn chmod(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if !call.operands.first().is_some_and(|mode| lists("+x u+x a+x 755 644", mode)) {
        judge.raise(rule::RECONFIGURE, call.name);
    }
    judge.operands(call, state);
}

/// An operand that is no format sets the clock.
pub(super) fn date(judge: &mut Judge<'_>, call: &Call<'_>, _: &mut CallState) {
    call.operands
        .iter()
        .filter(|word| !word.starts_with('+'))
        .for_each(|it| judge.raise(rule::RISKY, it));
}
