//! Hides conditional compilation from a parser, which expects it only between whole declarations.
//! The skeleton is cut from the source, so it still shows what the parser did not see.

use std::{borrow::Cow, iter};

#[derive(Clone, Copy, PartialEq)]
enum Directive {
    If,
    Else,
    End,
}

/// Blanks `#if`, `#else` and `#endif`. Also blanks each later branch that opens or closes a bracket
/// which the first branch already has.
pub(super) fn all_branches(source: &str) -> Cow<'_, str> {
    blank(source, |branch| {
        let count = |brackets: [u8; 2]| branch.iter().filter(|it| brackets.contains(it)).count();
        count(*b"({") != count(*b")}")
    })
}

/// Blanks the directives and all but the first branch of each.
pub(super) fn first_branches(source: &str) -> Cow<'_, str> {
    blank(source, |_| true)
}

fn blank(source: &str, hides_later_branch: fn(&[u8]) -> bool) -> Cow<'_, str> {
    /// Deeper branches are left alone, which keeps the work in proportion to the source.
    const MAX_DEPTH: usize = 16;

    let mut text = source.as_bytes().to_vec();
    // For each open `#if`, where its current branch starts, unless that is the first.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut end = 0;
    for line in logical_lines(source) {
        let start = end;
        end += line.len();
        let Some(directive) = directive(line) else { continue };
        // A comment that starts here may end on another line.
        erase(&mut text[start..start + line.find("/*").unwrap_or(line.len())]);
        if directive != Directive::If
            && let Some(Some(branch)) = open.pop()
            && open.len() < MAX_DEPTH
            && hides_later_branch(&text[branch..start])
        {
            erase(&mut text[branch..start]);
        }
        match directive {
            Directive::If => open.push(None),
            Directive::Else => open.push(Some(end)),
            Directive::End => {}
        }
    }
    String::from_utf8(text).map_or(source.into(), Cow::Owned)
}

/// Lines, with those that a backslash joins taken as one.
pub(super) fn logical_lines(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let mut ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let end = ends.find(|&end| !text[..end].ends_with("\\\n")).unwrap_or(text.len());
        let (line, rest) = text.split_at(end);
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

pub(super) fn erase(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

fn directive(line: &str) -> Option<Directive> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    match rest.split(|c: char| !c.is_ascii_alphabetic()).next()? {
        "if" | "ifdef" | "ifndef" => Some(Directive::If),
        "else" | "elif" | "elifdef" | "elifndef" | "elseif" => Some(Directive::Else),
        "endif" => Some(Directive::End),
        _ => None,
    }
}
