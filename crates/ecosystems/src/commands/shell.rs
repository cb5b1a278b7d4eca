//! Reads a shell script well enough to tell which programs it calls, and writes shell lines.
//! It runs nothing and expands no variable.

use super::folders;
use crate::quote;

/// These words stand before a program without changing which one it is.
const PREFIXES: &[&str] = &["env", "exec", "time", "cross-env", "command", "nice"];
/// These words also stand before a program, and make its call depend on a condition.
const KEYWORDS: &[&str] = &["if", "then", "else", "elif", "do", "while", "!", "{"];

/// One call of a program.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ShellCall {
    /// The folder that it runs in.
    pub(crate) folder: String,
    /// The variables that are set for it.
    pub(crate) variables: Vec<(String, String)>,
    /// The program and its arguments, without their quotes.
    pub(crate) words: Vec<String>,
    /// The call as it was written.
    pub(crate) text: String,
    /// Whether it has no condition, pipe, redirection or substitution.
    pub(crate) is_plain: bool,
}

impl ShellCall {
    pub(crate) fn new(folder: &str, words: Vec<String>) -> Self {
        let text = line(&words);
        Self { folder: folder.to_owned(), variables: Vec::new(), words, text, is_plain: true }
    }

    /// The program's name, without its folder.
    pub(crate) fn program(&self) -> &str {
        self.words.first().map_or("", |path| file_name(path))
    }

    pub(crate) fn arguments(&self) -> Vec<&str> {
        self.words.iter().skip(1).map(String::as_str).collect()
    }

    /// Whether one of the arguments is among `wanted`.
    pub(crate) fn has_any(&self, wanted: &[&str]) -> bool {
        self.words.iter().skip(1).any(|word| wanted.contains(&word.as_str()))
    }

    /// The values of the option with these `names`, written as `--name value` or `--name=value`.
    pub(crate) fn values(&self, names: &[&str]) -> Vec<&str> {
        let value_at = |at: usize| match self.words[at].split_once('=') {
            Some((name, value)) => names.contains(&name).then_some(value),
            None if names.contains(&&*self.words[at]) => self.words.get(at + 1).map(String::as_str),
            None => None,
        };
        (1..self.words.len()).filter_map(value_at).collect()
    }

    /// The call that starts at the word `at`, as a wrapper such as `npx` makes it.
    pub(crate) fn inner(&self, at: usize) -> Self {
        Self::new(&self.folder, self.words.get(at..).unwrap_or_default().to_vec())
    }
}

/// The calls in `script`, which starts in `folder`. `cd` and `export` apply to the calls after them.
pub(crate) fn calls(folder: &str, script: &str) -> Vec<ShellCall> {
    let mut folder = folder.to_owned();
    let mut outer_folders = Vec::new();
    let mut exported = Vec::new();
    let mut found = Vec::new();
    for (text, ending) in split(&script.replace("\\\n", " ")) {
        let mut call = parse(text.trim(), &folder, &exported);
        call.is_plain &= !matches!(ending, '|' | '&');
        match (call.program(), call.words.get(1)) {
            ("", _) => exported = call.variables,
            ("export", _) => exported.extend(call.words.iter().filter_map(|it| assignment(it))),
            ("cd" | "pushd", Some(path)) => {
                folder = folders::enter(&folder, path).unwrap_or(folder)
            }
            _ => found.push(call),
        }
        match ending {
            '(' => outer_folders.push(folder.clone()),
            ')' => folder = outer_folders.pop().unwrap_or(folder),
            _ => {}
        }
    }
    found
}

/// Cuts `script` into simple commands. Each comes with the character that ended it, where `;`
/// also stands for `&&` and for the end of a line.
fn split(script: &str) -> Vec<(String, char)> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    // What ends each quotation and substitution that we are inside.
    let mut closers = Vec::new();
    let mut characters = script.chars().peekable();
    while let Some(character) = characters.next() {
        let closer = closers.last().copied();
        match character {
            _ if closer == Some(character) => _ = closers.pop(),
            _ if closer == Some('\'') => {}
            '\\' => {
                piece.push(character);
                piece.extend(characters.next());
                continue;
            }
            '(' if piece.ends_with('$') => closers.push(')'),
            _ if closer == Some('"') => {}
            '\'' | '"' | '`' => closers.push(character),
            _ if closer.is_some() => {}
            '#' if piece.is_empty() || piece.ends_with([' ', '\t']) => {
                while characters.next_if(|next| *next != '\n').is_some() {}
                continue;
            }
            '&' if piece.ends_with('>') => {}
            '&' | '|' | ';' | '\n' | '(' | ')' => {
                let is_doubled =
                    "&|".contains(character) && characters.next_if_eq(&character).is_some();
                let is_sequence = character == '\n' || character == '&' && is_doubled;
                pieces
                    .push((std::mem::take(&mut piece), if is_sequence { ';' } else { character }));
                continue;
            }
            _ => {}
        }
        piece.push(character);
    }
    pieces.push((piece, ';'));
    pieces
}

fn parse(text: &str, folder: &str, exported: &[(String, String)]) -> ShellCall {
    let mut call = ShellCall {
        folder: folder.to_owned(),
        variables: exported.to_vec(),
        words: Vec::new(),
        text: text.to_owned(),
        is_plain: !text.contains(['$', '`', '>', '<']),
    };
    for word in shlex::split(text).unwrap_or_default() {
        if !call.words.is_empty() {
            call.words.push(word);
        } else if let Some(variable) = assignment(&word) {
            call.variables.push(variable);
        } else if KEYWORDS.contains(&&*word) {
            call.is_plain = false;
        } else if !PREFIXES.contains(&&*word) {
            call.words.push(word);
        }
    }
    call
}

/// The name and value in a word such as `TZ=UTC`.
pub(crate) fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    is_variable_name(name).then(|| (name.to_owned(), value.to_owned()))
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `text` as one argument, in quotes only if it needs them.
pub(crate) fn word(text: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-./:=,@+".contains(c);
    if !text.is_empty() && text.chars().all(is_safe) { text.to_owned() } else { quote(text) }
}

/// `words` as a line, in which each stays one argument.
pub(crate) fn line(words: &[impl AsRef<str>]) -> String {
    let quoted: Vec<String> = words.iter().map(|it| word(it.as_ref())).collect();
    quoted.join(" ")
}

/// The line that runs `command` in `folder`.
pub fn within(folder: &str, command: &str) -> String {
    match folder.trim_end_matches('/') {
        "" => command.to_owned(),
        folder => format!("cd {} && {command}", quote(&format!("./{folder}"))),
    }
}
