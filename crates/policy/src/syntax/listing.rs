//! Lists the commands of a line, for callers that look for something in it and judge nothing.

use super::cursor::{Cursor, Parsed, is_boundary};
use super::{MAX_BYTES, Word};

/// Words of the grammar that may stand before a command's name.
const KEYWORDS: &[&str] =
    &["!", "{", "}", "do", "done", "elif", "else", "fi", "if", "then", "time", "until", "while"];
/// Each fault has part of the line read again, so a line may have only this many.
const MAX_FAULTS: usize = 64;
/// How deep a script may lie inside others, as in `bash -c "sh -c '…'"`.
const MAX_SCRIPT_DEPTH: usize = 4;

/// The words of each simple command in `line`, without quotes, redirects and here-documents.
///
/// Commands in a substitution, or in a script that is given to `-c` or `eval`, are listed too. A
/// word with a variable stays as it was typed, and a word that cannot be read is left out. So this
/// is for finding things only: it takes a [`Policy`](crate::Policy) to judge a line.
///
/// ```
/// let commands = pitcrew_policy::simple_commands("cd 'my shop' && npm test 2>&1");
/// assert_eq!(commands, [["cd", "my shop"], ["npm", "test"]]);
/// ```
pub fn simple_commands(line: &str) -> Vec<Vec<String>> {
    list(&line[..line.floor_char_boundary(MAX_BYTES)], 0)
}

fn list(line: &str, depth: usize) -> Vec<Vec<String>> {
    let mut commands = split(line);
    if depth < MAX_SCRIPT_DEPTH {
        let scripts = commands.iter().flat_map(|words| scripts_in(words));
        let inner: Vec<_> = scripts.flat_map(|script| list(script, depth + 1)).collect();
        commands.extend(inner);
    }
    commands
}

/// The words that may be scripts: those with several words in them, after `eval` or an option such as `-ce`.
fn scripts_in(words: &[String]) -> impl Iterator<Item = &String> {
    let takes_script = |word: &String| {
        word == "eval" || word.starts_with('-') && !word.starts_with("--") && word.contains('c')
    };
    words
        .iter()
        .skip_while(move |word| !takes_script(word))
        .filter(|word| word.contains(is_boundary))
}

fn split(line: &str) -> Vec<Vec<String>> {
    let mut cursor = Cursor::new(line);
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut faults = 0;
    while !cursor.rest.is_empty() && faults < MAX_FAULTS {
        cursor.skip_blanks();
        let start = cursor.rest;
        match next(&mut cursor) {
            Ok(Some(word)) if words.is_empty() && KEYWORDS.contains(&word.raw.as_str()) => {}
            Ok(Some(word)) => words.push(word.literal().unwrap_or(word.raw)),
            Ok(None) => commands.push(std::mem::take(&mut words)),
            Err(_) => {
                faults += 1;
                cursor = Cursor::new(start);
                cursor.take();
                cursor.take_while(|c| !is_boundary(c));
            }
        }
    }
    commands.push(words);
    commands.retain(|words| !words.is_empty());
    commands
}

/// Reads the next word. At the end of a command it passes the operator or line break instead.
fn next(cursor: &mut Cursor<'_>) -> Parsed<Option<Word>> {
    cursor.redirects(&mut Vec::new())?;
    let word = cursor.next_word()?;
    match (&word, cursor.peek()) {
        (Some(_), _) => {}
        (None, Some('\n')) => cursor.skip_lines()?,
        (None, _) => drop(cursor.take()),
    }
    Ok(word)
}

#[cfg(test)]
mod tests {
    use super::simple_commands;

    #[test]
    fn commands_are_found_wherever_they_stand() {
        for (line, wanted) in [
            ("ls; cd a || (git status &)", "ls / cd a / git status"),
            ("echo 'a; rm b' > out # ; rm c", "echo a; rm b"),
            ("cat <<EOF\nrm a\nEOF\nls", "cat / ls"),
            ("if cd $HOME; then make; fi", "cd $HOME / make"),
            ("echo \"$(date)\" && cd a && echo \"$(id)\"", "echo / date / cd a / echo / id"),
            ("bash -lc 'cd a && git push'", "bash -lc cd a && git push / cd a / git push"),
            ("sh -ce -- 'cd a'", "sh -ce -- cd a / cd a"),
            ("echo 'open; cd a", "echo / cd a"),
        ] {
            let commands: Vec<_> = simple_commands(line).iter().map(|it| it.join(" ")).collect();
            assert_eq!(commands.join(" / "), wanted, "{line}");
        }
    }
}
