//! Quotes, escapes and `$`.

use super::cursor::{Cursor, Parsed, is_boundary};
use super::{Fault, Unit, Word, is_name, is_name_char};
use crate::rule;

impl Cursor<'_> {
    pub(super) fn word(&mut self) -> Parsed<Word> {
        let start = self.rest;
        let mut units = Vec::new();
        while self.peek().is_some_and(|c| !is_boundary(c)) {
            self.unit(&mut units)?;
        }
        Ok(Word { raw: start[..start.len() - self.rest.len()].to_owned(), units })
    }

    /// The inside of double quotes, or with no `closer` the text of a here-document.
    pub(super) fn quoted(&mut self, closer: Option<char>, units: &mut Vec<Unit>) -> Parsed<()> {
        while self.peek() != closer {
            match self.peek() {
                None => return self.fail(rule::MALFORMED),
                Some('$' | '`') => self.expansion(true, units)?,
                Some(_) if self.eat("\\\n") => {}
                Some(c) => {
                    let escapes = |next: char| "$`\\".contains(next) || Some(next) == closer;
                    if c == '\\' && self.rest[1..].starts_with(escapes) {
                        self.take();
                    }
                    units.extend(self.take().map(Unit::Quoted));
                }
            }
        }
        self.take();
        Ok(())
    }

    fn unit(&mut self, units: &mut Vec<Unit>) -> Parsed<()> {
        if self.eat("\\\n") {
        } else if self.eat("\\") {
            units.push(Unit::Quoted(self.take().unwrap_or('\\')));
        } else if self.eat("'") {
            units.push(Unit::Quote);
            units.extend(self.take_while(|c| c != '\'').chars().map(Unit::Quoted));
            self.take().map_or_else(|| self.fail(rule::MALFORMED), |_| Ok(()))?;
        } else if self.eat("\"") || self.eat("$\"") {
            units.push(Unit::Quote);
            self.quoted(Some('"'), units)?;
        } else if self.eat("$'") {
            units.push(Unit::Quote);
            while !self.eat("'") {
                units.push(Unit::Quoted(self.ansi_character()?));
            }
        } else if self.rest.starts_with(['$', '`']) {
            self.expansion(false, units)?;
        } else {
            units.extend(self.take().map(Unit::Bare));
        }
        Ok(())
    }

    fn expansion(&mut self, quoted: bool, units: &mut Vec<Unit>) -> Parsed<()> {
        if quoted && let Some(text) = self.quoted_cat() {
            if cfg!(target_os = "macos") && confuses_bash_3(&text) {
                return Err(Fault(rule::MALFORMED, text));
            }
            units.extend(text.chars().map(Unit::Quoted));
            return Ok(());
        }
        // The number of processors is as harmless as any other number.
        if self.eat("$(nproc)") {
            units.push(Unit::Quoted('2'));
            return Ok(());
        }
        let start = self.rest;
        let substitution = || Cursor::new(start).fail(rule::SUBSTITUTION);
        if !self.eat("$") {
            return substitution();
        }
        while self.eat("\\\n") {}
        let name = match self.peek() {
            Some('(') if !self.rest.starts_with("((") => return substitution(),
            // Since bash 5.3, `${ command; }` is a substitution.
            Some('{') if self.rest[1..].starts_with([' ', '\t', '\n', '|']) => {
                return substitution();
            }
            Some(opener @ ('{' | '(' | '[')) => {
                self.nested(|cursor| cursor.bracketed(opener, quoted))?
            }
            Some(c) if c.is_ascii_digit() || "?$!#@*-".contains(c) => {
                self.take().into_iter().collect()
            }
            Some(c) if is_name_char(c) => self.name(),
            Some('\'' | '"') if !quoted => return self.fail(rule::MALFORMED),
            _ => {
                units.push(if quoted { Unit::Quoted('$') } else { Unit::Bare('$') });
                return Ok(());
            }
        };
        units.push(Unit::Variable { name: name.into(), quoted });
        Ok(())
    }

    fn name(&mut self) -> String {
        let mut name = self.take_while(is_name_char).to_owned();
        while self.eat("\\\n") {
            name += self.take_while(is_name_char);
        }
        name
    }

    /// The name in `${NAME}`. Anything more is searched for substitutions, and is no name.
    fn bracketed(&mut self, opener: char, quoted: bool) -> Parsed<String> {
        let closer = match opener {
            '{' => '}',
            '[' => ']',
            _ => ')',
        };
        let start = self.rest;
        let mut open = 0;
        let mut ignored = Vec::new();
        loop {
            match self.peek() {
                None => return self.fail(rule::MALFORMED),
                Some('<' | '>') if self.rest[1..].starts_with('(') => {
                    return self.fail(rule::SUBSTITUTION);
                }
                Some(c) if c == opener || c == closer || c == '\'' && quoted => {
                    open += i32::from(c == opener) - i32::from(c == closer);
                    self.take();
                }
                Some(_) => self.unit(&mut ignored)?,
            }
            if open == 0 {
                let whole = &start[..start.len() - self.rest.len()];
                let inside = &whole[1..whole.len() - 1];
                let is_plain = opener == '{' && (is_name(inside) || inside == "PIPESTATUS[0]");
                return Ok(if is_plain { inside } else { whole }.to_owned());
            }
        }
    }

    /// One character of `$'…'`.
    fn ansi_character(&mut self) -> Parsed<char> {
        let decoded = match self.take() {
            Some('\\') if self.eat("x") => self.code(16, 2),
            Some('\\') if self.rest.starts_with(|c: char| c.is_digit(8)) => self.code(8, 3),
            Some('\\') => {
                self.take().and_then(|c| "\n\t\r\x1b\\'\"".chars().nth("ntre\\'\"".find(c)?))
            }
            other => other,
        };
        decoded.map_or_else(|| self.fail(rule::MALFORMED), Ok)
    }

    fn code(&mut self, radix: u32, most: usize) -> Option<char> {
        let length = self.rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        u8::from_str_radix(digits, radix)
            .ok()
            .filter(|code| (1..128).contains(code))
            .map(char::from)
    }
}

/// The bash that macOS ships looks for the end of `$(` inside the here-document too.
fn confuses_bash_3(text: &str) -> bool {
    let closes_too_much = text.chars().try_fold(0_usize, |open, c| match c {
        '(' => Some(open + 1),
        ')' => open.checked_sub(1),
        _ => Some(open),
    }) != Some(0);
    closes_too_much || ['\'', '"', '`'].iter().any(|&quote| text.matches(quote).count() % 2 == 1)
}
