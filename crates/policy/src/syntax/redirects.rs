//! Redirects and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::{Cursor, Parsed};
use super::{Fault, Redirect, Unit, Word};
use crate::rule;

/// Each operator comes before those that it starts with, so that the longest one matches.
const OPERATORS: &[&str] =
    &["<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">|", ">&", "&>", "<", ">"];

/// A here-document's text comes after the rest of its line, so it is filled in late.
pub(super) type Text = Rc<OnceCell<Word>>;

pub(super) struct HereDocument {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    text: Text,
}

impl Cursor<'_> {
    pub(super) fn redirects(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<()> {
        while let Some(operator) = self.operator() {
            let Some(target) = self.next_word()? else { return self.fail(rule::MALFORMED) };
            let is_descriptor = target.raw == "-" || target.raw.bytes().all(|b| b.is_ascii_digit());
            redirects.push(match operator {
                ">&" | "<&" if is_descriptor => continue,
                "<" | "<&" => Redirect::Read(target),
                "<<<" => Redirect::Text(Rc::new(target.into())),
                "<<" | "<<-" => Redirect::Text(self.announce(&target, operator == "<<-")?),
                _ => Redirect::Write { target, truncates: !operator.ends_with(">>") },
            });
        }
        Ok(())
    }

    fn operator(&mut self) -> Option<&'static str> {
        self.skip_blanks();
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let has_descriptor = rest.len() < self.rest.len();
        let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator))?;
        if rest[1..].starts_with('(') || has_descriptor && operator.starts_with('&') {
            return None;
        }
        self.rest = &rest[operator.len()..];
        Some(operator)
    }

    fn announce(&mut self, delimiter: &Word, strips_tabs: bool) -> Parsed<Text> {
        let is_quoted = delimiter.raw.contains(['\'', '"', '\\']);
        let plain = delimiter.literal().filter(|_| !delimiter.raw.contains(['$', '\n']));
        let delimiter = plain.ok_or_else(|| Fault(rule::MALFORMED, delimiter.raw.clone()))?;
        let text = Text::default();
        self.pending.push(HereDocument { delimiter, is_quoted, strips_tabs, text: text.clone() });
        Ok(text)
    }

    pub(super) fn here_documents(&mut self) -> Parsed<()> {
        for document in std::mem::take(&mut self.pending) {
            let raw = self.lines_until(&document)?;
            let mut units = Vec::new();
            match document.is_quoted {
                true => units.extend(raw.chars().map(Unit::Quoted)),
                false => Cursor::new(&raw).quoted(None, &mut units)?,
            }
            document.text.get_or_init(|| Word { raw, units });
        }
        Ok(())
    }

    fn lines_until(&mut self, document: &HereDocument) -> Parsed<String> {
        let mut text = String::new();
        let mut line = String::new();
        while let Some(part) = self.take_line() {
            line += if document.strips_tabs && line.is_empty() {
                part.trim_start_matches('\t')
            } else {
                part
            };
            let backslashes = part.len() - part.trim_end_matches('\\').len();
            if !document.is_quoted && backslashes % 2 == 1 {
                line.pop();
            } else if line == document.delimiter {
                return Ok(text);
            } else {
                text.extend(line.drain(..).chain(['\n']));
            }
        }
        Err(Fault(rule::MALFORMED, format!("<<{}", document.delimiter)))
    }

    /// The text of `$(cat <<'EOF' … EOF)`, which is the one substitution that runs nothing else.
    pub(super) fn quoted_cat(&mut self) -> Option<String> {
        let mut ahead = Cursor::new(self.rest.strip_prefix("$(")?.trim_start_matches([' ', '\n']));
        let opening =
            ahead.take_line()?.strip_prefix("cat")?.trim_start_matches(' ').strip_prefix("<<")?;
        let (opening, strips_tabs) =
            opening.strip_prefix('-').map_or((opening, false), |rest| (rest, true));
        let opening = opening.trim_matches(' ');
        let unquote = |quote: char| opening.strip_prefix(quote)?.strip_suffix(quote);
        let delimiter =
            unquote('\'').or_else(|| unquote('"')).filter(|it| super::is_name(it))?.to_owned();

        let document =
            HereDocument { delimiter, is_quoted: true, strips_tabs, text: Text::default() };
        let text = ahead.lines_until(&document).ok()?;
        // Inside `$(`, bash also ends the document at a line such as `EOF)`.
        let ends_early =
            |line: &str| line.trim_start().starts_with(&document.delimiter) && line.contains(')');
        let rest = ahead.rest.trim_start_matches([' ', '\t', '\n']).strip_prefix(')')?;
        (!text.lines().any(ends_early)).then(|| {
            self.rest = rest;
            text.trim_end_matches('\n').to_owned()
        })
    }
}
