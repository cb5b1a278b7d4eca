//! Judges the small programs that sed, awk and jq take. One that only prints or edits is harmless.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;
use crate::table::Role;

pub(super) fn sed(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    judge_programs(judge, call, |script| only_edits(script).is_some());
    let drops_all = call.has("-n --quiet")
        || call.operands.first().is_some_and(|it| matches!(it.as_str(), "d" | "1,$d"));
    if drops_all && call.has("-i --in-place") {
        judge.raise(rule::DELETE, "sed -i");
    }
    for (_, file) in call.roles().filter(|(role, _)| *role != Role::Pattern) {
        judge.argument(
            if call.has("-i --in-place") { Role::Write } else { Role::Read },
            file,
            state,
        );
    }
}

pub(super) fn awk(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    judge_programs(judge, call, |program| {
        let redirects = program.split_once("print").is_some_and(|(_, rest)| rest.contains('>'));
        let reaches_out = ["system", "getline", "ENVIRON", "ARGV", "SYMTAB", "@", "|", "\\\n"];
        !redirects && !reaches_out.iter().any(|word| program.replace("||", "").contains(word))
    });
    judge.operands(call, state);
}

pub(super) fn jq(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    judge_programs(judge, call, only_filters);
    judge.operands(call, state);
}

/// Whether a jq filter reads neither the environment nor another file.
pub(super) fn only_filters(filter: &str) -> bool {
    let mut words = filter.split(|c: char| !c.is_alphanumeric() && !"._\"".contains(c));
    !words.any(|word| {
        matches!(word.split(['.', '"']).next(), Some("env" | "ENV" | "import" | "include"))
    })
}

fn judge_programs(judge: &mut Judge<'_>, call: &Call<'_>, is_harmless: impl Fn(&str) -> bool) {
    let options =
        call.options.iter().filter(|it| it.role == Role::Pattern).filter_map(|it| it.value);
    // `jq --arg name value FILTER` has its filter among the later operands.
    let operands =
        call.roles().filter(|(role, _)| *role == Role::Pattern || call.has("--arg --argjson"));
    for program in options.chain(operands.map(|(_, program)| program.as_str())) {
        if !is_harmless(program) {
            judge.raise(rule::INLINE_CODE, program);
        }
    }
}

/// `Some` if the sed script has only addresses and commands that run nothing and open no file.
fn only_edits(script: &str) -> Option<()> {
    let mut rest = script.chars().peekable();
    while let Some(c) = rest.next() {
        match c {
            '/' => skip_past('/', true, &mut rest)?,
            's' | 'y' => {
                let delimiter = rest.next().filter(|c| !"\\\n[".contains(*c))?;
                skip_past(delimiter, c == 's', &mut rest)?;
                skip_past(delimiter, false, &mut rest)?;
                while rest.next_if(|flag| "gpiIm".contains(*flag)).is_some() {}
            }
            _ if c.is_ascii_digit() || "$,~+!;{} \npdqQ=nNPDhHgGxI".contains(c) => {}
            _ => return None,
        }
    }
    Some(())
}

fn skip_past(delimiter: char, is_regex: bool, rest: &mut impl Iterator<Item = char>) -> Option<()> {
    let mut in_class = false;
    loop {
        match rest.next()? {
            // Versions of sed disagree on whether this ends the pattern.
            c if c == delimiter && in_class => return None,
            c if c == delimiter => return Some(()),
            '\\' => _ = rest.next(),
            c @ ('[' | ']') => in_class = is_regex && c == '[',
            _ => {}
        }
    }
}
