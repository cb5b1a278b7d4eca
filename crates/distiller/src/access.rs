//! The types with which each language says which declarations are public.
#![allow(dead_code, reason = "a build with fewer languages asks fewer questions")]

use crate::grammar::Role;

/// What may follow a modifier in parentheses, and makes it another: `pub(crate)`, `private(set)`.
const RESTRICTIONS: &[&str] = &["crate", "in", "self", "set", "super"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// Code in another package can use it.
    Public,
    /// Hidden, with all its members.
    Private,
    /// No part of the API, though its members may be.
    Transparent,
}

impl Access {
    pub(crate) fn public_if(is_public: bool) -> Self {
        if is_public { Self::Public } else { Self::Private }
    }
}

/// A declaration without its body and members.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) role: Role,
    /// Empty if it has none.
    pub(crate) name: &'a str,
    pub(crate) tokens: &'a [&'a str],
    pub(crate) parent: Option<&'a Header<'a>>,
    /// The last [`Role::Section`] above it in its parent.
    pub(crate) section: Option<&'a str>,
    /// Whether a [`Role::Clause`] of the file, such as `export { a }`, names it.
    pub(crate) is_listed: bool,
}

impl Header<'_> {
    /// Whether `keyword` stands before the name, outside any brackets.
    pub(crate) fn says(&self, keyword: &str) -> bool {
        let mut depth = 0;
        for (index, &token) in self.tokens.iter().enumerate() {
            match (token, &self.tokens[index + 1..]) {
                ("(" | "[" | "{", _) => depth += 1,
                (")" | "]" | "}", _) => depth -= 1,
                _ if depth > 0 => {}
                (_, ["(", next, ..]) if RESTRICTIONS.contains(next) && token != self.name => {}
                _ if token == keyword => return true,
                _ if token == self.name => break,
                _ => {}
            }
        }
        false
    }

    pub(crate) fn says_any(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.says(keyword))
    }

    /// Whether the parent says one of `keywords`.
    pub(crate) fn is_in(&self, keywords: &[&str]) -> bool {
        self.parent.is_some_and(|parent| parent.says_any(keywords))
    }
}
