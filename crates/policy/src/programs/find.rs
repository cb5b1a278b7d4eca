//! `find` has a language of its own: paths, then tests and actions.

use super::wrappers::{SOME_FILE, filled, fills_in};
use crate::call::CallState;
use crate::judge::{Judge, Stream};
use crate::options::Call;
use crate::rule;
use crate::variables::lists;

const BARE: &str = "( ) ! , -not -a -and -o -or -print -print0 -prune -quit -empty -depth -xdev -mount \
    -executable -readable -writable -true -false -daystart -E -P";
const WITH_TEXT: &str = "-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth \
    -size -mtime -mmin -ctime -cmin -atime -amin -newermt -perm -user -group -links -lname";

pub(super) fn find(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    let mut words = call.operands.iter();
    let mut output = Stream::Names;
    while let Some(word) = words.next() {
        match word.as_str() {
            bare if lists(BARE, bare) => {}
            test if lists(WITH_TEXT, test) => _ = words.next(),
            "-ls" => output = Stream::Piped,
            "-printf" => (_, output) = (words.next(), Stream::Piped),
            "-newer" | "-samefile" => {
                words.next().iter().for_each(|path| judge.read(path, &state.shell))
            }
            "-delete" => judge.raise(rule::DELETE, word),
            "-L" | "-H" | "-follow" => judge.raise(rule::LINKS, word),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let mut command: Vec<String> = Vec::new();
                for word in words.by_ref() {
                    if word == ";"
                        || word == "+" && command.last().is_some_and(|last| last == SOME_FILE)
                    {
                        break;
                    }
                    command.push(filled(judge, word, "{}"));
                }
                fills_in(judge, &command, word == "-exec");
                judge.spawn(&command, state);
                output = Stream::Piped;
            }
            unknown if unknown.starts_with('-') => judge.raise(rule::UNKNOWN_OPTION, unknown),
            path => judge.read(path, &state.shell),
        }
    }
    state.output = output;
}
