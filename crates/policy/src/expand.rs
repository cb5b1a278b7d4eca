//! From a word as it was typed to the arguments that a program gets, in bash's order: braces, the
//! tilde, variables, splitting, globs.

use crate::judge::{Judge, Shell};
use crate::rule;
use crate::syntax::{Unit, Word};

/// Stands in for a value that cannot be known, so that the rest of its word is still judged.
const UNKNOWN: &str = "\u{FFFD}";
const NUMBERS: &[&str] = &["?", "$", "!", "#", "RANDOM", "SECONDS", "PIPESTATUS[0]"];
const MAX_BRACE_WORDS: usize = 1000;
const MAX_TILDE_NAMES: usize = 32;

/// A `~name` after an option. Bash makes it a home folder if there is such a user, and otherwise
/// leaves it. Either is harmless only if the option takes plain text, as `rspec --tag` does.
pub(crate) struct TildeName {
    pub(crate) word: String,
    /// Whether an option has taken it as plain text.
    pub(crate) is_text: bool,
}

impl Judge<'_> {
    /// The arguments of a command. A `~name` that may be an option's value stays as it is written.
    pub(crate) fn expand_command(
        &mut self,
        words: &[Word],
        shell: &Shell,
    ) -> (Vec<String>, Vec<TildeName>) {
        let mut arguments: Vec<String> = Vec::new();
        let mut names = Vec::new();
        for word in words {
            let follows_option = arguments.last().is_some_and(|it| it.starts_with('-'));
            match tilde_name(&word.raw, follows_option).filter(|_| names.len() < MAX_TILDE_NAMES) {
                Some(name) => {
                    names.push(TildeName { word: name.to_owned(), is_text: false });
                    arguments.push(word.raw.clone());
                }
                None => arguments.extend(self.expand(word, shell)),
            }
        }
        (arguments, names)
    }

    /// Records that an option took `value` as plain text.
    pub(crate) fn note_text(&mut self, value: &str) {
        if let Some(name) = self.tilde_names.iter_mut().find(|it| !it.is_text && it.word == value) {
            name.is_text = true;
        }
    }

    pub(crate) fn expand(&mut self, word: &Word, shell: &Shell) -> Vec<String> {
        if is_for_windows(&word.raw) {
            self.raise(rule::MALFORMED, &word.raw);
        }
        let mut arguments = Vec::new();
        for units in self.braces(&word.units) {
            let units = self.substitute(&units, shell);
            let fields = units.split(|unit| matches!(unit, Unit::Bare(' ' | '\t' | '\n')));
            for field in fields.filter(|field| !field.is_empty()) {
                let matches = self.glob(field, shell);
                arguments
                    .extend(matches.is_empty().then(|| text(field)).into_iter().chain(matches));
            }
        }
        arguments
    }

    /// The value of an assignment or a here-document, which is neither split nor matched.
    pub(crate) fn value(&mut self, units: &[Unit], shell: &Shell) -> String {
        text(&self.substitute(units, shell))
    }

    fn substitute(&mut self, units: &[Unit], shell: &Shell) -> Vec<Unit> {
        let mut result = Vec::with_capacity(units.len());
        let mut rest = units;
        while let Some((unit, after)) = rest.split_first() {
            // After `=`, bash expands a tilde in what looks like an assignment, and many tools do in options.
            let opens = result.is_empty() || result.last() == Some(&Unit::Bare('='));
            let user = || after.iter().take_while(|unit| **unit != Unit::Bare('/'));
            rest = after;
            match unit {
                Unit::Bare('~')
                    if opens
                        && self.spend(user().count())
                        && user().all(|unit| matches!(unit, Unit::Bare(_))) =>
                {
                    // `~name` is some other folder that is no more the sandbox than this one.
                    result.extend(self.home().to_string_lossy().chars().map(Unit::Quoted));
                    if user().next().is_some() {
                        self.raise(rule::UNKNOWN_VALUE, "~name");
                    }
                }
                Unit::Variable { name, quoted } => {
                    let value = self.variable(name, shell);
                    if self.spend(value.len()) {
                        result.extend(value.chars().map(if *quoted {
                            Unit::Quoted
                        } else {
                            Unit::Bare
                        }));
                    }
                }
                _ => result.push(unit.clone()),
            }
        }
        result
    }

    fn variable(&mut self, name: &str, shell: &Shell) -> String {
        match (name, shell.variables.get(name)) {
            (_, Some(value)) => value.clone(),
            ("HOME", _) => self.home().to_string_lossy().into_owned(),
            ("PWD", _) => shell.folder.to_string_lossy().into_owned(),
            _ if NUMBERS.contains(&name) => "0".to_owned(),
            _ => {
                self.raise(rule::UNKNOWN_VALUE, &format!("${name}"));
                UNKNOWN.to_owned()
            }
        }
    }

    fn braces(&mut self, units: &[Unit]) -> Vec<Vec<Unit>> {
        let mut pending = vec![units.to_vec()];
        let mut done = Vec::new();
        while let Some(word) = pending.pop().filter(|word| self.spend(word.len())) {
            let Some((start, end, choices)) = first_brace(&word) else {
                done.push(word);
                continue;
            };
            for choice in choices.iter().rev() {
                if done.len() + pending.len() >= MAX_BRACE_WORDS || !self.spend(word.len()) {
                    self.raise(rule::TOO_LARGE, &text(units));
                    return Vec::new();
                }
                pending.push([&word[..start], choice, &word[end + 1..]].concat());
            }
        }
        done
    }
}

/// The `~live` of `--tag ~live` or `--tag=~live`. To bash, `~+`, `~-` and `~1` are always folders.
fn tilde_name(raw: &str, follows_option: bool) -> Option<&str> {
    let is_plain = |it: &str| it.chars().all(|c| c.is_ascii_alphanumeric() || "_-:@".contains(c));
    let value = match raw.split_once('=') {
        Some((option, value)) if option.starts_with("--") && is_plain(option) => value,
        None if follows_option => raw,
        _ => return None,
    };
    let name = value.strip_prefix('~')?;
    let opens_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || "_@".contains(c));
    (opens_name && is_plain(name)).then_some(value)
}

/// Where the leftmost `{a,b}` or `{1..3}` opens and closes, and what it stands for.
fn first_brace(word: &[Unit]) -> Option<(usize, usize, Vec<Vec<Unit>>)> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (index, unit) in word.iter().enumerate() {
        match (unit, open.last_mut()) {
            (Unit::Bare('{'), _) => open.push(vec![index]),
            (Unit::Bare(','), Some(marks)) => marks.push(index),
            (Unit::Bare('}'), Some(marks)) => {
                marks.push(index);
                let expands = |marks: &Vec<usize>| {
                    marks.len() > 2 || range(&word[marks[0] + 1..index]).is_some()
                };
                let is_first =
                    |marks: &Vec<usize>| first.as_ref().is_none_or(|first| marks[0] < first[0]);
                first = open.pop().filter(|marks| is_first(marks) && expands(marks)).or(first);
            }
            _ => {}
        }
    }
    let marks = first?;
    let choices = match marks[..] {
        [start, end] => {
            range(&word[start + 1..end])?.map(|it| it.chars().map(Unit::Bare).collect()).collect()
        }
        _ => marks.windows(2).map(|pair| word[pair[0] + 1..pair[1]].to_vec()).collect(),
    };
    Some((marks[0], *marks.last()?, choices))
}

fn range(inside: &[Unit]) -> Option<impl Iterator<Item = String> + use<>> {
    let is_plain = inside.len() < 40 && inside.iter().all(|unit| matches!(unit, Unit::Bare(_)));
    let inside = is_plain.then(|| text(inside))?;
    let (from, to) = inside.split_once("..")?;
    let (to, stride) = to.split_once("..").unwrap_or((to, "1"));
    let letter =
        |end: &str| end.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|c| c as i64);
    let number = |end: &str| end.parse::<i32>().ok().map(i64::from);
    let letters = letter(from).zip(letter(to));
    let (first, last) = letters.or_else(|| number(from).zip(number(to)))?;
    let stride = number(stride)?.abs().max(1);
    let is_padded = [from, to].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if is_padded { from.len().max(to.len()) } else { 0 };

    let steps = (0..=(last - first).abs() / stride).take(MAX_BRACE_WORDS + 1);
    Some(steps.map(move |step| match first + step * stride * (last - first).signum() {
        code if letters.is_some() => char::from(code as u8).to_string(),
        number => format!("{number:0width$}"),
    }))
}

pub(crate) fn text(units: &[Unit]) -> String {
    let character = |unit: &Unit| match unit {
        Unit::Bare(c) | Unit::Quoted(c) => Some(*c),
        _ => None,
    };
    units.iter().filter_map(character).collect()
}

/// `C:\x`, `..\x` and `%NAME%` mean one thing to bash and another to the shell they were written for.
fn is_for_windows(raw: &str) -> bool {
    let raw = raw.trim_start_matches(['"', '\'']);
    let has_drive = matches!(
        raw.as_bytes(),
        [b'A'..=b'Z', b':', b'\\' | b'/', ..] | [b'c'..=b'e', b':', b'\\', ..]
    );
    let variable =
        raw.strip_prefix('%').and_then(|rest| rest.split_once('%')).map(|(name, _)| name);
    let has_variable =
        variable.is_some_and(|name| name.len() > 3 && name.bytes().all(|b| b.is_ascii_uppercase()));
    has_drive || has_variable || raw.starts_with("..\\") || raw.starts_with("~\\")
}
