//! Checks the values that a CI system gives, before any of them can reach git.

use pitcrew_agent_core::text::{clip, one_line};

use crate::error::Error;

const MAX_QUOTED_CHARS: usize = 60;
/// The lengths of a SHA-1 and a SHA-256 in hexadecimal.
const COMMIT_LENGTHS: [usize; 2] = [40, 64];

/// The environment of a job. An empty variable counts as unset.
pub(super) struct Variables<'a>(pub(super) &'a dyn Fn(&str) -> Option<String>);

impl Variables<'_> {
    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.0(name).filter(|value| !value.is_empty())
    }

    pub(super) fn commit(&self, name: &str) -> Result<Option<String>, Error> {
        commit(name, self.text(name).as_deref())
    }

    pub(super) fn branch(&self, name: &str) -> Result<Option<String>, Error> {
        branch(name, self.text(name).as_deref())
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<u64>, Error> {
        let parse = |value: String| value.parse().map_err(|_| invalid(name, &value, "a number"));
        self.text(name).map(parse).transpose()
    }
}

/// The id of a commit. One of only zeros is how CI systems say that there is none.
pub(super) fn commit(name: &str, value: Option<&str>) -> Result<Option<String>, Error> {
    let Some(value) = value.filter(|it| it.bytes().any(|byte| byte != b'0')) else {
        return Ok(None);
    };
    if !COMMIT_LENGTHS.contains(&value.len()) || !value.bytes().all(|it| it.is_ascii_hexdigit()) {
        return Err(invalid(name, value, "the full id of a commit"));
    }
    Ok(Some(value.to_ascii_lowercase()))
}

/// The short name of a branch, which git cannot take for an option, a range or a refspec.
pub(super) fn branch(name: &str, value: Option<&str>) -> Result<Option<String>, Error> {
    let Some(value) = value.filter(|it| !it.is_empty()) else { return Ok(None) };
    let short = value.strip_prefix("refs/heads/").unwrap_or(value);
    let is_barred = |c: char| c.is_ascii_control() || " ~^:?*[\\".contains(c);
    if short.starts_with('-') || short.contains(is_barred) || short.contains("..") {
        return Err(invalid(name, value, "the name of a branch"));
    }
    Ok(Some(short.to_owned()))
}

fn invalid(name: &str, value: &str, expected: &'static str) -> Error {
    // No job exists yet that could make this message safe for its log.
    let value = clip(&one_line(value), MAX_QUOTED_CHARS).replace('[', " [");
    Error::Value { name: name.to_owned(), value, expected }
}
