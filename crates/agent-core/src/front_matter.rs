//! The block of settings between two `---` lines at the top of a Markdown file.

use serde::de::DeserializeOwned;

/// Front matter that cannot be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It starts and never ends.
    #[error("its front matter never ends. Close it with a line of three hyphens (---).")]
    Unclosed,
    /// It is not the YAML that was expected.
    #[error(
        "its front matter is broken: {0}. Correct that line; a value with a colon needs quotes."
    )]
    Yaml(String),
}

/// The front matter of `text`, if it has any, and the body after it.
pub fn split(text: &str) -> Result<(Option<&str>, &str), Error> {
    let text = text.trim_start_matches('\u{FEFF}');
    let (first, rest) = text.trim_start().split_once('\n').unwrap_or_default();
    if first.trim_end() != "---" {
        return Ok((None, text));
    }
    // A leading horizontal rule is followed by prose, not by `key: value`.
    let opening =
        rest.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    if !opening.is_some_and(|line| line == "---" || is_setting(line)) {
        return Ok((None, text));
    }
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "...") {
            return Ok((Some(&rest[..end]), &rest[end + line.len()..]));
        }
        end += line.len();
    }
    Err(Error::Unclosed)
}

/// The front matter of `text` as a `T`, or the default when there is none, and the body after it.
pub fn parse<T: DeserializeOwned + Default>(text: &str) -> Result<(T, &str), Error> {
    let (yaml, body) = split(text)?;
    // With a line in place of the opening `---`, an error's line number is the file's.
    let value: Option<T> = serde_saphyr::from_str(&format!("\n{}", yaml.unwrap_or_default()))
        .map_err(|error| Error::Yaml(error.without_snippet().to_string()))?;
    Ok((value.unwrap_or_default(), body))
}

fn is_setting(line: &str) -> bool {
    let is_key = |key: &str| key.trim().chars().all(|c| c.is_alphanumeric() || "_-\"'".contains(c));
    line.split_once(':').is_some_and(|(key, _)| is_key(key))
}
