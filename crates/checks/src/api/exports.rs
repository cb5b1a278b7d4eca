//! The names that a file passes on from others, one by one.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Export {
    /// Under this name, wherever it comes from.
    Named { name: String, is_type: bool },
    /// All of the module whose path ends so.
    All(String),
}

impl Export {
    pub(super) fn passes_on(&self, wanted: &str) -> bool {
        matches!(self, Self::Named { name, .. } if name == wanted)
    }

    pub(super) fn whole_source(&self) -> Option<&str> {
        if let Self::All(source) = self { Some(source) } else { None }
    }
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named { name, is_type } => {
                write!(f, "export {}{name}", if *is_type { "type " } else { "" })
            }
            Self::All(source) => write!(f, "export * from {source}"),
        }
    }
}

/// Whether the distiller's item is one that [`find`] takes apart.
pub(super) fn is_list(signature: &str) -> bool {
    ["export{", "export*", "export type{", "export type*", "from "]
        .iter()
        .any(|it| signature.starts_with(it))
        || signature.contains("pub use ")
}

pub(super) fn find(extension: &str, text: &str) -> BTreeSet<Export> {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?m)^export\s+(?<type>type\s+)?(?<list>\{[^}]*\}|\*(?:\s+as\s+\w+)?)(?:\s*from\s*['"](?<source>[^'"]+))?"#,
        )
    });
    static RUST: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^\s*pub use (?<list>[^;]+);"));
    static PYTHON: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?m)^from (?<source>[\w.]+) import (?<list>\([^)]*\)|.*)"));
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?://|#).*"));

    let statement: &Regex = match extension {
        "rs" => &RUST,
        "py" => &PYTHON,
        _ => &SCRIPT,
    };
    let mut exports = BTreeSet::new();
    for found in statement.captures_iter(text) {
        let source = found
            .name("source")
            .map_or("", |it| it.as_str().trim_end_matches(".js").trim_end_matches(".ts"));
        for entry in COMMENT.replace_all(&found["list"], "").split(',') {
            let words = || {
                entry
                    .rsplit(|c: char| !c.is_alphanumeric() && !"_$".contains(c))
                    .filter(|it| !it.is_empty() && *it != "self")
            };
            let is_type =
                found.name("type").is_some() || words().skip(1).any(|word| word == "type");
            exports.extend(match entry.trim_end_matches([' ', '\n', '\r', '}']).ends_with('*') {
                true => words()
                    .next()
                    .or(source.rsplit(['/', '.']).find(|it| *it != "index"))
                    .map(|it| Export::All(it.to_owned())),
                false => {
                    words().next().map(|name| Export::Named { name: name.to_owned(), is_type })
                }
            });
        }
    }
    exports
}
